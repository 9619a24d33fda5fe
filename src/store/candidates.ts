import type { Session } from './store.js';
import type { Candidate } from './tables/campaigns.js';

export function candidatesNamed({ query, among }: Session, domains: readonly string[]): Promise<Candidate[]> {
  return query.selectFrom('candidates').selectAll().where('domain', 'in', among(domains)).execute();
}

/** Returns the distinct names that sort after `after`, in order, with the time when each was first seen. */
export function candidatesAfter(
  { query }: Session,
  after: string,
  limit: number,
  sourceId?: number,
): Promise<Pick<Candidate, 'domain' | 'firstSeen'>[]> {
  const rows = query
    .selectFrom('candidates')
    .select(['domain', (row) => row.fn.min<number>('firstSeen').as('firstSeen')])
    .where('domain', '>', after);
  return (sourceId === undefined ? rows : rows.where('sourceId', '=', sourceId))
    .groupBy('domain')
    .orderBy('domain')
    .limit(limit)
    .execute();
}

export async function countCandidates({ query }: Session, sourceId: number): Promise<number> {
  const counting = query.selectFrom('candidates').select((row) => row.fn.countAll<number>().as('count'));
  return (await counting.where('sourceId', '=', sourceId).executeTakeFirstOrThrow()).count;
}

/**
 * Deletes the candidates with these names that are from one source, or that were first seen before a time. A name's
 * campaign hint is deleted too, once the name has no candidate left.
 */
export async function deleteCandidates(
  { query, among }: Session,
  domains: readonly string[],
  which: { sourceId: number } | { before: number },
): Promise<void> {
  const named = query.deleteFrom('candidates').where('domain', 'in', among(domains));
  await ('before' in which
    ? named.where('firstSeen', '<', which.before)
    : named.where('sourceId', '=', which.sourceId)
  ).execute();
  const left = query.selectFrom('candidates').select('domain').where('domain', 'in', among(domains));
  await query
    .deleteFrom('campaignHints')
    .where('domain', 'in', among(domains))
    .where('domain', 'not in', left)
    .execute();
}
