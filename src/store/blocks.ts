import type { Session } from './store.js';
import type { MinuteBlocks, Threat, ThreatBlocks } from './tables.js';

export function threatsById({ query, among }: Session, ids: readonly number[]): Promise<Threat[]> {
  return query.selectFrom('threats').selectAll().where('id', 'in', among(ids)).execute();
}

/** Removes and gives back some of a source's counts, by threat and by minute. */
export async function takeBlocks(
  { query }: Session,
  sourceId: number,
  limit: number,
): Promise<{ byThreat: ThreatBlocks[]; byMinute: MinuteBlocks[] }> {
  const threats = query.selectFrom('threatBlocks').select('threatId').where('sourceId', '=', sourceId).limit(limit);
  const minutes = query.selectFrom('minuteBlocks').select('start').where('sourceId', '=', sourceId).limit(limit);
  return {
    byThreat: await query
      .deleteFrom('threatBlocks')
      .where('sourceId', '=', sourceId)
      .where('threatId', 'in', threats)
      .returningAll()
      .execute(),
    byMinute: await query
      .deleteFrom('minuteBlocks')
      .where('sourceId', '=', sourceId)
      .where('start', 'in', minutes)
      .returningAll()
      .execute(),
  };
}

export async function dropBlocksBefore({ query }: Session, time: number): Promise<void> {
  const sources = query.selectFrom('sources').select('id');
  await query.deleteFrom('minuteBlocks').where('sourceId', 'in', sources).where('start', '<', time).execute();
}
