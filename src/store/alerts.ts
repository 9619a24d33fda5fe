import type { Audience } from '../core/audience.js';
import { perAudience } from '../core/audience.js';
import type { Holder } from '../core/principal.js';
import { audienceOf } from '../core/principal.js';
import type { Span } from '../core/time.js';
import type { Session } from './store.js';
import type { Alert, SensorDay } from './tables/alerts.js';

/** Stands in for an account's id when an alert comes from one of the operator's own sensors. */
export const OPERATOR = 'operator';

/** Whose alerts someone may read. */
export interface AlertReader {
  /**
   * The owners whose alerts may be read, grouped by each owner's audience. An alert that came from the internal list is
   * shown only if its owner is in the internal group. If this is undefined, all alerts may be read.
   */
  owners: Record<Audience, readonly string[]> | undefined;
  /** `named` leaves out the alerts whose outcome is `withheld`, and `withheld` leaves out all the others. */
  only?: 'named' | 'withheld';
}

export const EVERY_ALERT: AlertReader = { owners: undefined };

/** Reads the alerts of some accounts. An operator's account also owns the alerts of the service's own sensors. */
export function alertsOfAccounts(accounts: readonly (Holder & { id: string })[]): AlertReader {
  const owners = perAudience((audience) =>
    accounts
      .filter((own) => audienceOf(own) === audience)
      .flatMap(({ id, operator }) => (operator ? [id, OPERATOR] : id)),
  );
  return { owners };
}

export type NamedAlert = Omit<Alert, 'clientNumbers'> & { sensorName: string | null; email: string | null };

function alertsOf({ query, among }: Session, { owners, only }: AlertReader) {
  const every = query.selectFrom('alerts');
  const all = only ? every.where('outcome', only === 'named' ? '!=' : '=', 'withheld') : every;
  if (!owners) return all;
  return all
    .where('alerts.owner', 'in', among([...owners.public, ...owners.internal]))
    .where((row) => row('alerts.audience', '=', 'public').or('alerts.owner', 'in', among(owners.internal)));
}

function named(session: Session, reader: AlertReader) {
  return alertsOf(session, reader)
    .leftJoin('sensors', 'sensors.id', 'sensorId')
    .leftJoin('accounts', 'accounts.id', 'alerts.owner')
    .select(['alerts.id', 'sensorId', 'owner', 'alerts.audience', 'domain', 'type', 'basis', 'outcome', 'urgency'])
    .select([
      'count',
      'domainCount',
      'clientCount',
      'clients',
      'devices',
      'firstSeen',
      'lastSeen',
      'alerts.createdAt',
      'handled',
    ])
    .select(['sensors.name as sensorName', 'email']);
}

/** Returns the reader's alerts with ids above `after`, the oldest first. */
export function alertsAfter(
  session: Session,
  reader: AlertReader,
  after: number,
  limit: number,
): Promise<NamedAlert[]> {
  return named(session, reader).where('alerts.id', '>', after).orderBy('alerts.id').limit(limit).execute();
}

export function findAlert(session: Session, reader: AlertReader, id: number): Promise<NamedAlert | undefined> {
  return named(session, reader).where('alerts.id', '=', id).executeTakeFirst();
}

export interface AlertFilter {
  handled: 0 | 1;
  sensorId: string | undefined;
  after: Pick<Alert, 'urgency' | 'id'> | undefined;
}

export function alertsByUrgency(
  session: Session,
  reader: AlertReader,
  { handled, sensorId, after }: AlertFilter,
  limit: number,
): Promise<NamedAlert[]> {
  let rows = named(session, reader).where('handled', '=', handled);
  if (sensorId) rows = rows.where('sensorId', '=', sensorId);
  if (after)
    rows = rows.where((row) => row(row.refTuple('urgency', 'alerts.id'), '<', row.tuple(after.urgency, after.id)));
  return rows.orderBy('urgency', 'desc').orderBy('alerts.id', 'desc').limit(limit).execute();
}

/** How many open alerts each owner has, and how many of those reach the urgency `urgent`. */
export function countOpenAlerts(
  session: Session,
  reader: AlertReader,
  urgent: number,
): Promise<{ owner: string; open: number; urgent: number }[]> {
  return alertsOf(session, reader)
    .select((row) => [
      'owner',
      row.fn.countAll<number>().as('open'),
      row.fn.countAll<number>().filterWhere('urgency', '>=', urgent).as('urgent'),
    ])
    .where('handled', '=', 0)
    .groupBy('owner')
    .execute();
}

export function sensorAlertsSince(
  { query, among }: Session,
  sensorId: string,
  domains: readonly string[],
  since: number,
): Promise<Alert[]> {
  return query
    .selectFrom('alerts')
    .selectAll()
    .where('domain', 'in', among(domains))
    .where('sensorId', '=', sensorId)
    .where('createdAt', '>', since)
    .execute();
}

export async function setHandled({ query }: Session, id: number, handled: 0 | 1): Promise<void> {
  await query.updateTable('alerts').set({ handled }).where('id', '=', id).execute();
}

export function sensorTotals(
  { query, among }: Session,
  sensorIds: readonly string[],
  [from, to]: Span,
): Promise<Omit<SensorDay, 'day'>[]> {
  return query
    .selectFrom('sensorDays')
    .select(['sensorId', 'counter', (row) => row.cast<number>(row.fn.sum('amount'), 'bigint').as('amount')])
    .where('sensorId', 'in', among(sensorIds))
    .where('day', '>=', from)
    .where('day', '<', to)
    .groupBy(['sensorId', 'counter'])
    .execute();
}

export function alertsBefore({ query }: Session, time: number, limit: number): Promise<Pick<Alert, 'id'>[]> {
  return query.selectFrom('alerts').select('id').where('createdAt', '<', time).limit(limit).execute();
}

export async function deleteAlerts({ query, among }: Session, alerts: readonly Pick<Alert, 'id'>[]): Promise<void> {
  await query
    .deleteFrom('alerts')
    .where('id', 'in', among(alerts.map(({ id }) => id)))
    .execute();
}

export async function dropSensorDaysBefore({ query }: Session, time: number): Promise<void> {
  await query.deleteFrom('sensorDays').where('day', '<', time).execute();
}
