import type { Database } from 'better-sqlite3';
import { isWithin } from '../../core/domain.js';
import { isoTime, SECOND } from '../../core/time.js';
import { explaining, readHistory } from './database.js';
import { addTally, bucketOf, nameIn, type Pair, pairIn, type Tally, UNSORTED, unpack } from './pairs.js';

export interface FoundHit {
  domain: string;
  /** Null where the log doesn't say. */
  client: string | null;
  host: string | null;
  count: number;
  first_seen: string;
  last_seen: string;
}

/**
 * A detected lookup is recorded a second time once its name is listed, so detections count only if nothing else does.
 */
const HITS = `
  select domain as name, client, min(first) as first, max(last) as last,
    coalesce(sum(count) filter (where outcome not in ('detected', 'ordered')), sum(count)) as count
  from hits group by domain, client`;

/**
 * Finds hits, latest first. `withUnlisted` adds lookups of unlisted names. Returns undefined if there is no history.
 */
export function findHits(directory: string, domain: string | undefined, withUnlisted: boolean): FoundHit[] | undefined {
  const database = readHistory(directory);
  if (!database) return undefined;
  try {
    return explaining(
      database.name,
      database.transaction(() => hitsIn(database, domain, withUnlisted)),
    );
  } finally {
    database.close();
  }
}

function hitsIn(database: Database, domain: string | undefined, withUnlisted: boolean): FoundHit[] {
  const hits = (database.prepare(HITS).all() as Pair[]).filter(
    ({ name }) => !domain || isWithin(name, domain) || isWithin(domain, name),
  );
  const tallies = new Map<string, Tally>();
  for (const { name, client, first, last, count } of [
    ...hits,
    ...(domain && withUnlisted ? lookupsOf(database, domain) : []),
  ])
    addTally(tallies, `${name} ${client}`, first, last, count);
  const hostOf = database.prepare('select host from clients where client = ?').pluck();
  return [...tallies]
    .sort(([, a], [, b]) => b.last - a.last)
    .map(([key, { first, last, count }]) => {
      const [name = '', client = ''] = key.split(' ');
      const host = (hostOf.get(client) as string | undefined) || null;
      return {
        domain: name,
        client: client || null,
        host,
        count,
        first_seen: isoTime(first * SECOND),
        last_seen: isoTime(last * SECOND),
      };
    });
}

function lookupsOf(database: Database, domain: string): Pair[] {
  const blocks = database.prepare('select lines from blocks where bucket = ?').pluck();
  return [UNSORTED, bucketOf(domain)].flatMap((bucket) =>
    (blocks.all(bucket) as Buffer[]).flatMap((bytes) =>
      unpack(bucket, bytes)
        .filter((line) => isWithin(nameIn(line), domain))
        .map(pairIn)
        .filter(({ kind }) => kind !== 'blocked'),
    ),
  );
}
