import type { Front } from '../../contract/dashboard/records.js';
import type { Period } from '../../contract/stats.js';
import { perType } from '../../core/threat.js';
import { DAY, floorTo, HOUR, isoTime, MINUTE, NEVER } from '../../core/time.js';
import { threatsById } from '../../store/blocks.js';
import type { Session } from '../../store/store.js';
import type { Threat } from '../../store/tables.js';
import { talliesSince } from '../../store/tallies.js';
import { newestActive } from '../../store/threats.js';
import { PERIOD_LENGTHS, statsFor } from '../stats.js';
import { threatRecord } from '../../views/threat-record.js';

const STEPS: Record<Period, number> = { '1h': 2 * MINUTE, '6h': 10 * MINUTE, '24h': HOUR, '7d': 6 * HOUR, '30d': DAY };
const SAMPLE_SIZE = 8;
const SAMPLE_LASTS: number = MINUTE;

/** The public page. Its totals are live, and its names are a few a minute, so that it is no free stream. */
export class FrontPage {
  private sample = { ids: [] as number[], takenAt: 0 };

  constructor(private readonly session: Session) {}

  async read(period: Period, active: number, now: number): Promise<Front> {
    return {
      active,
      stats: await statsFor(this.session, period, now),
      series: await this.series(period, now),
      latest: (await this.latest(now)).map(threatRecord),
    };
  }

  private async latest(now: number): Promise<Threat[]> {
    const { ids, takenAt } = this.sample;
    const kept = (await threatsById(this.session, ids)).filter((threat) => threat.status === 'active');
    if (ids.length === SAMPLE_SIZE && kept.length > 0 && now - takenAt < SAMPLE_LASTS)
      return kept.sort((a, b) => b.id - a.id);
    const newest = await newestActive(this.session, { from: 0, to: NEVER, type: undefined }, 0, SAMPLE_SIZE);
    this.sample = { ids: newest.map((threat) => threat.id), takenAt: now };
    return newest;
  }

  private async series(period: Period, now: number): Promise<Front['series']> {
    const step = STEPS[period];
    const first = floorTo(now - PERIOD_LENGTHS[period], step) + step;
    const tallies = await talliesSince(this.session, step < HOUR ? MINUTE : HOUR, first);
    const points = Array.from({ length: PERIOD_LENGTHS[period] / step }, (_, index) => {
      const start = first + index * step;
      const own = tallies.filter((tally) => floorTo(tally.start, step) === start);
      const by_type = perType((type) =>
        own.reduce((sum, { counter, amount }) => sum + (counter === `listed:${type}` ? amount : 0), 0),
      );
      return { start: isoTime(start), by_type };
    });
    return { step, points };
  }
}
