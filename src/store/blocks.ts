import { AUDIENCES, type Audience } from '../core/audience.js';
import type { Session } from './store.js';
import type { MinuteBlocks, ThreatBlocks } from './tables/sensors.js';

/** Deletes and returns some of a source's counts of blocked lookups for one audience, by threat and by minute. */
export async function takeBlocks(
  { query }: Session,
  sourceId: number,
  audience: Audience,
  limit: number,
): Promise<{ byThreat: ThreatBlocks[]; byMinute: MinuteBlocks[] }> {
  const own = { sourceId, audience };
  const threats = query
    .selectFrom('threatBlocks')
    .select('threatId')
    .where((row) => row.and(own))
    .limit(limit);
  const minutes = query
    .selectFrom('minuteBlocks')
    .select('start')
    .where((row) => row.and(own))
    .limit(limit);
  return {
    byThreat: await query
      .deleteFrom('threatBlocks')
      .where((row) => row.and(own))
      .where('threatId', 'in', threats)
      .returningAll()
      .execute(),
    byMinute: await query
      .deleteFrom('minuteBlocks')
      .where((row) => row.and(own))
      .where('start', 'in', minutes)
      .returningAll()
      .execute(),
  };
}

export async function dropBlocksBefore({ query }: Session, time: number): Promise<void> {
  const sources = query.selectFrom('sources').select('id');
  await query
    .deleteFrom('minuteBlocks')
    .where('sourceId', 'in', sources)
    .where('audience', 'in', AUDIENCES)
    .where('start', '<', time)
    .execute();
}
