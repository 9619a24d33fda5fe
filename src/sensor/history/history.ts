import type { Database } from 'better-sqlite3';
import { groupBy } from '../../core/collections.js';
import { type Clock, DAY, MINUTE } from '../../core/time.js';
import { Clients } from './clients.js';
import { explaining, openHistory, removeHistory } from './database.js';
import { Hits } from './hits.js';
import type { LookupTest, PastLookups } from './lookups.js';
import { Lookups } from './lookups.js';
import { BUCKETS, bucketOf, UNSORTED } from './pairs.js';

const LONG_ABSENCE: number = 30 * DAY;

export interface HistoryLimits {
  /** How long a lookup is kept. 0 keeps none. */
  age: number;
  /** The most bytes that the history may take on disk. */
  size: number;
}

/** A site's record of its own lookups. It is one SQLite file, which never leaves the site. */
export class History {
  readonly lookups: Lookups;
  readonly hits: Hits;
  readonly clients: Clients;
  /** The names that are being searched for were not on the site's list before this second. */
  blindFrom: number = 0;
  private readonly database: Database;
  /** The buckets that may hold lookups of names listed since they were last searched. */
  private readonly toSearch = new Set<number>();
  private expiredAt: number = Number.NEGATIVE_INFINITY;

  /** Without a directory, or with an age limit of 0, the history is in memory and holds only hits. */
  constructor(
    directory: string | undefined,
    private readonly limits: HistoryLimits,
    private readonly clock: Clock,
  ) {
    if (directory && limits.age === 0) removeHistory(directory);
    const place = limits.age > 0 ? directory : undefined;
    this.database = openHistory(place);
    this.lookups = new Lookups(this.database, place ? limits.age : 0);
    this.hits = new Hits(this.database);
    this.clients = new Clients(this.database);
  }

  get isSearching(): boolean {
    return this.toSearch.size > 0;
  }

  /**
   * Schedules a search of the history for a newly listed name, or for all listed names if `name` is left out.
   * `blindFrom` is the second at which the list was last current.
   */
  noteListed(blindFrom: number, name?: string): void {
    if (this.database.memory) return;
    this.blindFrom = this.isSearching ? Math.min(this.blindFrom, blindFrom) : blindFrom;
    this.toSearch.add(UNSORTED);
    if (name) this.toSearch.add(bucketOf(name));
    else for (let bucket = 0; bucket < BUCKETS; bucket++) this.toSearch.add(bucket);
  }

  /** Saves everything that was added, and runs `work`, in one transaction. */
  commit<Result>(work: () => Result): Result {
    return this.transaction(() => {
      const now = this.clock();
      for (const part of [this.lookups, this.hits, this.clients]) part.save(now);
      this.keepWithinLimits(now);
      return work();
    });
  }

  /** Turns lookups of listed names into hits, a bucket at a time. All that was added must have been committed. */
  lookBack(
    search: LookupTest & { hasTime(): boolean; onFound(found: PastLookups[]): void; beforeCommit?(): void },
  ): void {
    this.transaction(() => {
      const take = (bucket: number): PastLookups[] => {
        this.toSearch.delete(bucket);
        return this.lookups.take(bucket, search, this.clock());
      };
      // Unsorted lookups are searched first, since sorting may move them to any bucket. A name's queries and blocks
      // must be judged together, so the buckets of the names found there are searched in the same turn.
      const unsorted = groupBy(this.toSearch.has(UNSORTED) ? take(UNSORTED) : [], ({ name }) => bucketOf(name));
      for (const [bucket, found] of unsorted) search.onFound([...found, ...take(bucket)]);
      for (const bucket of this.toSearch) {
        search.onFound(take(bucket));
        if (!search.hasTime()) break;
      }
      this.hits.save(this.clock());
      search.beforeCommit?.();
    });
  }

  /** Compacts a little of the history. The agent calls this when it has nothing to read. */
  tidy(): void {
    this.transaction(() => this.lookups.mergeSome());
  }

  note<Value>(name: string): Value | undefined {
    const text = this.database.prepare('select value from notes where name = ?').pluck().get(name);
    return typeof text === 'string' ? JSON.parse(text) : undefined;
  }

  setNote(name: string, value: unknown): void {
    this.database.prepare('replace into notes values (?, ?)').run(name, JSON.stringify(value));
  }

  close(): void {
    this.database.close();
  }

  private transaction<Result>(work: () => Result): Result {
    return explaining(this.database.name, this.database.transaction(work));
  }

  /** A clock that has leapt far ahead may be wrong. Nothing expires by it until it has stayed there for a day. */
  private mayTrust(now: number): boolean {
    const [trusted, leap] = [this.note<number>('trustedTime') ?? now, this.note<number | null>('leapTo')];
    const isLeap = now - trusted > this.limits.age + LONG_ABSENCE;
    if (isLeap && (!leap || now < leap)) this.setNote('leapTo', now);
    if (isLeap && now - (leap ?? now) < DAY) return false;
    this.setNote('trustedTime', now);
    this.setNote('leapTo', null);
    return true;
  }

  private keepWithinLimits(now: number): void {
    if (Math.abs(now - this.expiredAt) >= MINUTE && this.mayTrust(now)) {
      this.expiredAt = now;
      this.lookups.expire(now);
      // Even with the history off, hits are kept for a day, so that the same client isn't counted twice.
      for (const part of [this.hits, this.clients]) part.expire(now - (this.limits.age || DAY));
    }
    const used = this.database.prepare(
      'select (page_count - freelist_count) * page_size from pragma_page_count, pragma_freelist_count, pragma_page_size',
    );
    const oldestFirst = [
      'delete from blocks where id in (select id from blocks order by ends, id limit 16)',
      'delete from hits where (domain, client, outcome) in (select domain, client, outcome from hits where unsent = 0 order by notedAt limit 500)',
    ];
    for (const drop of oldestFirst)
      while ((used.pluck().get() as number) > this.limits.size)
        if (this.database.prepare(drop).run().changes === 0) break;
  }
}
