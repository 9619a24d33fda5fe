import { AUDIENCES, type Audience, type Audiences, membersOf, perAudience } from '../core/audience.js';
import { addTo } from '../core/collections.js';
import { floorTo, HOUR, MINUTE } from '../core/time.js';
import type { Session } from './store.js';
import type { Counter, Tally } from './tables/threats.js';

/**
 * Collects one transaction's changes to the statistics' counters. Each counter is kept by the minute and by the hour,
 * so that a sum over a long period reads few rows.
 */
export class TallySheet {
  private readonly minutes = perAudience(() => new Map<Counter, Map<number, number>>());

  add(audiences: Audiences, counter: Counter, time: number, amount: number): void {
    for (const audience of membersOf(audiences)) {
      let amounts = this.minutes[audience].get(counter);
      if (!amounts) {
        amounts = new Map();
        this.minutes[audience].set(counter, amounts);
      }
      addTo(amounts, floorTo(time, MINUTE), amount);
    }
  }

  save(session: Session): Promise<void> {
    const rows: Tally[] = [];
    for (const audience of AUDIENCES) {
      for (const [counter, minutes] of this.minutes[audience]) {
        const hours = new Map<number, number>();
        for (const [start, amount] of minutes) {
          rows.push({ audience, span: MINUTE, start, counter, amount });
          addTo(hours, floorTo(start, HOUR), amount);
        }
        for (const [start, amount] of hours) rows.push({ audience, span: HOUR, start, counter, amount });
      }
    }
    return session.upsert('tallies', rows, 'amount');
  }
}

/** Sums each counter from one whole minute up to another. */
export async function sumTallies(
  { query }: Session,
  audience: Audience,
  from: number,
  to: number,
): Promise<Map<Counter, number>> {
  const firstHour = Math.min(floorTo(from + HOUR - 1, HOUR), to);
  const lastHour = Math.max(floorTo(to, HOUR), firstHour);
  const part = (span: number, start: number, end: number) =>
    query
      .selectFrom('tallies')
      .select(['counter', (row) => row.cast<number>(row.fn.sum('amount'), 'bigint').as('amount')])
      .where('audience', '=', audience)
      .where('span', '=', span)
      .where('start', '>=', start)
      .where('start', '<', end)
      .groupBy('counter');
  const rows = await part(MINUTE, from, firstHour)
    .unionAll(part(HOUR, firstHour, lastHour))
    .unionAll(part(MINUTE, lastHour, to))
    .execute();

  const sums = new Map<Counter, number>();
  for (const { counter, amount } of rows) addTo(sums, counter, amount);
  return sums;
}

export async function dropTalliesBefore({ query }: Session, time: number): Promise<void> {
  await query
    .deleteFrom('tallies')
    .where('audience', 'in', AUDIENCES)
    .where('span', 'in', [MINUTE, HOUR])
    .where('start', '<', time)
    .execute();
}

export function talliesSince({ query }: Session, audience: Audience, span: number, start: number): Promise<Tally[]> {
  return query
    .selectFrom('tallies')
    .selectAll()
    .where('audience', '=', audience)
    .where('span', '=', span)
    .where('start', '>=', start)
    .execute();
}
