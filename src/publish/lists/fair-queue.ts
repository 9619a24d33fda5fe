import { setImmediate as nextTurn } from 'node:timers/promises';
import { Abandoned } from '../../core/failure.js';
import { Mutex } from '../../core/mutex.js';

/** Whom a list is made for. */
export interface Requester {
  /** The same for all of one caller's requests. */
  name: string;
  isGone(): boolean;
}

/** Runs one small piece of work at a time, with requests let in between. Callers take turns, however much each asks for. */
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
