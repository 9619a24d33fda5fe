import { expect, test } from 'vitest';
import { DAY } from '../../src/core/time.js';
import { takeBatch } from '../../src/ingest/intake.js';
import { CHANGES_KEPT, dropHistory, upkeep } from '../../src/jobs/retention.js';
import { PRIMARY_KEYS } from '../../src/store/tables.js';
import { statsFor } from '../../src/publish/stats.js';
import { sensorOf } from '../support/sensors.js';
import { names } from '../support/temp.js';
import { world } from '../support/world.js';

test('under a steady load no table grows, and the 30-day statistics stay whole', async () => {
  const real = await world();
  const { store, ledger, clock, pass } = real;
  const { sensor } = await sensorOf(real);
  const sizes = [];
  for (let day = 1; day <= 120; day++) {
    const domains = names(5, `d${day}-`);
    const reports = domains.map((subject, index) => ({
      subject,
      type: 'malware',
      confidence: index ? 0.8 : 0.3,
      addresses: [`2001:db8::${day}:${index + 1}`],
    }));
    await takeBatch(
      ledger,
      sensor.id,
      `${day}`,
      { reports, blocks: [{ domain: domains[1], count: 3, seenAt: clock() }], answers: [] },
      '{}',
    );
    pass(DAY);
    await upkeep(ledger);
    await dropHistory(ledger, CHANGES_KEPT);
    if (day !== 90 && day !== 120) continue;
    const count = async (table) => [table, (await store.query.selectFrom(table).selectAll().execute()).length];
    sizes.push(Object.fromEntries(await Promise.all(Object.keys(PRIMARY_KEYS).map(count))));
  }
  expect(sizes[1]).toEqual(sizes[0]);
  expect(await statsFor(store, '30d', clock())).toMatchObject({
    total_threats: 120,
    unique_ips: 120,
    blocked_requests: 90,
    trend_percent: 0,
  });
});
