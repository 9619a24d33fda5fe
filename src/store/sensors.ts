import type { Owners } from './holdings.js';
import { heldBy } from './holdings.js';
import { prepared } from './prepared.js';
import { noteRemovals } from './restrictions.js';
import type { Session } from './store.js';
import type { Sensor } from './tables/sensors.js';

const sensorsBy = (column: 'id' | 'hash' | 'sourceId') =>
  prepared((query, value: string | number) => query.selectFrom('sensors').selectAll().where(column, '=', value));
const SENSORS_BY = { id: sensorsBy('id'), hash: sensorsBy('hash'), sourceId: sensorsBy('sourceId') };

export async function findSensor(
  session: Session,
  by: keyof typeof SENSORS_BY,
  value: string | number,
): Promise<Sensor | undefined> {
  return (await SENSORS_BY[by](session, value))[0];
}

export function allSensors(session: Session, owners?: Owners): Promise<(Sensor & { email: string | null })[]> {
  return session.query
    .selectFrom('sensors')
    .leftJoin('accounts', 'accounts.id', 'accountId')
    .selectAll('sensors')
    .select('email')
    .where(heldBy(session, owners))
    .orderBy('sourceId')
    .execute();
}

export async function updateSensor({ query }: Session, id: string, changes: Partial<Sensor>): Promise<void> {
  await query.updateTable('sensors').set(changes).where('id', '=', id).execute();
}

export const receiptsFor = prepared((query, sourceId: number, batchId: string, since: number) =>
  query
    .selectFrom('receipts')
    .select('answer')
    .where('sourceId', '=', sourceId)
    .where('batchId', '=', batchId)
    .where('at', '>=', since),
);

export async function dropReceiptsBefore({ query }: Session, time: number): Promise<void> {
  await query.deleteFrom('receipts').where('at', '<', time).execute();
}

export function sensorsOf({ query }: Session, accountId: string): Promise<Sensor[]> {
  return query.selectFrom('sensors').selectAll().where('accountId', '=', accountId).orderBy('sourceId').execute();
}

export async function dropRevokedSensorsUnheardSince(session: Session, time: number): Promise<void> {
  const ended = session.query
    .deleteFrom('sensors')
    .where('status', '=', 'revoked')
    .where((row) => row(row.fn.coalesce('heardAt', 'createdAt'), '<', time));
  await noteRemovals(
    session,
    (await ended.returning('id').execute()).map(({ id }) => id),
  );
}

/** Returns the built-in sensor under which the server's own resolver reports a profile's lookups. */
export function resolverSensorOf({ query }: Session, profileId: string): Promise<Sensor | undefined> {
  const own = query
    .selectFrom('sensors')
    .selectAll()
    .where((row) => row.and({ profileId, isResolver: 1 }));
  return own.where('status', '=', 'approved').executeTakeFirst();
}
