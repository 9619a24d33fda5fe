import { setTimeout as sleep } from 'node:timers/promises';
import { LONG_AGO } from '../client/monotonic.js';
import { Failure } from '../core/failure.js';
import { plural } from '../core/text.js';
import { MINUTE, SECOND } from '../core/time.js';
import type { Input } from './chunks.js';
import { BATCH_ITEMS, type Collector } from './collector.js';
import type { WatchedDomains } from './detectors/detector.js';
import type { Detectors } from './detectors/index.js';
import type { History } from './history/history.js';
import type { MatchedList } from './matched-list.js';
import type { Matcher } from './matcher.js';
import type { Outbox } from './outbox.js';
import type { Reader } from './reader.js';
import type { LocalSite } from './site.js';
import type { SensorState } from './state.js';
import type { Uplink } from './uplink.js';

const POLL = 100;
const HEARTBEAT: number = 30 * SECOND;
/** The copy of the list is at most this old when lines are matched, so that a name's first blocks aren't missed. */
const FRESH_LIST: number = SECOND / 2;
/** With nothing to read, the agent asks for newly listed names this often, to search the history for them. */
const IDLE_REFRESH: number = 2 * SECOND;
/** A search of the history pauses after this many milliseconds, so that the logs are still read. */
const SEARCH_TURN = 100;
const MOST_UNSAVED = 20_000;
/**
 * When the agent runs beside a resolver, each item that it sent delays the next commit by this many milliseconds. A
 * flood of blocked lookups is then added up at the site, instead of costing the server a write for each lookup.
 */
const PAUSE_PER_ITEM = 2;
const LONGEST_PAUSE: number = 15 * SECOND;
/** With nothing to send, or nobody to send to, the state is saved this often. */
const LAZY_SAVE: number = 5 * SECOND;

export interface AgentParts {
  input: Input;
  reader: Reader;
  matcher: Matcher;
  history: History;
  collector: Collector;
  detectors: Detectors;
  list: MatchedList;
  /** Undefined if something else keeps the list current, as it does beside a filtering resolver. */
  following: ListFollowing | undefined;
  /** Undefined in a dry run with no server. */
  uplink: Uplink | undefined;
  outbox: Outbox;
  site: LocalSite;
  state: SensorState;
  once: boolean;
  sendsHealth: boolean;
  onWatch(domains: WatchedDomains): void;
  onReading?(): void;
  /** Called whenever the logs have been read to their end and the history has been searched. */
  onCaughtUp?(): void;
  /** The codes of the dashboard's device tests that the resolver has seen, and the server hasn't been told of. */
  deviceTests: string[];
  isFiltered: boolean;
  /** Slows the loop down. A server runs an agent for each of many sites, so an idle one should cost little. */
  pace?: { heartbeat: number; whileIdle(): Promise<unknown> };
  signal: AbortSignal;
}

/** How the agent keeps its own copy of the list. */
export interface ListFollowing {
  hasCopy(): boolean;
  /** Returns whether the copy is now as current as it can be. */
  refresh(): Promise<boolean>;
  save(): void;
}

/** The sensor's main loop. It reads new log lines, matches them against the list, saves the results and sends them. */
export class Agent {
  private ready: boolean;
  private readonly last = { refresh: LONG_AGO, health: LONG_AGO, commit: LONG_AGO, listSave: LONG_AGO };
  private lastCondition: string = '';
  private unsaved: boolean = false;
  private pause: number = 0;
  private isCaughtUp: boolean = false;
  /** Whether the history may have hits that are not in a batch yet. */
  private hasHits: boolean = true;

  constructor(private readonly parts: AgentParts) {
    this.ready = !parts.uplink?.isStateInDoubt && (parts.following?.hasCopy() ?? true);
    const { list, history } = parts;
    list.onListed = (name) => history.noteListed(list.checkedAt, name);
    if (history.note('searchedFor') !== list.version)
      history.noteListed(history.note<number | null>('blindFrom') ?? list.checkedAt);
  }

  async run(): Promise<void> {
    const { input, once, signal, outbox, detectors, matcher, history, following, pace } = this.parts;
    try {
      while (!signal.aborted) {
        await this.keepInTouch();
        if (this.ready) this.parts.onReading?.();
        const finished = this.ready && (await this.readAll());
        this.isCaughtUp = finished;
        if (this.ready) this.lookBack();
        if (finished) for (const part of [detectors, matcher]) part.settle(once || input.ended);
        if (finished && !history.isSearching) this.parts.onCaughtUp?.();
        this.commit(false);
        await outbox.deliver(once || input.ended ? Number.POSITIVE_INFINITY : 50);
        if (input.ended || (once && (finished || this.parts.uplink?.fault))) break;
        if (!this.unsaved) history.tidy();
        await sleep(history.isSearching ? 0 : POLL, undefined, { signal }).catch(() => undefined);
        if (!history.isSearching && !this.unsaved) await pace?.whileIdle();
      }
    } finally {
      this.commit(true);
      await input.close();
    }
    if (!signal.aborted) await this.finish();
    following?.save();
  }

  /**
   * Returns whether all input was read. Reading stops while the spool is full, and the unread lines stay in the logs.
   */
  private async readAll(): Promise<boolean> {
    const { input, reader, matcher, history, collector, outbox, site, signal } = this.parts;
    if (outbox.isFull) {
      site.warn(
        'The spool is full, so reading is paused until the server is back. Lines that rotate away meanwhile are lost.',
      );
      return false;
    }
    for await (const chunk of input.chunks()) {
      await this.refreshList(FRESH_LIST);
      reader.read(chunk);
      chunk.pass();
      matcher.settle(false);
      this.unsaved = true;
      this.isCaughtUp = false;
      this.lookBack();
      const isFull = collector.size >= (this.parts.isFiltered ? MOST_UNSAVED : BATCH_ITEMS);
      if (isFull || history.lookups.unsavedSize + history.hits.unsavedSize >= MOST_UNSAVED) {
        this.commit(true);
        await outbox.deliver(5);
      }
      if (signal.aborted || outbox.isFull) return false;
    }
    return true;
  }

  private get isApproved(): boolean {
    return !this.parts.state.awaitsApproval;
  }

  private get hasHitsToSend(): boolean {
    return this.hasHits && this.isApproved;
  }

  private lookBack(): void {
    const { history, matcher, site } = this.parts;
    if (!history.isSearching) return;
    if (this.unsaved) this.commit(true);
    const until = site.monotonic() + SEARCH_TURN;
    matcher.lookBack(() => site.monotonic() < until);
    this.hasHits ||= !history.isSearching;
  }

  private commit(now: boolean): void {
    const { collector, matcher, history, list, outbox, uplink, site } = this.parts;
    const hasNews = collector.size + history.hits.unsavedSize > 0 || (this.hasHitsToSend && this.isCaughtUp);
    const urgent = hasNews && !uplink?.fault;
    const gap = Math.max(this.pause, urgent ? 0 : this.unsaved ? LAZY_SAVE : MINUTE);
    if (!now && site.monotonic() - this.last.commit < gap) return;
    outbox.commit(() => {
      const hits = matcher.takeHits(this.isCaughtUp);
      this.hasHits = !this.isCaughtUp || (!history.isSearching && history.hits.hasUnsent);
      history.setNote('searchedFor', history.isSearching ? null : list.version);
      history.setNote('blindFrom', history.isSearching ? history.blindFrom : null);
      if (this.parts.isFiltered)
        this.pause = Math.min(LONGEST_PAUSE, PAUSE_PER_ITEM * (collector.size + hits.hits.length));
      return collector.takeBatches(hits);
    });
    this.last.commit = site.monotonic();
    this.unsaved = false;
  }

  private async keepInTouch(): Promise<void> {
    const { site, following } = this.parts;
    await this.checkIn(false);
    await this.refreshList(this.ready ? IDLE_REFRESH : 0);
    if (this.ready && site.monotonic() - this.last.listSave > 5 * MINUTE) {
      following?.save();
      this.last.listSave = site.monotonic();
    }
  }

  private async refreshList(age: number): Promise<void> {
    const { uplink, following, site } = this.parts;
    const began = site.monotonic();
    if (began - this.last.refresh < (this.isApproved || following?.hasCopy() ? age : HEARTBEAT)) return;
    if (following ? !(await following.refresh()) : uplink?.isStateInDoubt) return;
    this.last.refresh = began;
    this.ready = true;
  }

  private async checkIn(now: boolean): Promise<void> {
    const { uplink, reader, outbox, site, sendsHealth, deviceTests, pace } = this.parts;
    const health = reader.health(outbox.waiting);
    // The server is told at once when the first line is read, and when the first line is understood.
    const condition = `${health.lines_read > 0} ${health.lines_understood > 0} ${health.lacks_queries}`;
    const gap = deviceTests.length > 0 ? SECOND / 2 : (pace?.heartbeat ?? HEARTBEAT);
    if (!now && condition === this.lastCondition && site.monotonic() - this.last.health < gap) return;
    if (deviceTests.length > 0) health.device_tests = deviceTests.splice(0);
    if (!(await uplink?.checkIn(sendsHealth ? health : undefined))) return;
    const { watch = [], own_watch: ownWatch = [], own_names: ownNames = [] } = uplink?.orders ?? {};
    this.parts.onWatch({ watch, ownWatch, ownNames });
    this.parts.state.awaitsApproval = uplink?.orders?.approved === false;
    this.last.health = site.monotonic();
    this.lastCondition = condition;
  }

  private async finish(): Promise<void> {
    const { uplink, outbox, history, matcher, signal } = this.parts;
    await outbox.deliver(Number.POSITIVE_INFINITY);
    // The sensor's own reports may have just caused a name to be listed.
    if (uplink?.delivered) await this.refreshList(0);
    while (this.isCaughtUp && (history.isSearching || this.hasHitsToSend) && !signal.aborted) {
      this.lookBack();
      matcher.settle(true);
      if (!history.isSearching) this.commit(true);
      await outbox.deliver(Number.POSITIVE_INFINITY);
      await sleep(0);
    }
    await this.checkIn(true);
    if (!uplink?.fault) return;
    this.parts.following?.save();
    const kept =
      outbox.waiting > 0
        ? `${plural(outbox.waiting, 'batch is', 'batches are')} kept for the next run`
        : 'nothing was lost';
    throw new Failure(`${uplink.fault}; check --server and that the service runs (${kept}).`);
  }
}
