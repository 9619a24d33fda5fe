import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Cursor } from '../core/cursor.js';
import { headOf } from '../core/cursor.js';
import type { Horizon } from '../core/horizon.js';
import type { KindName } from '../core/kinds/names.js';
import { KIND_NAMES, USUAL_KINDS } from '../core/kinds/names.js';
import { Mutex } from '../core/mutex.js';
import { cursorAt } from '../store/marks.js';
import type { Interest } from './frames.js';
import { changeFrames, type Frames, KEEP_ALIVE, resetFrame, startFrame } from './frames.js';
import { isPastHorizon, type LogPage, logPage, type ShownChange, withoutEnded } from './log.js';
import type { Scope } from './scope.js';

const SHARED_PAGE = 1000;
/**
 * The page size for a subscriber that has fallen behind. It is small, because each such subscriber may have a page
 * waiting in memory.
 */
const OWN_PAGE = 200;

/** The connection to one subscriber. */
export interface Outlet {
  send(frames: Frames): void;
  /** True while the subscriber has not read what was already sent. */
  isCongested(): boolean;
  /** Settles when the subscriber has read what was sent, or has disconnected. */
  drained(): Promise<void>;
  end(): void;
  /** Whether the subscriber's key still gives access to the stream. */
  isEntitled(): Promise<boolean>;
}

export interface StreamStart {
  cursor: Cursor;
  interest: Interest;
  horizon: Horizon;
  isReset: boolean;
}

interface Subscriber {
  outlet: Outlet;
  interest: Interest;
  horizon: Horizon;
  /** The subscriber has been sent every change up to this position in the log. */
  seq: number;
  /** Whether the subscriber is reading the log at its own pace, instead of sharing the live frames. */
  behind: boolean;
}

function kindsOf({ interest }: Subscriber): readonly KindName[] {
  return interest.kinds ?? USUAL_KINDS;
}

/**
 * Sends the change log to subscribers. Those that keep up share one read and one buffer. A slow subscriber falls behind
 * without delaying the others.
 */
export class Stream {
  private readonly subscribers = new Set<Subscriber>();
  private seq: number;
  private pumping: boolean = false;
  /** The store's `accessVersion` when the subscribers' keys were last checked. */
  private checkedAccess: number = 0;
  /** Subscribers that are behind take turns, so together they delay other work by only one page at a time. */
  private readonly catchingUp = new Mutex();

  constructor(
    private readonly scope: Scope,
    private readonly onError: (error: unknown) => void,
  ) {
    this.seq = scope.replica.state.head;
    scope.replica.on('lost', ({ head }) => {
      this.endAll();
      this.seq = head;
    });
    scope.replica.on('applied', () => void this.pump().catch(onError));
  }

  get size(): number {
    return this.subscribers.size;
  }

  /** How many places in the log the slowest subscriber is behind. */
  get lag(): number {
    const { head } = this.scope.replica.state;
    return head - [...this.subscribers].reduce((least, { seq }) => Math.min(least, seq), head);
  }

  /**
   * Chooses where a subscriber starts. If its cursor is stale, a subscriber that follows removals is sent a reset, and
   * any other starts from the oldest change that the log still has.
   */
  async startFor(cursor: Cursor | undefined, interest: Interest, horizon: Horizon): Promise<StreamStart> {
    const { replica, session } = this.scope;
    const start = { interest, horizon, isReset: false };
    if (!cursor || !(await replica.isStale(cursor, horizon.cursorsFrom)))
      return { ...start, cursor: cursor ?? headOf(replica.state) };
    if (interest.events !== 'additions') return { ...start, cursor: headOf(replica.state), isReset: true };
    return { ...start, cursor: await cursorAt(session, replica.state.floor) };
  }

  /** Returns a function that unsubscribes. */
  subscribe(outlet: Outlet, { cursor, interest, horizon, isReset }: StreamStart): () => void {
    const { seq } = cursor;
    outlet.send((isReset ? resetFrame : startFrame)(cursor));
    const subscriber: Subscriber = { outlet, interest, horizon, seq, behind: false };
    this.subscribers.add(subscriber);
    if (seq < this.seq) this.letCatchUp(subscriber);
    return () => this.subscribers.delete(subscriber);
  }

  keepAlive(): void {
    for (const { outlet } of this.subscribers) if (!outlet.isCongested()) outlet.send(KEEP_ALIVE);
  }

  async endUnentitled(): Promise<void> {
    for (const subscriber of this.subscribers) if (!(await subscriber.outlet.isEntitled())) this.end(subscriber);
  }

  endAll(): void {
    for (const subscriber of this.subscribers) this.end(subscriber);
  }

  private end(subscriber: Subscriber): void {
    if (this.subscribers.delete(subscriber)) subscriber.outlet.end();
  }

  private async pump(): Promise<void> {
    if (this.pumping) return;
    this.pumping = true;
    try {
      while (this.seq < this.scope.replica.state.head) {
        const { head } = this.scope.replica.state;
        if (this.subscribers.size === 0) this.seq = head;
        else {
          await this.checkAccess();
          const kinds = KIND_NAMES.filter((kind) => [...this.subscribers].some((one) => kindsOf(one).includes(kind)));
          const { changes, upTo } = await this.page(kinds, this.seq, head, SHARED_PAGE);
          this.broadcast(kinds, changes, upTo);
          if (upTo < head) await nextTurn();
        }
      }
    } finally {
      this.pumping = false;
    }
  }

  /** A key that was revoked before a change was made must not be sent that change. */
  private async checkAccess(): Promise<void> {
    const { accessVersion } = this.scope.replica.state;
    if (accessVersion === this.checkedAccess) return;
    await this.endUnentitled();
    this.checkedAccess = accessVersion;
  }

  /**
   * `kinds` are the kinds that were read. A subscriber that joined during the read and wants others catches up alone.
   */
  private broadcast(kinds: readonly KindName[], changes: ShownChange[], upTo: number): void {
    const shared = new Map<string, Frames | undefined>();
    const from = this.seq;
    this.seq = upTo;
    for (const subscriber of this.subscribers) {
      const { outlet, interest, seq } = subscriber;
      if (subscriber.behind || seq >= upTo) continue;
      if (seq !== from || outlet.isCongested() || !kindsOf(subscriber).every((kind) => kinds.includes(kind))) {
        this.letCatchUp(subscriber);
        continue;
      }
      const key = `${interest.events} ${interest.kinds}`;
      if (!shared.has(key)) shared.set(key, changeFrames(changes, interest));
      const frames = shared.get(key);
      if (frames) outlet.send(frames);
      subscriber.seq = upTo;
    }
  }

  private letCatchUp(subscriber: Subscriber): void {
    subscriber.behind = true;
    this.catchUp(subscriber).catch((error: unknown) => {
      // The subscriber can resume from its last event when it reconnects.
      this.end(subscriber);
      this.onError(error);
    });
  }

  private async catchUp(subscriber: Subscriber): Promise<void> {
    const { outlet, interest } = subscriber;
    while (subscriber.seq < this.seq) {
      if (outlet.isCongested()) await outlet.drained();
      await this.catchingUp.run(() => nextTurn());
      if (!this.subscribers.has(subscriber)) return;
      if (!(await outlet.isEntitled())) return this.end(subscriber);
      if (subscriber.seq < this.scope.replica.state.floor) return this.end(subscriber);
      const page = await this.page(kindsOf(subscriber), subscriber.seq, this.seq, OWN_PAGE);
      const reset =
        interest.events !== 'additions' && isPastHorizon(page, subscriber.horizon) && headOf(this.scope.replica.state);
      const frames = reset ? resetFrame(reset) : changeFrames(page.changes, interest);
      if (frames && this.subscribers.has(subscriber)) outlet.send(frames);
      subscriber.seq = reset ? reset.seq : page.upTo;
    }
    subscriber.behind = false;
  }

  private async page(kinds: readonly KindName[], after: number, head: number, size: number): Promise<LogPage> {
    return withoutEnded(this.scope, await logPage(this.scope, kinds, after, head, size));
  }
}
