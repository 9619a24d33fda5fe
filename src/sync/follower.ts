import { backOff } from '../client/back-off.js';
import { ApiError, isCallError, isTransient } from '../client/errors.js';
import type { StreamEvent } from '../client/index.js';
import type { ListInfo } from '../client/list.js';
import { LONG_AGO } from '../client/monotonic.js';
import { excerpt } from '../core/text.js';
import { HOUR } from '../core/time.js';
import { Allowance } from './allowance.js';
import { type Change, Edits } from './edits.js';
import type { SyncOptions } from './options.js';
import { Subscription } from './subscription.js';

const PAGE: number = 5000;
/** With more than this many pages of changes to read, the stream or the whole list is cheaper. */
const MOST_PAGES: number = 4;
/** A key that was refused is tried again after this long, since its plan may change. Each try costs one request. */
const REFUSAL_LASTS: number = 6 * HOUR;

/**
 * Collects the changes made since a list was downloaded: from the stream, or from `/v1/changes` while that is closed.
 */
export class Follower {
  readonly edits: Edits;
  /** When the follower last learned of a change that isn't in `edits`, and that therefore needs a download. */
  wokenAt: number = LONG_AGO;
  /** Set when the stream ends. `Sync` clears the flag when it asks the server for the changes that were missed. */
  hasDropped: boolean = false;
  /** The file plus `edits` equals the list at this cursor. Without a cursor, the whole list must be downloaded. */
  private cursor: string | undefined;
  /** The ETag of a list that is known to equal the file plus `edits`. */
  private etag: string | undefined;

  private refusedUntil: number = LONG_AGO;
  private pagesNotBefore: number = LONG_AGO;
  private readonly allowance: Allowance;
  private readonly stream: Subscription;

  constructor(private readonly options: SyncOptions) {
    this.edits = new Edits(options.format, options.filter);
    this.allowance = new Allowance(options.monotonic);
    this.stream = new Subscription(options, {
      onOpen: () => this.cursor ?? this.wake(),
      onEvent: (event) => this.onEvent(event),
      onEnd: (error) => this.onEnd(error),
    });
  }

  get isFollowing(): boolean {
    return this.cursor !== undefined;
  }

  get isStreaming(): boolean {
    return this.stream.isOpen;
  }

  get wantsStream(): boolean {
    return this.isAllowed && this.stream.isDue && this.allowance.has(1);
  }

  private get isAllowed(): boolean {
    return this.options.mayFollow && this.options.monotonic() >= this.refusedUntil;
  }

  /**
   * Follows on from a list that was just downloaded. The changes since that list are fetched at once, because the file
   * may already hold some of them and must not lose them.
   */
  async restartFrom({ cursor, etag }: ListInfo): Promise<void> {
    if (!this.isAllowed || !this.canEdit) return;
    this.forget();
    [this.cursor, this.etag] = [cursor, etag];
    await this.readPages();
  }

  /** Drops the cursor and the edits, so that the whole list has to be downloaded. */
  forget(): void {
    if (this.canEdit) this.stream.close();
    this.cursor = undefined;
    this.edits.clear();
  }

  /** Like `forget`, and also asks for the download to happen at once. */
  lose(): void {
    this.forget();
    this.wake();
  }

  /** Call this only when the server has just answered, so that tries during an outage don't use up the allowance. */
  openStream(): void {
    if (!this.wantsStream || (this.canEdit && !this.cursor)) return;
    this.allowance.spend();
    const { min_confidence: least, limit } = this.options.filter;
    this.stream.open(this.cursor, Boolean(least || limit));
  }

  /**
   * Polls while the stream is closed. A HEAD request, which costs none of the key's quota, shows whether the list has
   * changed. Only then are the changes fetched.
   */
  async poll(): Promise<void> {
    const { client, format, filter, signal } = this.options;
    const { cursor, etag } = await client.listInfo(format, { ...filter, signal });
    if (this.stream.isOpen || !this.cursor) return;
    const isCurrent = cursor === this.cursor || etag === this.etag;
    // `note` clears this ETag again if a change leads to an edit.
    this.etag = etag;
    if (!isCurrent && !(await this.readPages())) {
      this.etag = undefined;
      if (!this.wantsStream) this.lose();
    }
  }

  stop(): void {
    this.stream.close();
  }

  /** A list with `limit` can't be kept up by edits, because changes don't say which names are now the best N. */
  private get canEdit(): boolean {
    return !this.options.filter.limit;
  }

  /** Reads pages from `/v1/changes` into `edits`. Returns whether the follower has caught up. */
  private async readPages(): Promise<boolean> {
    const { client, filter, monotonic, signal } = this.options;
    const updates = Boolean(filter.min_confidence);
    try {
      // One request of the allowance is kept back for opening the stream.
      for (let page = 0; page < MOST_PAGES && monotonic() >= this.pagesNotBefore && this.allowance.has(2); page++) {
        this.allowance.spend();
        const after = this.cursor ?? '';
        const { data, next, more } = await client.changes(after, { limit: PAGE, updates, signal });
        // A stream that opened meanwhile brings the same changes, and perhaps later ones.
        if (this.stream.isOpen || this.cursor !== after) return true;
        if (!Array.isArray(data) || !data.every((change) => this.note(change))) return false;
        this.cursor = next;
        if (!more) return true;
      }
    } catch (error) {
      if (!isCallError(error)) throw error;
      const status = error instanceof ApiError ? error.status : undefined;
      if (status === 410) this.lose();
      else if (isTransient(error)) this.pagesNotBefore = monotonic() + backOff(0, error);
      else this.refuse(error);
    }
    return false;
  }

  private onEvent(event: StreamEvent): void {
    if (!this.cursor) this.wake();
    else if (event.action === 'reset') this.lose();
    else if (this.note(event)) this.cursor = event.cursor;
  }

  private onEnd(error: unknown): void {
    this.hasDropped = true;
    if (error === undefined || isTransient(error)) return;
    if (error instanceof ApiError) this.refuse(error);
    // An event that couldn't be parsed may have held any change, so the whole list is needed.
    else this.lose();
  }

  private note(change: Change): boolean {
    const isTaken = this.edits.note(change);
    if (!isTaken) this.lose();
    if (this.edits.size > 0) this.etag = undefined;
    return isTaken;
  }

  private refuse({ message }: ApiError): void {
    this.options.say(`Polling, since the stream is closed to this key: ${excerpt(message, 300)}.`);
    this.refusedUntil = this.options.monotonic() + REFUSAL_LASTS;
    this.lose();
  }

  private wake(): void {
    this.wokenAt = this.options.monotonic();
  }
}
