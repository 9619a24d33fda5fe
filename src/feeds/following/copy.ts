import { setImmediate as nextTurn } from 'node:timers/promises';
import { isOver } from '../../core/claim.js';
import { batchesOf } from '../../core/collections.js';
import type { Entry, Reading } from '../../core/entry.js';
import { pages } from '../../core/pages.js';
import { currentFeed } from '../../ingest/feed.js';
import type { Ingest } from '../../ingest/ingest.js';
import { dropObjects } from '../../ingest/sources.js';
import { deleteObjects, objectsAfter, objectVersions } from '../../store/feed-objects.js';
import { type SubscribedFeed, updateFeed } from '../../store/feeds.js';
import { type FetchedObject, FetchedObjects } from '../../store/fetched-objects.js';
import type { FeedObject } from '../../store/tables/sharing.js';

type Kind = FeedObject['kind'];

/** Rows at once, and entries in a row. A MISP event takes many rows, and an indicator one. */
const PAGE = 500;
const ENTRIES_IN_PART: number = 100;
/** The version of an object that its feed no longer has. */
const GONE = '';

/**
 * What has been read from a feed that is fetched object by object, with one pull's changes laid over it.
 * With it the whole feed can be compared with the store as a file is, though only its changes were fetched.
 */
export class Copy {
  readonly fetched = new FetchedObjects();

  constructor(
    private readonly ingest: Ingest,
    private readonly feed: SubscribedFeed,
    /** The pull fetches everything, so what is stored counts for nothing. */
    public isWhole: boolean,
    private readonly signal: AbortSignal | undefined,
  ) {}

  /** As they were before this pull: of some objects, or of all. */
  async storedVersions(kind: Kind, ids?: readonly string[]): Promise<Map<string, string>> {
    return this.isWhole ? new Map() : objectVersions(this.ingest.store, this.feed.sourceId, kind, ids);
  }

  /** Takes all the entries that were read from one file. */
  async putReading(id: string, version: string, reading: Reading): Promise<void> {
    let part = 0;
    const put = (entries: Entry[]): void =>
      this.fetched.put({ kind: 'entries', id, part: part++, version, content: JSON.stringify(entries) });
    for await (const entries of reading.entries) for (const batch of batchesOf(entries, ENTRIES_IN_PART)) put(batch);
    if (part === 0) put([]);
  }

  remove(id: string): void {
    this.fetched.put({ kind: 'entries', id, part: 0, version: GONE, content: '[]' });
  }

  async *objects(kind: Kind): AsyncGenerator<FetchedObject[]> {
    const { ingest, feed, fetched, signal } = this;
    for (const page of fetched.pages(kind, PAGE)) yield await nextTurn(page, { signal });
    if (this.isWhole) return;
    for await (const page of pages(
      (last?: FeedObject) => objectsAfter(ingest.store, feed.sourceId, kind, last, PAGE),
      signal,
    ))
      yield page.filter((object) => fetched.versionOf(object) === undefined);
  }

  /** Call it once the store has taken the changes. If it is cut short, the next pull fetches everything. */
  async save(keptOfContext: (content: string) => string): Promise<void> {
    const { ingest, feed, signal } = this;
    const { sourceId } = feed;
    await ingest.store.write((session) => updateFeed(session, sourceId, { digest: null }));
    if (this.isWhole) await dropObjects(ingest, sourceId, signal);
    for (const kind of ['context', 'entries'] as const) {
      const keep = kind === 'context' ? keptOfContext : (content: string) => this.keptOfEntries(content);
      for (const page of this.fetched.pages(kind, PAGE)) {
        const replaced = page.filter(({ part }) => part === 0).map(({ id }) => id);
        const rows = page
          .filter(({ version }) => version !== GONE)
          .map((row) => ({ ...row, sourceId, content: keep(row.content) }));
        await ingest.store.write(async (session) => {
          await currentFeed(session, feed);
          await deleteObjects(session, sourceId, kind, replaced);
          await session.insert('feedObjects', rows);
        });
        await nextTurn(undefined, { signal });
      }
    }
  }

  /** What is skipped or over has done all that it will, and TLP:RED is never stored. */
  private keptOfEntries(content: string): string {
    const now = this.ingest.clock();
    const stands = (entry: Entry): boolean =>
      !entry.skip && !isOver(entry, now) && (entry.tlp !== 'red' || this.feed.ignoreTlp === 1);
    return JSON.stringify((JSON.parse(content) as Entry[]).filter(stands));
  }
}
