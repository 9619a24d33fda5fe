import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/failure.js';
import { SECOND } from '../../core/time.js';

const RETRY_AFTER: number = 5 * SECOND;

/** Keeps an agent running beside a resolver. A full disk or a locked history stops the agent, but never the resolver. */
export class KeptAgent {
  private readonly stopping = new AbortController();
  private current = new AbortController();
  private readonly running: Promise<void>;

  constructor(
    private readonly run: (signal: AbortSignal) => Promise<unknown>,
    private readonly warn: (message: string) => void,
  ) {
    this.running = this.keepRunning();
  }

  /** Makes the agent save its work and start again with the current settings. */
  restart(): void {
    this.current.abort();
  }

  stop(): Promise<void> {
    this.stopping.abort();
    this.current.abort();
    return this.running;
  }

  private async keepRunning(): Promise<void> {
    while (!this.stopping.signal.aborted) {
      this.current = new AbortController();
      try {
        await this.run(this.current.signal);
      } catch (error) {
        this.warn(
          `${messageOf(error)} The resolver goes on answering, but its history and alerts wait until this is mended.`,
        );
        await sleep(RETRY_AFTER, undefined, { signal: this.stopping.signal }).catch(() => undefined);
      }
    }
  }
}
