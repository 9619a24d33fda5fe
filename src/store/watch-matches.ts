import { readState, updateState } from './state.js';
import type { Session } from './store.js';
import type { MatchedUrl, MatchMailing, WatchMatch } from './tables/watches.js';

export interface MatchFilter {
  owner: string;
  /** The id after which to start, or with `isNewestFirst` the id before which to start. */
  from: number;
  isNewestFirst?: boolean;
  watched?: string;
  /** Leaves out the matches that were known before their watch began, because no mail or webhook announces them. */
  isForNotice?: boolean;
}

/** Returns the lowest id that a match can have if it was made at or after `time`. */
export function firstMatchIdAt(time: number): number {
  return Math.floor(time) * 1000;
}

/**
 * Reserves `count` ids and returns the first. Ids follow the clock, so a cursor from before a restore misses no match
 * that is made later.
 */
export async function takeMatchIds(session: Session, count: number, now: number): Promise<number> {
  const first = Math.max((await readState(session)).lastMatchId + 1, firstMatchIdAt(now));
  await updateState(session, { lastMatchId: first + count - 1 });
  return first;
}

export function matchesFrom(
  { query }: Session,
  { owner, from, isNewestFirst, watched, isForNotice }: MatchFilter,
  limit: number,
): Promise<WatchMatch[]> {
  let rows = query
    .selectFrom('watchMatches')
    .selectAll()
    .where('owner', '=', owner)
    .where('id', isNewestFirst ? '<' : '>', from);
  if (watched) rows = rows.where('watched', '=', watched);
  if (isForNotice) rows = rows.where('isQuiet', '=', 0);
  return rows
    .orderBy('id', isNewestFirst ? 'desc' : 'asc')
    .limit(limit)
    .execute();
}

/** Returns the matches of these names for all owners. */
export function matchesNamed({ query, among }: Session, names: readonly string[]): Promise<WatchMatch[]> {
  return query.selectFrom('watchMatches').selectAll().where('name', 'in', among(names)).execute();
}

export function matchesMadeBefore(
  { query }: Session,
  time: number,
  after: number,
  limit: number,
): Promise<WatchMatch[]> {
  return query
    .selectFrom('watchMatches')
    .selectAll()
    .where('id', '>', after)
    .where('createdAt', '<', time)
    .orderBy('id')
    .limit(limit)
    .execute();
}

export async function deleteMatches({ query, among }: Session, matches: readonly WatchMatch[]): Promise<void> {
  await query
    .deleteFrom('watchMatches')
    .where('id', 'in', among(matches.map(({ id }) => id)))
    .execute();
}

/** Returns the owners that have a match with an id above `id` that should be announced. */
export async function ownersWithMatchesAfter({ query }: Session, id: number): Promise<string[]> {
  const rows = await query
    .selectFrom('watchMatches')
    .select('owner')
    .distinct()
    .where('id', '>', id)
    .where('isQuiet', '=', 0)
    .execute();
  return rows.map(({ owner }) => owner);
}

export function urlsOfMatches({ query, among }: Session, names: readonly string[]): Promise<MatchedUrl[]> {
  return query.selectFrom('matchedUrls').selectAll().where('name', 'in', among(names)).execute();
}

export async function deleteUrls({ query, among }: Session, rows: readonly MatchedUrl[]): Promise<void> {
  const urls = rows.map(({ url }) => url);
  if (urls.length > 0) await query.deleteFrom('matchedUrls').where('url', 'in', among(urls)).execute();
}

export async function dropUnmatchedUrls({ query }: Session): Promise<void> {
  const match = query.selectFrom('watchMatches').select('name');
  await query.deleteFrom('matchedUrls').where('name', 'not in', match).execute();
}

export async function matchMailingOf({ query }: Session, personId: string, owner: string): Promise<MatchMailing> {
  const saved = await query
    .selectFrom('matchMailings')
    .selectAll()
    .where((row) => row.and({ personId, owner }))
    .executeTakeFirst();
  return saved ?? { personId, owner, sentUpTo: 0, sentAt: 0, streak: 0 };
}
