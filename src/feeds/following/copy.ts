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

/** `PAGE` is rows per query, and `ENTRIES_IN_PART` is entries per row. A large MISP event takes many rows. */
const PAGE = 500;
const ENTRIES_IN_PART: number = 100;
/** The version that marks an object as removed from its feed. */
const GONE = '';

/**
 * The stored copy of a feed that is fetched object by object, such as a TAXII collection, with this pull's changes on
 * top. It lets the whole feed be compared with the store like a file, although only the changes were fetched.
 */
export class Copy {
  readonly fetched = new FetchedObjects();

  constructor(
    private readonly ingest: Ingest,
    private readonly feed: SubscribedFeed,
    /** True if this pull fetches everything, in which case the stored copy is ignored. */
    public isWhole: boolean,
    private readonly signal: AbortSignal | undefined,
  ) {}

  /** The versions from before this pull, for the objects in `ids`, or for all objects if `ids` is left out. */
  async storedVersions(kind: Kind, ids?: readonly string[]): Promise<Map<string, string>> {
    return this.isWhole ? new Map() : objectVersions(this.ingest.store, this.feed.sourceId, kind, ids);
  }

  /** Adds all the entries that were read from one file to the copy. */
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

  /**
   * Saves the copy, once the store has applied the changes. If this is interrupted, the next pull fetches everything.
   */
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

  /**
   * Drops the entries that are skipped or ended, which have no further effect, and TLP:RED ones, which aren't stored.
   */
  private keptOfEntries(content: string): string {
    const now = this.ingest.clock();
    const stands = (entry: Entry): boolean =>
      !entry.skip && !isOver(entry, now) && (entry.tlp !== 'red' || this.feed.ignoreTlp === 1);
    return JSON.stringify((JSON.parse(content) as Entry[]).filter(stands));
  }
}
