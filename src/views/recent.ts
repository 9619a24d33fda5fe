import type { RecentPage, RecentQuery } from '../contract/recent.js';
import { THREAT_TYPES } from '../core/threat.js';
import { DAY, floorTo, MINUTE, NEVER } from '../core/time.js';
import type { Session } from '../store/store.js';
import { sumTallies } from '../store/tallies.js';
import { countActive, newestActive } from '../store/threats.js';
import { threatRecord } from './threat-record.js';

export async function recentPage(
  session: Session,
  { limit, offset, type }: RecentQuery,
  now: number,
): Promise<RecentPage> {
  const from = now - DAY;
  // Whole minutes come from the counters; only the minute that the window cuts is counted row by row.
  const firstMinute = floorTo(from, MINUTE) + MINUTE;
  const tallies = await sumTallies(session, firstMinute, NEVER);
  let total = await countActive(session, { from, to: firstMinute, type });
  for (const counted of type ? [type] : THREAT_TYPES) total += tallies.get(`active:${counted}`) ?? 0;

  const size = Math.min(limit, total - offset);
  const threats = size > 0 ? await newestActive(session, { from, to: NEVER, type }, offset, size) : [];
  return { data: threats.map(threatRecord), pagination: { limit, offset, total } };
}
