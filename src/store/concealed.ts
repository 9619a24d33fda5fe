import type { Audience } from '../core/audience.js';
import type { Session } from './store.js';

/** For those of some names that were concealed from an audience after a place in the log, the place where each was. */
export async function concealedAmong(
  { query, among }: Session,
  audience: Audience,
  values: readonly string[],
  after: number,
): Promise<Map<string, number>> {
  const later = query
    .selectFrom('concealed')
    .select(['value', 'seq'])
    .where('audience', '=', audience)
    .where('seq', '>', after);
  // Most reads are of the end of the log, where there is none.
  if (values.length === 0 || !(await later.limit(1).executeTakeFirst())) return new Map();
  return new Map((await later.where('value', 'in', among(values)).execute()).map(({ value, seq }) => [value, seq]));
}
