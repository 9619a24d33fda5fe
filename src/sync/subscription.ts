import type { StreamEvent } from '../client/index.js';
import { LONG_AGO } from '../client/monotonic.js';
import { MINUTE, SECOND } from '../core/time.js';
import type { SyncOptions } from './options.js';

/** A connection that lasted this long counts as working, so the next one may be opened without a wait. */
const STEADY: number = 10 * SECOND;
const LONGEST_WAIT: number = 5 * MINUTE;

export interface Listener {
  onOpen(): void;
  onEvent(event: StreamEvent): void;
  /** Called when the connection fails or ends, but not after `close`. */
  onEnd(error: unknown): void;
}

/** Holds at most one connection to the stream. It never reconnects by itself, because each try costs a request. */
export class Subscription {
  isOpen: boolean = false;
  private connection: AbortController | undefined;
  private triedAt: number = LONG_AGO;
  private tries: number = 0;

  constructor(
    private readonly options: Pick<SyncOptions, 'client' | 'monotonic'>,
    private readonly listener: Listener,
  ) {}

  get isDue(): boolean {
    const wait = this.tries === 0 ? 0 : Math.min(SECOND * 2 ** (this.tries - 1), LONGEST_WAIT);
    return !this.connection && this.sinceTry >= wait;
  }

  private get sinceTry(): number {
    return this.options.monotonic() - this.triedAt;
  }

  open(after: string | undefined, updates: boolean): void {
    const connection = new AbortController();
    this.connection = connection;
    this.triedAt = this.options.monotonic();
    this.tries++;
    const end = (error: unknown): void => {
      if (connection.signal.aborted) return;
      this.disconnect(this.isOpen && this.sinceTry >= STEADY);
      this.listener.onEnd(error);
    };
    this.read(after, updates, connection.signal, end).catch(end);
  }

  close(): void {
    this.disconnect(this.isOpen);
  }

  private disconnect(worked: boolean): void {
    if (worked) this.tries = 0;
    this.connection?.abort();
    this.connection = undefined;
    this.isOpen = false;
  }

  private async read(
    after: string | undefined,
    updates: boolean,
    signal: AbortSignal,
    onRetry: (error: unknown) => void,
  ): Promise<void> {
    const onOpen = (): void => {
      if (signal.aborted) return;
      this.isOpen = true;
      this.listener.onOpen();
    };
    for await (const event of this.options.client.events({ after, updates, signal, onOpen, onRetry })) {
      if (signal.aborted) return;
      this.listener.onEvent(event);
    }
  }
}
