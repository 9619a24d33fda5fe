import type { Audience } from '../core/audience.js';
import type { Session } from './store.js';

/**
 * Finds the values that were concealed from an audience after the log position `after`, and maps each to the position
 * at which it was concealed. See publish/concealment.ts.
 */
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
  // Most callers read the end of the log, where usually nothing was concealed, so a cheap query checks that first.
  if (values.length === 0 || !(await later.limit(1).executeTakeFirst())) return new Map();
  return new Map((await later.where('value', 'in', among(values)).execute()).map(({ value, seq }) => [value, seq]));
}
