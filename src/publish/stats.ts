import type { Period, Stats } from '../contract/stats.js';
import type { KindName } from '../core/kinds/names.js';
import { USUAL_KINDS } from '../core/kinds/names.js';
import type { ThreatType } from '../core/threat.js';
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

export async function statsFor(
  { session, audience }: Scope,
  period: Period,
  now: number,
  kinds: readonly KindName[] = USUAL_KINDS,
): Promise<Stats> {
  const start = floorTo(now - PERIOD_LENGTHS[period], MINUTE);
  const current = await sumTallies(session, audience, start, NEVER);
  const earlier = await sumTallies(session, audience, start - PERIOD_LENGTHS[period], start);
  const ofDomains = (counter: Counter): number => (kinds.includes('domain') ? (current.get(counter) ?? 0) : 0);
  return {
    period,
    total_threats: listedIn(current, kinds),
    by_type: perType((type) => listedIn(current, kinds, [type])),
    unique_ips: ofDomains('addresses'),
    blocked_requests: ofDomains('blocks'),
    ...trendOf(listedIn(current, kinds), listedIn(earlier, kinds)),
  };
}

function listedIn(
  tallies: Map<Counter, number>,
  kinds: readonly KindName[],
  types: readonly ThreatType[] = THREAT_TYPES,
): number {
  return kinds
    .flatMap((kind) => types.map((type) => tallies.get(`${kind}:${type}`) ?? 0))
    .reduce((sum, each) => sum + each);
}

function trendOf(current: number, earlier: number): Pick<Stats, 'trend' | 'trend_percent'> {
  if (earlier === 0) return { trend: current > 0 ? 'increasing' : 'stable' };
  const percent = ((current - earlier) * 100) / earlier;
  const trend = Math.abs(percent) <= STABLE_PERCENT ? 'stable' : percent > 0 ? 'increasing' : 'decreasing';
  return { trend, trend_percent: Number(percent.toFixed(1)) };
}
