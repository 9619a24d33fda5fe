import { prepared } from './prepared.js';
import type { Session } from './store.js';
import type { Threat } from './tables.js';

/** A change with its threat as it is now. It added the threat when `seq` is the threat's id. */
export type ThreatChange = Threat & { seq: number };

export const changesBetween = prepared<[after: number, upTo: number, limit: number], ThreatChange>(
  (query, after, upTo, limit) =>
    query
      .selectFrom('changes')
      .innerJoin('threats', 'threats.id', 'threatId')
      .selectAll('threats')
      .select('seq')
      .where('seq', '>', after)
      .where('seq', '<=', upTo)
      .orderBy('seq')
      .limit(limit),
);

/** The threats that were there at `after` and were removed by `upTo`. */
export async function removedBetween({ query }: Session, after: number, upTo: number): Promise<number[]> {
  const rows = await query
    .selectFrom('changes')
    .select('threatId')
    .where('seq', '>', after)
    .where('seq', '<=', upTo)
    .where('threatId', '<=', after)
    .execute();
  return rows.map((row) => row.threatId);
}

/** The last of the oldest changes made before a time, looking at no more than `limit`. */
export async function lastChangeBefore({ query }: Session, time: number, limit: number): Promise<number | undefined> {
  const oldest = query.selectFrom('changes').selectAll().orderBy('seq');
  const first = await oldest.limit(1).executeTakeFirst();
  if (!first || first.at >= time) return undefined;
  const page = await oldest.limit(limit).execute();
  const kept = page.findIndex((change) => change.at >= time);
  return page.at(kept < 0 ? -1 : kept - 1)?.seq;
}

/** Forgets changes up to `seq`, and the threats that those changes removed. */
export async function dropChangesUpTo({ query }: Session, seq: number): Promise<void> {
  const removed = query
    .selectFrom('changes')
    .select('threatId')
    .where('seq', '<=', seq)
    .whereRef('threatId', '<', 'seq');
  await query.deleteFrom('threatBlocks').where('threatId', 'in', removed).execute();
  await query.deleteFrom('threats').where('id', 'in', removed).execute();
  await query.deleteFrom('changes').where('seq', '<=', seq).execute();
}
