import type { Period, Stats } from '../contract/stats.js';
import { perType, THREAT_TYPES } from '../core/threat.js';
import { DAY, floorTo, HOUR, MINUTE, NEVER } from '../core/time.js';
import type { Counter } from '../store/tables/threats.js';
import { sumTallies } from '../store/tallies.js';
import type { Scope } from './scope.js';

export const PERIOD_LENGTHS: Record<Period, number> = {
  '1h': HOUR,
  '6h': 6 * HOUR,
  '24h': DAY,
  '7d': 7 * DAY,
  '30d': 30 * DAY,
};
const STABLE_PERCENT = 5;

export async function statsFor({ session, audience }: Scope, period: Period, now: number): Promise<Stats> {
  const start = floorTo(now - PERIOD_LENGTHS[period], MINUTE);
  const current = await sumTallies(session, audience, start, NEVER);
  const earlier = await sumTallies(session, audience, start - PERIOD_LENGTHS[period], start);
  return {
    period,
    total_threats: listedIn(current),
    by_type: perType((type) => current.get(`listed:${type}`) ?? 0),
    unique_ips: current.get('addresses') ?? 0,
    blocked_requests: current.get('blocks') ?? 0,
    ...trendOf(listedIn(current), listedIn(earlier)),
  };
}

function listedIn(tallies: Map<Counter, number>): number {
  return THREAT_TYPES.reduce((sum, type) => sum + (tallies.get(`listed:${type}`) ?? 0), 0);
}

function trendOf(current: number, earlier: number): Pick<Stats, 'trend' | 'trend_percent'> {
  if (earlier === 0) return { trend: current > 0 ? 'increasing' : 'stable' };
  const percent = ((current - earlier) * 100) / earlier;
  const trend = Math.abs(percent) <= STABLE_PERCENT ? 'stable' : percent > 0 ? 'increasing' : 'decreasing';
  return { trend, trend_percent: Number(percent.toFixed(1)) };
}
