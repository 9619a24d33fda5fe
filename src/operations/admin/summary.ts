import { OUTCOMES } from '../../core/alert.js';
import { groupBy } from '../../core/collections.js';
import { Failure, Missing } from '../../core/failure.js';
import { excerpt } from '../../core/text.js';
import { THREAT_TYPES } from '../../core/threat.js';
import { isoTime, type Span } from '../../core/time.js';
import { csvRow } from '../../formats/writers/csv.js';
import { sensorTotals } from '../../store/alerts.js';
import { allSensors } from '../../store/sensors.js';
import type { SensorDay } from '../../store/tables/alerts.js';
import type { Handlers } from './handler.js';

type Total = Omit<SensorDay, 'day'>;

function spanOf(text: string): Span {
  const [, year, month] = (/^(2\d{3})-(0[1-9]|1[0-2])$/.exec(text) ?? []).map(Number);
  if (!year || !month) throw new Failure('month must be a year and a month, such as 2027-01.');
  return [Date.UTC(year, month - 1), Date.UTC(year, month)];
}

function sumOf(totals: readonly Total[], wanted: string): number {
  return totals.reduce((sum, { counter, amount }) => sum + (counter === wanted ? amount : 0), 0);
}

function countsOf(totals: readonly Total[]) {
  const by = <Key extends string>(kind: string, keys: readonly Key[]): Record<Key, number> =>
    Object.fromEntries(keys.map((key) => [key, sumOf(totals, `${kind}:${key}`)])) as Record<Key, number>;
  return { blocks: by('blocks', THREAT_TYPES), alerts: by('alerts', OUTCOMES) };
}

export const summaryHandlers = {
  async 'alerts summary'({ month: given, sensor: id }, context) {
    const { store, clock } = context.ingest;
    const month = given ?? isoTime(clock()).slice(0, 7);
    const [from, to] = spanOf(month);
    const own = (await allSensors(store, context.permit.listed)).filter((sensor) => !id || sensor.id === id);
    if (id && own.length === 0)
      throw new Missing(`There is no sensor ${id.startsWith('sn_') ? 'by that token' : excerpt(id)}.`);
    const totals = await sensorTotals(
      store,
      own.map((sensor) => sensor.id),
      [from, to],
    );
    const bySensor = groupBy(totals, ({ sensorId }) => sensorId);
    const sites = own
      .filter((sensor) => bySensor.has(sensor.id) || (sensor.status === 'approved' && sensor.createdAt < to))
      .map((sensor) => {
        const its = bySensor.get(sensor.id) ?? [];
        const expected = Math.min(to, clock()) - Math.max(from, sensor.createdAt);
        const share = Math.min(1, Math.round((1000 * sumOf(its, 'uptime')) / expected) / 1000);
        const uptime = sensor.checkedInAt !== null && expected > 0 ? share : null;
        return { sensor: sensor.id, name: sensor.name, email: sensor.email, ...countsOf(its), uptime };
      });
    const headings = [
      ...THREAT_TYPES.map((type) => `blocks_${type}`),
      ...OUTCOMES.map((outcome) => `alerts_${outcome}`),
    ];
    const rows = [
      ['month', 'sensor', 'name', 'account', ...headings, 'uptime'],
      ...sites.map(({ sensor, name, email: owner, blocks, alerts, uptime }) => [
        ...[month, sensor, name, owner],
        ...Object.values(blocks),
        ...Object.values(alerts),
        uptime,
      ]),
    ];
    return { month, ...countsOf(totals), sites, csv: rows.map(csvRow).join('') };
  },
} satisfies Partial<Handlers>;
