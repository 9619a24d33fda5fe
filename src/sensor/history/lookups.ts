import type { Database, Statement } from 'better-sqlite3';
import { groupBy } from '../../core/collections.js';
import { DAY, SECOND } from '../../core/time.js';
import type { ListedName } from '../matched-list.js';
import type { LookupKind } from './pairs.js';
import {
  addTally,
  BUCKETS,
  bucketOf,
  keyOf,
  lineOf,
  nameIn,
  oneWord,
  type Pair,
  pack,
  pairIn,
  type Tally,
  UNSORTED,
  unpack,
} from './pairs.js';

const LONGEST_NAME = 253;
const NEVER_LISTED = /\.(?:arpa|local|lan|home|internal|localdomain)$/;
/** Unsorted blocks are sorted into buckets when they reach either of these limits. */
const UNSORTED_BYTES: number = 3 * 2 ** 20;
const UNSORTED_BLOCKS = 1000;
/** Blocks of one bucket and period are merged when there are this many, up to this many packed bytes. */
const MERGED_FROM = 8;
const MERGED_BYTES: number = 2 ** 18;

/** Lookups from the history whose name has turned out to be listed. */
export type PastLookups = Pair & ListedName;

export interface LookupTest {
  /** A quick first test, which saves parsing most lines. */
  mayMatch(name: string): boolean;
  listingOf(lookups: Pair): ListedName | undefined;
}

interface Block {
  id: number;
  ends: number;
  size: number;
}

/**
 * Records which client asked for which unlisted name. While the log is read, lookups are only appended, since an index
 * by name would cost a random write for each. They are stored in blocks, each with one bucket's lookups for one period,
 * and a block expires as a whole.
 */
export class Lookups {
  private unsaved = new Map<string, Tally>();
  private nextToMerge: number = 0;
  /** The time that one block covers, in seconds. */
  private readonly period: number;
  private readonly sql: Record<'blocks' | 'lines' | 'insert' | 'update' | 'remove' | 'expire', Statement>;

  /** `kept` is how long a lookup is kept, in milliseconds. With 0, none are kept. */
  constructor(
    database: Database,
    private readonly kept: number,
  ) {
    this.period = Math.ceil(Math.min(DAY, kept / 4) / SECOND);
    this.sql = {
      blocks: database.prepare('select id, ends, length(lines) as size from blocks where bucket = ? order by ends'),
      lines: database.prepare('select lines from blocks where id = ?').pluck(),
      insert: database.prepare('insert into blocks (bucket, ends, lines) values (?, ?, ?)'),
      update: database.prepare('update blocks set lines = ? where id = ?'),
      remove: database.prepare('delete from blocks where id = ?'),
      expire: database.prepare('delete from blocks where ends < ? or ends > ?'),
    };
  }

  get unsavedSize(): number {
    return this.unsaved.size;
  }

  add(name: string, client: string, time: number, kind: LookupKind, count: number = 1): void {
    if (this.kept === 0 || name.length > LONGEST_NAME || !name.includes('.') || NEVER_LISTED.test(name)) return;
    const second = Math.floor(time / SECOND);
    addTally(this.unsaved, keyOf(client, oneWord(name), kind), second, second, count);
  }

  save(now: number): void {
    const [oldest, newest] = [this.oldestAt(now), Math.ceil(now / SECOND)];
    const periods = new Map<number, string[]>();
    for (const [key, tally] of this.unsaved) {
      if (tally.last < oldest) continue;
      const ends = Math.ceil(Math.min(tally.last, newest) / this.period) * this.period;
      if (!periods.get(ends)?.push(lineOf(key, tally))) periods.set(ends, [lineOf(key, tally)]);
    }
    this.unsaved = new Map();
    for (const [ends, lines] of periods) this.sql.insert.run(UNSORTED, ends, pack(UNSORTED, lines));
    if (periods.size > 0) this.sortIfDue();
  }

  /** Returns a bucket's lookups of listed names, and removes them from the bucket so that none can be found twice. */
  take(bucket: number, { mayMatch, listingOf }: LookupTest, now: number): PastLookups[] {
    const found: PastLookups[] = [];
    for (const { id } of this.blocksOf(bucket)) {
      const lines = this.linesOf(bucket, id);
      const rest = lines.filter((line) => {
        const pair = mayMatch(nameIn(line)) ? pairIn(line) : undefined;
        const listing = pair && listingOf(pair);
        if (pair && listing) found.push({ ...pair, ...listing });
        return !listing;
      });
      if (rest.length === 0) this.sql.remove.run(id);
      else if (rest.length < lines.length) this.sql.update.run(pack(bucket, rest), id);
    }
    return found.filter(({ last }) => last >= this.oldestAt(now));
  }

  /**
   * Maps each name in a bucket to the second of its latest lookup, leaving out the lookups that the site had allowed.
   * The unsorted bucket includes the lookups that have not been saved yet.
   */
  askedIn(bucket: number): Map<string, number> {
    const latest = new Map<string, number>();
    const unsaved = bucket === UNSORTED ? [...this.unsaved].map(([key, tally]) => lineOf(key, tally)) : [];
    for (const lines of [unsaved, ...this.blocksOf(bucket).map(({ id }) => this.linesOf(bucket, id))])
      for (const { name, kind, last } of lines.map(pairIn))
        if (kind === 'asked') latest.set(name, Math.max(last, latest.get(name) ?? 0));
    return latest;
  }

  /** Deletes old lookups, and also those that a wrong clock dated far in the future. */
  expire(now: number): void {
    this.sql.expire.run(this.oldestAt(now), (now + this.kept + DAY) / SECOND);
  }

  /** Merges one bucket's small blocks, adding up repeated lookups. Each call works on the next bucket. */
  mergeSome(): void {
    const bucket = this.nextToMerge++ % BUCKETS;
    const small = this.blocksOf(bucket).filter(({ size }) => size < MERGED_BYTES / 2);
    const due = [...groupBy(small, ({ ends }) => ends)].find(([, own]) => own.length >= MERGED_FROM);
    if (!due) return;
    const [ends, blocks] = due;
    const tallies = new Map<string, Tally>();
    let bytes = 0;
    for (const { id, size } of blocks) {
      for (const { client, name, kind, first, last, count } of this.linesOf(bucket, id).map(pairIn))
        addTally(tallies, keyOf(client, name, kind), first, last, count);
      this.sql.remove.run(id);
      bytes += size;
      if (bytes > MERGED_BYTES) break;
    }
    this.sql.insert.run(
      bucket,
      ends,
      pack(
        bucket,
        [...tallies].map(([key, tally]) => lineOf(key, tally)),
      ),
    );
  }

  private sortIfDue(): void {
    const unsorted = this.blocksOf(UNSORTED);
    if (unsorted.length < UNSORTED_BLOCKS && unsorted.reduce((sum, { size }) => sum + size, 0) < UNSORTED_BYTES) return;
    for (const [ends, blocks] of groupBy(unsorted, (block) => block.ends)) {
      const lines = blocks.flatMap(({ id }) => this.linesOf(UNSORTED, id));
      for (const { id } of blocks) this.sql.remove.run(id);
      for (const [bucket, own] of groupBy(lines, bucketOf)) this.sql.insert.run(bucket, ends, pack(bucket, own));
    }
  }

  private blocksOf(bucket: number): Block[] {
    return this.sql.blocks.all(bucket) as Block[];
  }

  private linesOf(bucket: number, id: number): string[] {
    return unpack(bucket, this.sql.lines.get(id) as Buffer);
  }

  private oldestAt(now: number): number {
    return Math.floor((now - this.kept) / SECOND);
  }
}
