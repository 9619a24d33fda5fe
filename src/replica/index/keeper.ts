import { setImmediate as nextTurn } from 'node:timers/promises';
import { AUDIENCES, type Audience, type Audiences, BIT_OF } from '../../core/audience.js';
import { batchesOf, distinct } from '../../core/collections.js';
import type { Cursor } from '../../core/cursor.js';
import { headOf } from '../../core/cursor.js';
import { allTopicBits, type Edition } from '../../core/edition.js';
import { KINDS } from '../../core/kinds/index.js';
import { KIND_NAMES, type KindName } from '../../core/kinds/names.js';
import type { ThreatType } from '../../core/threat.js';
import { THREAT_TYPES } from '../../core/threat.js';
import type { Clock } from '../../core/time.js';
import type { IndexChange } from '../../store/index-rows.js';
import { activeRows, endedValues, heldNames, indexChanges, liveLinks } from '../../store/index-rows.js';
import { allIndexedEvidence, indexedEvidenceOf } from '../../store/indexed-evidence.js';
import { type Notes, readJournal } from '../../store/journal.js';
import { cursorAt } from '../../store/marks.js';
import { countActive, readState } from '../../store/state.js';
import type { Store } from '../../store/store.js';
import type { State } from '../../store/tables/state.js';
import { threatsById } from '../../store/threats.js';
import type { Known } from '../known.js';
import { Index } from './index.js';
import type { Nested } from './nesting.js';
import { type Part, partsOf } from './parts.js';
import type { IndexPosition, SavedIndex } from './saved-index.js';
import type { Segment, Values } from './segment.js';

const LOG_PAGE = 2500;

/** One audience's active threats at one moment. */
export interface Contents {
  parts: Part[];
  nested: Nested;
}

/** Collects an audience's active domain threats. The index must not change until the promise settles. */
export async function contentsOf({ threats, nesting }: Index, audience: Audience): Promise<Contents> {
  return { parts: partsOf(threats.domain, audience), nested: (await nesting.nested())[audience] };
}

/** One audience's active threats as they were at an edition. */
export interface Snapshot extends Contents {
  edition: Edition;
  /** The latest position in the log at which this edition's lists are still current. */
  cursor: Cursor;
}

export type ObservedChange = Pick<
  IndexChange,
  'action' | 'kind' | 'value' | 'audiences' | 'type' | 'score' | 'listedAt'
>;

/**
 * Is told of every change that the index applies. When the index is loaded, every active threat is passed to
 * `takeChanges` between `beginLoad` and `endLoad`.
 */
export interface IndexObserver {
  beginLoad(): void;
  takeChanges(changes: readonly ObservedChange[]): void;
  endLoad(): void;
}

/** Loads a node's index, and then has it follow the log and the journal, a few thousand rows at a time. */
export class IndexKeeper {
  /** Undefined while the index is being loaded. */
  index: Index | undefined;
  /**
   * Each audience's snapshot is taken as the index passes an edition. If the index was loaded after the lists had
   * changed again, the snapshot has to wait for the next edition.
   */
  readonly snapshots: Partial<Record<Audience, Snapshot>> = {};

  private position: IndexPosition = { seq: 0, journal: 0, loadedAt: 0 };
  /** An index that is loaded, but has yet to take in what was committed during the load. */
  private loaded: Index | undefined;

  constructor(
    private readonly store: Store,

    private readonly clock: Clock,
    readonly observers: IndexObserver[],
  ) {}

  /**
   * Brings the index up to `known`. Returns false if the index had to be loaded afresh. The caller must then read the
   * state again and repeat the call.
   */
  async follow(known: Known): Promise<boolean> {
    const { floor } = known.state;
    const index = this.index ?? this.loaded;
    if (index && floor <= this.position.seq) {
      const from = this.position.seq;
      await this.followLog(index, known);
      // An index from a file can be weeks behind, and retention may have dropped changes before they were read.
      const isWhole = this.index !== undefined || (await readState(this.store)).floor <= from;
      if (isWhole && (await this.followJournal(index, known))) {
        if (!this.index) for (const observer of this.observers) observer.endLoad();
        this.index = index;
        return true;
      }
    }
    this.index = this.loaded = undefined;
    this.loaded = await this.load(known.state);
    return false;
  }

  /** Starts from a saved index, which the next `follow` brings up to date. Gives false if none can be used. */
  async resume(saved: SavedIndex, state: State): Promise<boolean> {
    const found = await saved.read(this.store, state);
    if (!found) return false;
    [this.loaded, this.position] = [found.index, found.position];
    for (const observer of this.observers) {
      observer.beginLoad();
      for (const kind of KIND_NAMES)
        for (const segment of found.index.threats[kind].segments)
          await nextTurn(observer.takeChanges(additionsIn(segment, kind)));
    }
    return true;
  }

  async save(saved: SavedIndex, state: State): Promise<void> {
    if (this.index) await saved.write(this.store, state, this.index, this.position);
  }

  /** Discards the index. Call this when the store has lost changes that the index has already applied. */
  forget(): void {
    this.index = this.loaded = undefined;
    for (const audience of AUDIENCES) delete this.snapshots[audience];
  }

  private async load(state: State): Promise<Index> {
    const index = new Index((kind) => countActive(state, [kind], 'internal'));
    const each = async <Page>(pages: AsyncIterable<Page>, take: (page: Page) => void): Promise<void> => {
      for await (const page of pages) await nextTurn(take(page));
    };
    for (const observer of this.observers) observer.beginLoad();
    this.position = await this.store.snapshot(async (session) => {
      const { head, journalEnd, certainUntil } = await readState(session);
      await each(activeRows(session), (rows) => this.applyChanges(index, rows));
      await each(liveLinks(session, Math.min(this.clock(), certainUntil)), (links) => index.applyLinks(links));
      await each(heldNames(session), (holds) => index.applyHolds(holds));
      await each(endedValues(session), (values) => index.withHistory.addAll(values));
      await each(allIndexedEvidence(session), (evidence) => index.applyEvidence(evidence));
      return { seq: head, journal: journalEnd, loadedAt: head };
    });

    return index;
  }

  private async followLog(index: Index, { state, editions }: Known): Promise<void> {
    for (const edition of Object.values(editions).sort((a, b) => a.seq - b.seq)) {
      const { audience, stamp } = edition;
      const isPending = (state.pendingTopics & allTopicBits(audience)) !== 0;
      if (this.snapshots[audience]?.edition.stamp === stamp) continue;
      await this.advance(index, edition.seq);
      // The index can still serve this edition if no list has changed since.
      if (this.position.seq === edition.seq || !isPending) await this.takeSnapshot(index, edition);
    }
    await this.advance(index, state.head);
    for (const audience of AUDIENCES) {
      const snapshot = this.snapshots[audience];
      if (snapshot?.edition.stamp !== editions[audience].stamp) continue;
      if (!(state.pendingTopics & allTopicBits(audience))) snapshot.cursor = headOf(state);
      else if (state.floor > snapshot.cursor.seq) snapshot.cursor = await cursorAt(this.store, state.floor);
    }
  }

  private async advance(index: Index, seq: number): Promise<void> {
    while (this.position.seq < seq) {
      const { changes, upTo } = await indexChanges(this.store, this.position.seq, seq, LOG_PAGE);
      this.applyChanges(index, changes);
      this.position.seq = upTo;
      if (upTo < seq) await nextTurn();
    }
  }

  private applyChanges(index: Index, changes: readonly IndexChange[]): void {
    index.applyChanges(changes);
    for (const observer of this.observers) observer.takeChanges(changes);
  }

  private async takeSnapshot(index: Index, edition: Edition): Promise<void> {
    const cursor = await cursorAt(this.store, Math.max(edition.seq, this.position.seq));
    this.snapshots[edition.audience] = { edition, cursor, ...(await contentsOf(index, edition.audience)) };
  }

  /** Applies the journal's new notes. Returns false if the journal no longer reaches back to the index's position. */
  private async followJournal(index: Index, { state }: Known): Promise<boolean> {
    while (this.position.journal < state.journalEnd) {
      const page = await readJournal(this.store, this.position.journal, state.journalEnd);
      if (!page) return false;
      await this.applyNotes(index, page.notes);
      this.position.journal = page.upTo;
      if (page.upTo < state.journalEnd) await nextTurn();
    }
    return true;
  }

  private async applyNotes(index: Index, notes: readonly Notes[]): Promise<void> {
    for (const { links, held } of notes) {
      for (const [at, batch] of [...batchesOf(links, 4 * LOG_PAGE)].entries()) {
        if (at > 0) await nextTurn();
        index.applyLinks(batch);
      }
      index.applyHolds(held);
    }
    for (const [at, subjects] of [
      ...batchesOf([...new Map(notes.flatMap(({ evidence }) => evidence))], LOG_PAGE),
    ].entries()) {
      if (at > 0) await nextTurn();
      const evidence = await indexedEvidenceOf(
        this.store,
        subjects.map(([id]) => id),
      );
      // If a subject was deleted and made again, its old id finds no evidence here. A later journal entry has its new
      // id.
      index.applyEvidence(
        evidence,
        subjects.map(([, value]) => value),
      );
    }
    for (const ids of batchesOf(distinct(notes.flatMap(({ threats }) => threats)), LOG_PAGE))
      for (const threat of await threatsById(this.store, ids))
        if (threat.status === 'active') index.threats[threat.kind].refresh(threat);
  }
}

/** Whether a change can alter what a filtering resolver blocks. */
export function bearsOnResolvers({ kind, type }: ObservedChange): boolean {
  return KINDS[kind].blocksAnswersAs.includes(THREAT_TYPES[type] as ThreatType);
}

/** A segment's active threats, as the changes that would add them. */
function additionsIn(segment: Segment, kind: KindName): ObservedChange[] {
  const values = segment.names.toString('latin1', 0, segment.nameStart(segment.size)).split('\n');
  const { public: forPublic, internal } = segment.values;
  const additions: ObservedChange[] = [];
  for (let place = 0; place < segment.size; place++) {
    const add = (audiences: number, { scores }: Values): unknown =>
      audiences &&
      additions.push({
        action: 'added',
        kind,
        value: values[place] as string,
        audiences: audiences as Audiences,
        type: segment.types[place] as number,
        score: scores[place] as number,
        listedAt: segment.listedAt[place] as number,
      });
    const audiences = segment.audiences[place] as number;
    if (forPublic.scores[place] === internal.scores[place]) add(audiences, internal);
    else for (const audience of AUDIENCES) add(audiences & BIT_OF[audience], segment.values[audience]);
  }
  return additions;
}
