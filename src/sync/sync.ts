import { backOff } from '../client/back-off.js';
import { isCallError, isTransient } from '../client/errors.js';
import type { Client, ListFormat, ListOptions } from '../client/index.js';
import { pause } from '../client/pause.js';
import { Failure, messageOf } from '../core/failure.js';
import { excerpt, plural } from '../core/text.js';
import { type Clock, MINUTE } from '../core/time.js';
import { markOf, owesReload, reload, settleReload, writeList } from './output.js';

const TICK = 50;
/** A change can wait this long for its edition of the list, so a fetch before then may have missed it. */
const EDITION_DELAY = 1100;
/** Within the lists' quota. */
const LEAST_GAP = 600;
const POLL_BESIDE_STREAM: number = MINUTE;

export interface SyncOptions {
  client: Client;
  format: ListFormat;
  filter: Pick<ListOptions, 'type' | 'min_confidence' | 'limit'>;
  output: string;
  reload?: string;
  /** The least time between two reloads. */
  reloadInterval: number;
  pollInterval: number;
  tryStream: boolean;
  say(message: string): void;
  clock: Clock;
  signal: AbortSignal;
}

/** Keeps a file equal to a list. The stream is only a wake-up: each version is fetched whole, so none can drift. */
export class Sync {
  private etag: string | undefined;
  private written: string | undefined;
  private streaming: boolean = false;
  private eventAt: number = 0;
  private fetchedAt: number = 0;
  private notBefore: number = 0;
  private failures: number = 0;
  private lastFault: string | undefined;
  updates: number = 0;

  constructor(private readonly options: SyncOptions) {}

  async run(): Promise<void> {
    const { signal, clock, pollInterval, tryStream } = this.options;
    const following = tryStream ? this.follow() : undefined;
    while (!signal.aborted) {
      const poll = this.streaming ? POLL_BESIDE_STREAM : pollInterval;
      const due =
        this.failures > 0 || this.fetchedAt < this.eventAt + EDITION_DELAY || clock() >= this.fetchedAt + poll;
      if (due && clock() >= this.notBefore)
        await this.round().catch((error: unknown) => signal.aborted || this.noteFault(error));
      await pause(TICK, signal);
    }
    await following;
  }

  /** Fetches the list, and writes and reloads it if it has changed. */
  async round(): Promise<void> {
    const { client, format, filter, output, reload: command, reloadInterval, say, clock, signal } = this.options;
    const began = clock();
    this.notBefore = began + LEAST_GAP;
    const list = await client.listIfChanged(format, markOf(output) === this.written ? this.etag : undefined, {
      ...filter,
      signal,
    });
    if (list && writeList(output, list.text, say)) {
      this.updates++;
      const leftOut =
        list.leftOut > 0 ? `; ${plural(list.leftOut, 'name')} left out, which would break this format` : '';
      say(`Wrote ${output}, ${plural(list.text.length, 'byte')}${leftOut}.`);
    }
    this.etag = list?.etag ?? this.etag;
    if (list) this.written = markOf(output);
    this.fetchedAt = began;
    if (owesReload(output)) {
      // A huge list must not keep this machine busy all the time.
      this.notBefore = clock() + Math.max(reloadInterval, clock() - began);
      if (command) await reload(command);
      settleReload(output);
    }
    if (this.lastFault) say('It works again.');
    this.lastFault = undefined;
    this.failures = 0;
  }

  private noteFault(error: unknown): void {
    if (!isCallError(error) && !(error instanceof Failure)) throw error;
    // Before the first list, anything but an outage is a wrong setting.
    if (this.etag === undefined && !isTransient(error)) throw failureOf(error);
    const fault = excerpt(messageOf(error), 300).replace(/\.$/, '');
    if (fault !== this.lastFault) this.options.say(`${fault}. Trying again; the file stays as it is meanwhile.`);
    this.lastFault = fault;
    this.notBefore = Math.max(this.notBefore, this.options.clock() + backOff(this.failures++, error));
  }

  private async follow(): Promise<void> {
    const { client, say, clock, signal } = this.options;
    const note = (streaming: boolean): void => {
      this.streaming = streaming;
      if (streaming) this.eventAt = clock();
    };
    while (!signal.aborted) {
      try {
        for await (const _event of client.events({ signal, onOpen: () => note(true), onRetry: () => note(false) }))
          note(true);
      } catch (error) {
        note(false);
        say(`Polling, since the stream is closed to this key: ${excerpt(messageOf(error), 300)}.`);
        // The plan may change. Each try costs one request of the key's quota.
        await pause(6 * 60 * MINUTE, signal);
      }
    }
  }
}

export function failureOf(error: unknown): unknown {
  return isCallError(error)
    ? new Failure(`The list can't be fetched: ${excerpt(error.message, 300)}; check --server and --key.`)
    : error;
}
