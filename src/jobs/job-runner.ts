import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { Failure, messageOf } from '../core/failure.js';
import { SECOND } from '../core/time.js';

/** Runs the server's repeating jobs. A job never overlaps itself, and a job that fails is tried again. */
export class JobRunner {
  private readonly stopping = new AbortController();
  private readonly running: Promise<void>[] = [];

  constructor(private readonly log: Logger) {
    setMaxListeners(0, this.stopping.signal);
  }

  every(interval: number, name: string, work: (signal: AbortSignal) => unknown): void {
    this.running.push(this.repeat(interval, name, work));
  }

  /** Returns a form of `every` that waits, before each run, until the condition is true. */
  when(condition: () => Promise<boolean>): JobRunner['every'] {
    return (interval, name, work) =>
      this.every(interval, name, async (signal) => {
        while (!(await condition())) await sleep(SECOND, undefined, { signal });
        await work(signal);
      });
  }

  onStop(undo: () => void): void {
    this.stopping.signal.addEventListener('abort', undo);
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.running);
  }

  private async repeat(interval: number, name: string, work: (signal: AbortSignal) => unknown): Promise<void> {
    const { signal } = this.stopping;
    let lastFault: string | undefined;
    while (!signal.aborted) {
      try {
        await work(signal);
        if (lastFault) this.log.info(`${name} works again`);
        lastFault = undefined;
      } catch (error) {
        // A failure that repeats is logged only the first time.
        if (!signal.aborted && messageOf(error) !== lastFault) {
          this.log.error(error instanceof Failure ? {} : { err: error }, `${name} failed: ${messageOf(error)}`);
        }
        lastFault = messageOf(error);
      }
      await sleep(interval, undefined, { signal }).catch(() => undefined);
    }
  }
}
