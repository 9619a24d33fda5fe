import type { Front } from '../../contract/dashboard/records.js';
import type { Period } from '../../contract/stats.js';
import { USUAL_KINDS } from '../../core/kinds/names.js';
import { perType } from '../../core/threat.js';
import { DAY, floorTo, HOUR, isoTime, MINUTE } from '../../core/time.js';
import type { Indexed } from '../../replica/index/threat-index.js';
import { talliesSince } from '../../store/tallies.js';
import { newestThreats } from '../recent.js';
import type { Scope } from '../scope.js';
import { PERIOD_LENGTHS, statsFor } from '../stats.js';
import { threatRecord } from '../threat-record.js';

const STEPS: Record<Period, number> = { '1h': 2 * MINUTE, '6h': 10 * MINUTE, '24h': HOUR, '7d': 6 * HOUR, '30d': DAY };
const SAMPLE_SIZE = 8;
const SAMPLE_LASTS: number = MINUTE;

/**
 * The public front page. Its totals are live, but it shows only a few names a minute, so it can't replace the stream.
 */
export class FrontPage {
  private sample = { threats: [] as Indexed[], takenAt: 0 };

  constructor(private readonly scope: Scope) {}

  async read(period: Period, now: number): Promise<Front> {
    const { replica, audience } = this.scope;
    return {
      active: replica.countActive(USUAL_KINDS, audience),
      stats: await statsFor(this.scope, period, now),
      series: await this.series(period, now),
      latest: this.latest(now).map(threatRecord),
    };
  }

  private latest(now: number): Indexed[] {
    const { audience } = this.scope;
    const { index } = this.scope.replica;
    const { threats, takenAt } = this.sample;
    const kept = threats.flatMap(({ id, value }) => {
      const threat = index.listingOf(value, audience);
      return threat?.id === id ? [threat] : [];
    });
    if (threats.length === SAMPLE_SIZE && kept.length > 0 && Math.abs(now - takenAt) < SAMPLE_LASTS) return kept;
    this.sample = {
      threats: newestThreats(index, audience, 0, { limit: SAMPLE_SIZE, offset: 0 }).threats,
      takenAt: now,
    };
    return this.sample.threats;
  }

  private async series(period: Period, now: number): Promise<Front['series']> {
    const step = STEPS[period];
    const first = floorTo(now - PERIOD_LENGTHS[period], step) + step;
    const tallies = await talliesSince(this.scope.session, this.scope.audience, step < HOUR ? MINUTE : HOUR, first);
    const points = Array.from({ length: PERIOD_LENGTHS[period] / step }, (_, index) => {
      const start = first + index * step;
      const own = tallies.filter((tally) => floorTo(tally.start, step) === start);
      const by_type = perType((type) =>
        own.reduce((sum, { counter, amount }) => sum + (counter === `domain:${type}` ? amount : 0), 0),
      );
      return { start: isoTime(start), by_type };
    });
    return { step, points };
  }
}
