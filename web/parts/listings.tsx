import type { VNode } from 'preact';
import type { Period } from '../../src/client/index.js';
import type { Front } from '../../src/contract/dashboard/records.js';
import { PERIODS, TYPES } from '../lib/format.js';
import { Card, Choices } from './basics.js';
import { Chart } from './chart.js';

const DAY = 86_400_000;

/** Domains listed over time, by type. */
export function Listings({
  front: { series, stats },
  onPeriod,
}: {
  front: Front;
  onPeriod(period: Period): void;
}): VNode {
  const date = series.step * series.points.length > DAY && ({ month: 'short', day: 'numeric' } as const);
  const time = series.step < DAY && ({ hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const);
  const format = new Intl.DateTimeFormat('en', { ...date, ...time, timeZone: time ? undefined : 'UTC' });
  const bars = series.points.map(({ start, by_type }) => ({ label: format.format(new Date(start)), values: by_type }));
  const periods = (
    <Choices label="Period" values={Object.keys(PERIODS) as Period[]} chosen={stats.period} onChoose={onPeriod} />
  );
  return (
    <Card title="New domains" aside={periods}>
      <Chart label="New threats by type" series={TYPES} bars={bars} />
    </Card>
  );
}
