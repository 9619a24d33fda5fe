import type { Session } from './store.js';
import type { Usage } from './tables/access.js';

export function usageIn({ query }: Session, span: number, start: number): Promise<Usage[]> {
  return query.selectFrom('usage').selectAll().where('span', '=', span).where('start', '=', start).execute();
}

/** Deletes the counts of windows that began before `time`, for the quotas whose names start with `prefix`. */
export async function dropUsageBefore({ query }: Session, span: number, time: number, prefix: string): Promise<void> {
  await query
    .deleteFrom('usage')
    .where('span', '=', span)
    .where('start', '<', time)
    .where('quota', 'like', `${prefix}%`)
    .execute();
}

/** One quota's counts, by the start of their window. */
export async function usageOf(
  { query }: Session,
  quota: string,
  span: number,
  starts: number[],
): Promise<Map<number, number>> {
  const rows = await query
    .selectFrom('usage')
    .selectAll()
    .where((row) => row.and({ span, quota }))
    .where('start', 'in', starts)
    .execute();
  return new Map(rows.map(({ start, amount }) => [start, amount]));
}
