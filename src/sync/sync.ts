import { backOff } from '../client/back-off.js';
import { isCallError, isTransient } from '../client/errors.js';
import type { ListInfo } from '../client/list.js';
import { LONG_AGO } from '../client/monotonic.js';
import { pause } from '../client/pause.js';
import { Failure, messageOf } from '../core/failure.js';
import { excerpt, plural } from '../core/text.js';
import { MINUTE } from '../core/time.js';
import { Check } from './check.js';
import { download } from './download.js';
import { type Draft, unwritable } from './draft.js';
import { Follower } from './follower.js';
import { touchesNesting } from './nesting.js';
import type { SyncOptions } from './options.js';
import { Output } from './output.js';
import type { Lines } from './patch.js';
import { owesReload, reload, settleReload } from './reload.js';

const TICK = 50;
/** The server publishes a list about once a second, so a download within this time of a change may lack the change. */
const EDITION_DELAY = 1100;
/** The shortest time between two requests for the list, which keeps within the quota of 120 a minute. */
const LEAST_GAP = 600;
const POLL_BESIDE_STREAM: number = MINUTE;

/** Keeps a file equal to a list, by applying changes where possible, and otherwise by downloading the list. */
export class Sync {
  private readonly output: Output;
  private readonly follower: Follower;
  private readonly check: Check;
  /** The ETag of the last downloaded list. It is cleared when the file is patched. */
  private etag: string | undefined;
  private hasList: boolean = false;
  private askedAt: number = LONG_AGO;
  private askNotBefore: number = LONG_AGO;
  private downloadNotBefore: number = LONG_AGO;
  private notBefore: number = LONG_AGO;
  private failures: number = 0;
  private lastFault: string | undefined;
  updates: number = 0;

  constructor(private readonly options: SyncOptions) {
    this.output = new Output(options);
    this.follower = new Follower(options);
    this.check = new Check(options, this.output);
  }

  async run(): Promise<void> {
    const { output, monotonic, signal } = this.options;
    try {
      while (!signal.aborted) {
        if (monotonic() >= this.notBefore)
          await this.round().catch((error: unknown) => signal.aborted || this.noteFault(unwritable(output, error)));
        await pause(TICK, signal);
      }
    } finally {
      this.follower.stop();
      await this.check.cancel();
    }
  }

  async once(): Promise<void> {
    try {
      await this.fetch();
      await this.reloadIfOwed();
    } catch (error) {
      throw unwritable(this.options.output, error);
    }
  }

  private async round(): Promise<void> {
    const { follower, check } = this;
    const asks = this.isTimeToAsk();
    if (asks) await this.ask();
    else if (this.failures > 0) return;
    const checked = check.take();
    if (checked?.draft) {
      await this.install(checked.draft, checked);
      follower.openStream();
    }
    const writes = follower.edits.size > 0;
    if (writes) await this.patch();
    if (follower.isFollowing) check.startIfDue(this.etag);
    if (!asks && !checked && !writes) return;
    await this.reloadIfOwed();
    if (this.lastFault) this.options.say('It works again.');
    this.lastFault = undefined;
    this.failures = 0;
  }

  private isTimeToAsk(): boolean {
    const { isFollowing, isStreaming, hasDropped, wantsStream, wokenAt } = this.follower;
    const now = this.options.monotonic();
    if (now < this.askNotBefore || (!isFollowing && now < this.downloadNotBefore)) return false;
    if (this.failures > 0 || hasDropped || wantsStream || (!isFollowing && this.askedAt < wokenAt + EDITION_DELAY))
      return true;
    return now >= this.askedAt + (isStreaming && !isFollowing ? POLL_BESIDE_STREAM : this.options.pollInterval);
  }

  /** Downloads the list or polls for changes, with at most one request for the list. */
  private async ask(): Promise<void> {
    const { follower } = this;
    const began = this.options.monotonic();
    this.askNotBefore = began + LEAST_GAP;
    follower.hasDropped = false;
    if (!this.output.isIntact) follower.forget();
    if (!follower.isFollowing) await this.fetch();
    else if (!follower.isStreaming) await follower.poll();
    follower.openStream();
    this.askedAt = began;
  }

  private async fetch(): Promise<void> {
    const began = performance.now();
    // A background check that is under way would deliver an older list than this download.
    await this.check.cancel();
    const fetched = await download(this.options, this.output, this.output.isIntact ? this.etag : undefined);
    this.check.postpone();
    if (fetched.draft) await this.install(fetched.draft, fetched);
    else await this.follower.restartFrom(fetched);
    // The next download waits as long as this one took, so that a huge list can't keep the machine busy.
    this.downloadNotBefore = this.afterRestFrom(began);
  }

  private async install(draft: Draft, list: ListInfo): Promise<void> {
    const { follower, output } = this;
    try {
      await follower.restartFrom(list);
      const isAsItCame = follower.edits.size === 0;
      await follower.edits.flush(async (lines) => {
        const needsServer = await this.needsServer(draft.path, lines);
        if (await output.install(draft, lines)) this.noteWrite(list.leftOut);
        if (needsServer) follower.lose();
      });
      this.etag = isAsItCame ? list.etag : undefined;
      this.hasList = true;
    } catch (error) {
      // The follower's cursor now belongs to a list that didn't reach the file.
      follower.forget();
      this.etag = undefined;
      throw error;
    } finally {
      await draft.discard();
    }
  }

  private async patch(): Promise<void> {
    const { follower, output } = this;
    const began = performance.now();
    await follower.edits.flush(async (lines) => {
      if (!output.isIntact || (await this.needsServer(this.options.output, lines))) follower.lose();
      else if (await output.patch(lines)) {
        this.etag = undefined;
        this.noteWrite(0);
      }
    });
    // Changes that arrive during this pause are written together, in the next pass over the file.
    this.notBefore = this.afterRestFrom(began);
  }

  /** Returns the end of a pause that starts now, and lasts as long as the work that started at `began`. */
  private afterRestFrom(began: number): number {
    return this.options.monotonic() + (performance.now() - began);
  }

  private async needsServer(path: string, lines: Lines): Promise<boolean> {
    return this.options.format === 'rpz' && touchesNesting(path, lines);
  }

  private async reloadIfOwed(): Promise<void> {
    const { output, reload: command, reloadInterval, monotonic } = this.options;
    if (!owesReload(output)) return;
    this.notBefore = Math.max(this.notBefore, monotonic() + reloadInterval);
    if (command) await reload(command);
    settleReload(output);
  }

  private noteWrite(leftOut: number): void {
    this.updates++;
    const note = leftOut > 0 ? `; ${plural(leftOut, 'name')} left out, which would break this format` : '';
    this.options.say(`Wrote ${this.options.output}, ${plural(this.output.size, 'byte')}${note}.`);
  }

  private noteFault(error: unknown): void {
    if (!isCallError(error) && !(error instanceof Failure)) throw error;
    // Before the first list has arrived, any error but an outage means that a setting is wrong, so the command fails.
    if (!this.hasList && !isTransient(error)) throw failureOf(error);
    const fault = excerpt(messageOf(error), 300).replace(/\.$/, '');
    if (fault !== this.lastFault) this.options.say(`${fault}. Trying again; the file stays as it is meanwhile.`);
    this.lastFault = fault;
    this.notBefore = Math.max(this.notBefore, this.options.monotonic() + backOff(this.failures++, error));
  }
}

export function failureOf(error: unknown): unknown {
  return isCallError(error)
    ? new Failure(`The list can't be fetched: ${excerpt(error.message, 300)}; check --server and --key.`)
    : error;
}
