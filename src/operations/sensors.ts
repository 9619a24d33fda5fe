import type { Audience } from '../core/audience.js';
import { Failure, Missing } from '../core/failure.js';
import type { Made } from '../core/principal.js';
import type { Oversight } from '../core/progress.js';
import { excerpt } from '../core/text.js';
import { DAY, floorTo, HOUR, isoTimeOrNull, MINUTE, SECOND } from '../core/time.js';
import type { Ingest } from '../ingest/ingest.js';
import { createSource, settleSource, type Withdrawn, withdrawSource } from '../ingest/sources.js';
import type { Transaction } from '../ingest/transaction.js';
import { accountById } from '../store/accounts.js';
import { addDeviceTests } from '../store/activity.js';
import { payerIdOf } from '../store/holdings.js';
import { allSensors, findSensor, updateSensor } from '../store/sensors.js';
import { findSource, sourceById, unsettleSource } from '../store/sources.js';
import { bumpVersion, updateState } from '../store/state.js';
import type { Session } from '../store/store.js';
import type { Sensor } from '../store/tables/sensors.js';

export const HOURLY_LISTINGS: number = 1000;
/** Reefbell's own sensor calls twice a minute, so this allows for several missed calls. */
const SILENT_AFTER: number = 3 * MINUTE;
const QUIET_LOG: number = HOUR;

export type NewSensor = Pick<Sensor, 'id' | 'name' | 'hash' | 'accountId' | 'hourlyListings'> &
  Partial<Made & Pick<Sensor, 'profileId' | 'isResolver'>> & {
    status: 'approved' | 'pending';
  };
export type Health = 'silent' | 'reads no lines' | 'understands no lines' | 'sees no queries' | 'fine';

/**
 * For scoring, the sensors of a provider and all its customers count as one owner, so they can't confirm each other's
 * reports. The operator's sensors count as one owner too.
 */
export async function addSensor(transaction: Transaction, fields: NewSensor, audience?: Audience): Promise<Sensor> {
  const { id, name, accountId, status } = fields;
  const account = accountId ? await accountById(transaction.session, accountId) : undefined;
  const source = await createSource(transaction, {
    // A member's source gets the sensor's id in its name, so that it can't take a name that the operator wants for a
    // feed.
    name: accountId || (await findSource(transaction.session, name)) ? `${name} (${id})` : name,
    kind: 'sensor',
    publicName: 'sensor',
    audience,
    owner: account ? payerIdOf(account) : 'operator',
    standing: status === 'pending' ? 'unapproved' : accountId ? 'member' : 'operator',
  });
  const unheard = {
    profileId: null,
    isResolver: 0,
    heardAt: null,
    checkedInAt: null,
    readAt: null,
    understoodAt: null,
    linesRead: null,
    linesUnderstood: 0,
    spooledBatches: 0,
    lacksQueries: 0,
    pendingBytes: 0,
    makerId: null,
    makerRole: null,
  } as const;
  const sensor: Sensor = {
    ...unheard,
    ...fields,
    sourceId: source.id,
    createdAt: transaction.now,
    hourStart: 0,
    hourListings: 0,
  };
  await transaction.session.upsert('sensors', [sensor]);
  return sensor;
}

/** Finds a sensor by its id, or by its name if exactly one sensor that isn't revoked has that name. */
export async function existingSensor(session: Session, idOrName: string): Promise<Sensor> {
  const byId = await findSensor(session, 'id', idOrName);
  if (byId) return byId;
  const named = (await allSensors(session)).filter((sensor) => sensor.name === idOrName && sensor.status !== 'revoked');
  if (named[0] && named.length === 1) return named[0];
  const shown = idOrName.startsWith('sn_') ? 'by that token' : excerpt(idOrName);
  throw new Missing(`There is no single sensor ${shown}; "reefbell sensors list" shows their ids.`);
}

export async function changeSensor(
  transaction: Transaction,
  idOrName: string,
  changes: Partial<Sensor>,
): Promise<Sensor> {
  const sensor = await existingSensor(transaction.session, idOrName);
  if (sensor.status === 'revoked')
    throw new Failure(`The sensor ${sensor.id} was revoked, which is final; add a new one.`);
  if (sensor.isResolver && ('hash' in changes || 'profileId' in changes))
    throw new Failure(
      `The sensor ${sensor.id} stands for the server's own resolver, so it has no token and keeps its profile.`,
    );
  await updateSensor(transaction.session, sensor.id, changes);
  await bumpVersion(transaction.session, 'accessVersion');
  return { ...sensor, ...changes };
}

/** Approves a sensor. The reports that it sent while waiting for approval start to count too. */
export async function approveSensor(ingest: Ingest, idOrName: string, oversight: Oversight = {}): Promise<Sensor> {
  const sensor = await ingest.transactions.run(async (transaction) => {
    const approved = await changeSensor(transaction, idOrName, { status: 'approved' });
    await unsettleSource(transaction.session, approved.sourceId, {
      standing: approved.accountId ? 'member' : 'operator',
    });
    return approved;
  });
  await settleSource(ingest, sensor.sourceId, oversight);
  return sensor;
}

export async function revokeSensor(ingest: Ingest, sensor: Sensor, oversight: Oversight = {}): Promise<Withdrawn> {
  const source = await sourceById(ingest.store, sensor.sourceId);
  return source ? withdrawSource(ingest, source, oversight) : { evidence: 0, retracted: 0 };
}

export function recordHealth(
  { store, clock }: Ingest,
  id: string,
  health: Record<'lines_read' | 'lines_understood' | 'spooled_batches', number> & {
    idle_seconds?: number;
    puzzled_seconds?: number;
    lacks_queries?: boolean;
    device_tests?: string[];
  },
): Promise<void> {
  const now = clock();
  // The sensor reports how many seconds ago things happened, so a wrong clock on the sensor doesn't matter.
  const before = (seconds: number | undefined): number | null =>
    seconds === undefined ? null : Math.max(0, now - seconds * SECOND);
  return store.write(async (session) => {
    const sensor = await findSensor(session, 'id', id);
    if (sensor?.profileId && health.device_tests)
      await addDeviceTests(session, sensor.profileId, health.device_tests, now);
    if (sensor?.status === 'approved' && health.device_tests?.length) await updateState(session, { hasBlocked: 1 });
    const amount = now - (sensor?.checkedInAt ?? 0);
    if (amount > 0 && amount <= SILENT_AFTER)
      await session.upsert(
        'sensorDays',
        [{ sensorId: id, day: floorTo(now, DAY), counter: 'uptime', amount }],
        'amount',
      );
    await updateSensor(session, id, {
      heardAt: now,
      checkedInAt: now,
      readAt: before(health.idle_seconds),
      understoodAt: before(health.puzzled_seconds),
      linesRead: health.lines_read,
      linesUnderstood: health.lines_understood,
      spooledBatches: health.spooled_batches,
      lacksQueries: health.lacks_queries ? 1 : 0,
    });
  });
}

/** Records a call from a program that says only that it is alive, and gives no details of its health. */
export function recordHeartbeat({ store, clock }: Ingest, id: string): Promise<void> {
  return store.write((session) => updateSensor(session, id, { heardAt: clock() }));
}

export function healthOf(
  { heardAt, linesRead, readAt, understoodAt, lacksQueries, isResolver }: Sensor,
  now: number,
): Health {
  if (heardAt === null || now - heardAt > SILENT_AFTER) return 'silent';
  // A user's own program may send batches but never report its health. The server's resolver may simply be idle.
  if (linesRead === null || isResolver) return 'fine';
  if (readAt === null || now - readAt > QUIET_LOG) return 'reads no lines';
  if (understoodAt === null || readAt - understoodAt > QUIET_LOG) return 'understands no lines';
  return lacksQueries ? 'sees no queries' : 'fine';
}

export function sensorRecord(sensor: Sensor & { email: string | null }, now: number) {
  return {
    id: sensor.id,
    name: sensor.name,
    email: sensor.email,
    status: sensor.status,
    profile: sensor.profileId,
    is_resolver: sensor.isResolver === 1,
    health: sensor.status === 'revoked' ? null : healthOf(sensor, now),
    last_heard_at: isoTimeOrNull(sensor.heardAt),
    lines_read: sensor.linesRead,
    lines_understood: sensor.linesUnderstood,
    spooled_batches: sensor.spooledBatches,
    hourly_listings: sensor.hourlyListings,
  };
}

export async function sensorRecords({ store, clock }: Ingest) {
  return (await allSensors(store)).map((sensor) => sensorRecord(sensor, clock()));
}
