import { messageOf } from '../core/failure.js';
import { excerpt } from '../core/text.js';
import { MINUTE } from '../core/time.js';
import { type Download, download } from './download.js';
import { unwritable } from './draft.js';
import type { SyncOptions } from './options.js';
import type { Output } from './output.js';

const RETRY: number = 5 * MINUTE;

/**
 * Fetches the whole list now and then, in case the patched file has drifted from it. The download runs in the
 * background, so that changes needn't wait.
 */
export class Check {
  private dueAt: number;
  private running: { stop: AbortController; done: Promise<void> } | undefined;
  private result: Download | undefined;

  constructor(
    private readonly options: SyncOptions,
    private readonly output: Output,
  ) {
    this.dueAt = options.monotonic() + options.checkInterval;
  }

  /** Delays the next check. Call this when the whole list has just been downloaded for another reason. */
  postpone(wait: number = this.options.checkInterval): void {
    this.dueAt = this.options.monotonic() + wait;
  }

  startIfDue(etag: string | undefined): void {
    if (this.running || this.result || this.options.monotonic() < this.dueAt) return;
    const stop = new AbortController();
    this.running = { stop, done: this.fetch(etag, stop.signal) };
  }

  /** Hands over the finished download, if there is one. */
  take(): Download | undefined {
    const { result } = this;
    this.result = undefined;
    return result;
  }

  async cancel(): Promise<void> {
    this.running?.stop.abort();
    await this.running?.done;
    await this.take()?.draft?.discard();
  }

  private async fetch(etag: string | undefined, signal: AbortSignal): Promise<void> {
    const { output, checkInterval, say } = this.options;
    try {
      this.result = await download({ ...this.options, signal }, this.output, etag);
      this.postpone();
    } catch (error) {
      if (signal.aborted) return;
      say(`The check against the whole list has to wait: ${excerpt(messageOf(unwritable(output, error)), 300)}`);
      this.postpone(Math.min(RETRY, checkInterval));
    } finally {
      this.running = undefined;
    }
  }
}
