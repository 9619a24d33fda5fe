import { setImmediate as nextTurn } from 'node:timers/promises';
import { Abandoned } from '../../core/failure.js';
import { Mutex } from '../../core/mutex.js';

/** The caller for whom a list is being built. */
export interface Requester {
  /** Identifies the caller. All of one caller's requests have the same name. */
  name: string;
  isGone(): boolean;
}

/**
 * Runs one small job at a time, and lets HTTP requests run in between. Callers take turns, so a caller with many jobs
 * can't hold up the others.
 */
export class FairQueue {
  private readonly all = new Mutex();
  private readonly callers = new Map<string, { mutex: Mutex; waiting: number }>();

  async run<Result>(requester: Requester, work: () => Result | Promise<Result>): Promise<Result> {
    const own = this.callers.get(requester.name) ?? { mutex: new Mutex(), waiting: 0 };
    this.callers.set(requester.name, own);
    own.waiting++;
    const inTurn = async (): Promise<Result> => {
      await nextTurn();
      if (requester.isGone()) throw new Abandoned();
      return work();
    };
    try {
      return await own.mutex.run(() => this.all.run(inTurn));
    } finally {
      if (--own.waiting === 0) this.callers.delete(requester.name);
    }
  }
}
