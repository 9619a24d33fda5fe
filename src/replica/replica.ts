import type { Audience } from '../core/audience.js';
import type { Cursor } from '../core/cursor.js';
import { headOf } from '../core/cursor.js';
import { Loading, Unavailable } from '../core/failure.js';
import type { KindName } from '../core/kinds/names.js';
import { KnownRanges } from '../core/known-ranges.js';
import { Coalescer, Mutex } from '../core/mutex.js';
import { Networks } from '../core/networks.js';
import type { Clock } from '../core/time.js';
import { knownRanges } from '../store/known-ranges.js';
import { isInHistory } from '../store/marks.js';
import { readNetworks } from '../store/networks.js';
import { countActive } from '../store/state.js';
import type { Store } from '../store/store.js';
import type { State } from '../store/tables/state.js';
import { ExemptionTables } from './exemption-tables.js';
import type { Index } from './index/index.js';
import type { IndexObserver, Snapshot } from './index/keeper.js';
import { IndexKeeper } from './index/keeper.js';
import type { SavedIndex } from './index/saved-index.js';
import type { Known } from './known.js';
import { readKnown } from './known.js';
import { Overlays } from './overlays.js';
import { Rebuilt } from './rebuilt.js';

/** The replica at the end of one transaction. */
export interface ReplicaMoment {
  known: Known;
  index: Index;
}

/**
 * A node's in-memory copy of the store. Requests read the replica as it is, and never wait for it. Code that
 * acknowledges a write calls `catchUp` first, so that the next request sees that write.
 */
export class Replica {
  /** `known` is updated before the index, so that revoking access or making a source internal takes effect first. */
  known: Known;
  /** The value of `known` that the index has caught up with. Zones use it, so a serial is never ahead of its data. */
  applied: Known;
  /** Rises whenever any answer may have changed. */
  version: number = 0;
  /** Whether the last attempt to catch up failed. */
  isFailing: boolean = false;
  readonly ranges: Rebuilt<KnownRanges>;
  readonly networks: Rebuilt<Networks>;
  readonly overlays: Overlays;
  readonly exemptions: ExemptionTables;
  private readonly keeper: IndexKeeper;
  private readonly steps = new Mutex();
  private readonly runs = new Coalescer(() => this.steps.run(() => this.step()));
  private readonly listeners = {
    known: [] as ReplicaListener[],
    applied: [] as ReplicaListener[],
    lost: [] as ReplicaListener[],
  };

  private constructor(
    private readonly store: Store,
    known: Known,
    clock: Clock,
    observers: IndexObserver[],
  ) {
    this.known = known;
    this.applied = known;
    this.keeper = new IndexKeeper(store, clock, observers);
    this.exemptions = new ExemptionTables(store, () => this.state);
    this.ranges = new Rebuilt(KnownRanges.builtIn(), () => knownRanges(store));
    this.networks = new Rebuilt(Networks.NONE, () => readNetworks(store));
    this.overlays = new Overlays(store);
  }

  static async load(store: Store, clock: Clock, observers: IndexObserver[] = [], saved?: SavedIndex): Promise<Replica> {
    const replica = new Replica(store, await readKnown(store, undefined), clock, observers);
    const isResumed = saved && (await replica.keeper.resume(saved, replica.state));
    await replica.catchUp();
    if (saved && !isResumed) await replica.save(saved);
    await replica.tablesBuilt();
    return replica;
  }

  /** Saves the index for the next start. Nothing else runs on this thread while the file is written. */
  save(saved: SavedIndex): Promise<void> {
    return this.steps.run(() => (this.isFailing ? undefined : this.keeper.save(saved, this.applied.state)));
  }

  get state(): State {
    return this.known.state;
  }

  /** Fails when the index may be out of date, because "not listed" would then be a guess. */
  get index(): Index {
    if (this.isFailing) throw new Unavailable('The store cannot be read, so the index may be out of date.');
    if (!this.keeper.index) throw new Loading();
    return this.keeper.index;
  }

  countActive(kinds: readonly KindName[], audience: Audience): number {
    return countActive(this.state, kinds, audience);
  }

  get isLoaded(): boolean {
    return this.keeper.index !== undefined;
  }

  /** Returns the lists of an audience's latest edition. They are still served while the store is unavailable. */
  snapshotFor(audience: Audience): Snapshot | undefined {
    return this.keeper.snapshots[audience];
  }

  /** Settles once the address ranges and the network owners are those of the last state that was read. */
  async tablesBuilt(): Promise<void> {
    await Promise.all([this.ranges.built(), this.networks.built()]);
  }

  /**
   * Calls the listener each time that `known` or `applied` has been read again. The event `lost` means that the store
   * has lost commits, as after a failover.
   */
  on(part: 'known' | 'applied' | 'lost', listener: ReplicaListener): void {
    this.listeners[part].push(listener);
  }

  /** Tells the observer of each change that the index takes in from now on. */
  observe(observer: IndexObserver): void {
    this.keeper.observers.push(observer);
  }

  /** Settles once the replica holds everything that was committed before the call. */
  catchUp(): Promise<void> {
    return this.runs.run();
  }

  /**
   * Whether the log can't tell what has happened since a cursor. That is so if the cursor is from a history that was
   * rolled back, if the changes after it are no longer kept, or if it is from before `notBefore`, the position at which
   * its holder's audience changed.
   */
  async isStale(cursor: Cursor, notBefore: number): Promise<boolean> {
    const { head, headTag, floor } = this.state;
    if (cursor.seq < Math.max(floor, notBefore)) return true;
    if (cursor.seq === head && cursor.tag === headTag) return false;
    if (!(await isInHistory(this.store, cursor))) return true;
    // Another node can have given out a cursor that is ahead of this one.
    if (cursor.seq > this.state.head) await this.catchUp();
    return false;
  }

  /**
   * Calls `take` while the replica is not being updated, so that a long read can get a consistent view. The read itself
   * then goes on while the replica changes.
   */
  takeView<View>(take: (moment: ReplicaMoment) => View | Promise<View>): Promise<View> {
    return this.steps.run(() => take({ known: this.applied, index: this.index }));
  }

  private async step(): Promise<void> {
    try {
      do await this.readAgain();
      while (!(await this.keeper.follow(this.known)));
      this.isFailing = false;
    } catch (error) {
      this.isFailing = true;
      throw error;
    }
    this.move('applied', this.known);
  }

  private async readAgain(): Promise<void> {
    const before = this.state;
    let known = await readKnown(this.store, this.known);
    if (await this.hasGoneBack(known.state)) {
      // A database can fail over to a standby that lacks the last commits, while this node runs on.
      this.keeper.forget();
      this.overlays.forget();
      known = await readKnown(this.store, undefined);
      this.version++;
      for (const listener of this.listeners.lost) listener(known.state, before);
    }
    const { epoch, rangesVersion, networksVersion } = known.state;
    this.ranges.follow(`${epoch} ${rangesVersion}`);
    this.networks.follow(`${epoch} ${networksVersion}`);
    this.move('known', known);
  }

  private async hasGoneBack(now: State): Promise<boolean> {
    const { head, headTag } = this.state;
    if (now.head === head) return now.headTag !== headTag;
    return now.head < head || (head >= now.floor && !(await isInHistory(this.store, headOf(this.state))));
  }

  private move(part: 'known' | 'applied', known: Known): void {
    const before = this[part];
    this[part] = known;
    if (known.state.countsVersion !== before.state.countsVersion || known.sources !== before.sources) this.version++;
    for (const listener of this.listeners[part]) listener(known.state, before.state);
  }
}

type ReplicaListener = (state: State, before: State) => void;
