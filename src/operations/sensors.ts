import { Failure } from '../core/failure.js';
import { excerpt } from '../core/text.js';
import { HOUR, isoTimeOrNull, MINUTE, SECOND } from '../core/time.js';
import { allSensors, findSensor, updateSensor } from '../store/sensors.js';
import { findSource, sourceById, updateSource } from '../store/sources.js';
import { bumpAccessVersion } from '../store/state.js';
import type { Session } from '../store/store.js';
import type { Sensor } from '../store/tables.js';
import type { Ledger, Step } from '../ingest/transaction.js';
import { createSource, settleSource, type Withdrawn, withdrawSource } from '../ingest/sources.js';

export { sensorsOf } from '../store/sensors.js';

export const HOURLY_LISTINGS: number = 1000;
/** Reefbell's own sensor calls twice a minute. */
const SILENT_AFTER: number = 3 * MINUTE;
const QUIET_LOG: number = HOUR;

export type NewSensor = Pick<Sensor, 'id' | 'name' | 'hash' | 'accountId' | 'hourlyListings'> & {
  status: 'approved' | 'pending';
};
export type Health = 'silent' | 'reads no lines' | 'understands no lines' | 'fine';

/** All of one account's sensors are one owner, and so are the operator's. */
export async function addSensor(step: Step, fields: NewSensor): Promise<Sensor> {
  const { id, name, accountId, status } = fields;
  const source = await createSource(step, {
    // A member must not be able to take a name that the operator wants for a feed.
    name: accountId || (await findSource(step.session, name)) ? `${name} (${id})` : name,
    kind: 'sensor',
    publicName: 'sensor',
    owner: accountId ?? 'operator',
    standing: status === 'pending' ? 'unapproved' : accountId ? 'member' : 'operator',
  });
  const unheard = {
    heardAt: null,
    readAt: null,
    understoodAt: null,
    linesRead: null,
    linesUnderstood: 0,
    spooledBatches: 0,
  };
  const sensor: Sensor = {
    ...fields,
    sourceId: source.id,
    createdAt: step.now,
    hourStart: 0,
    hourListings: 0,
    ...unheard,
  };
  await step.session.upsert('sensors', [sensor]);
  return sensor;
}

/** By its id, or by its name if only one has that. */
export async function existingSensor(session: Session, idOrName: string): Promise<Sensor> {
  const byId = await findSensor(session, 'id', idOrName);
  if (byId) return byId;
  const named = (await allSensors(session)).filter((sensor) => sensor.name === idOrName && sensor.status !== 'revoked');
  if (named[0] && named.length === 1) return named[0];
  const shown = idOrName.startsWith('sn_') ? 'by that token' : excerpt(idOrName);
  throw new Failure(`There is no single sensor ${shown}; "reefbell sensors list" shows their ids.`);
}

export async function changeSensor(step: Step, idOrName: string, changes: Partial<Sensor>): Promise<Sensor> {
  const sensor = await existingSensor(step.session, idOrName);
  if (sensor.status === 'revoked')
    throw new Failure(`The sensor ${sensor.id} was revoked, which is final; add a new one.`);
  await updateSensor(step.session, sensor.id, changes);
  await bumpAccessVersion(step.session);
  return { ...sensor, ...changes };
}

/** What it reported while it waited counts from now on. */
export async function approveSensor(ledger: Ledger, idOrName: string): Promise<Sensor> {
  const sensor = await ledger.write(async (step) => {
    const approved = await changeSensor(step, idOrName, { status: 'approved' });
    await updateSource(step.session, approved.sourceId, {
      standing: approved.accountId ? 'member' : 'operator',
      unsettled: 1,
    });
    return approved;
  });
  const source = await sourceById(ledger.store, sensor.sourceId);
  if (source) await settleSource(ledger, source);
  return sensor;
}

export async function revokeSensor(ledger: Ledger, sensor: Sensor): Promise<Withdrawn> {
  const source = await sourceById(ledger.store, sensor.sourceId);
  return source ? withdrawSource(ledger, source) : { evidence: 0, retracted: 0 };
}

export function recordHealth(
  { store, clock }: Ledger,
  id: string,
  health: Record<'lines_read' | 'lines_understood' | 'spooled_batches', number> & {
    idle_seconds?: number;
    puzzled_seconds?: number;
  },
): Promise<void> {
  const now = clock();
  // Ages and not times, so that a sensor's wrong clock doesn't matter.
  const before = (seconds: number | undefined): number | null =>
    seconds === undefined ? null : Math.max(0, now - seconds * SECOND);
  return store.write((session) =>
    updateSensor(session, id, {
      heardAt: now,
      readAt: before(health.idle_seconds),
      understoodAt: before(health.puzzled_seconds),
      linesRead: health.lines_read,
      linesUnderstood: health.lines_understood,
      spooledBatches: health.spooled_batches,
    }),
  );
}

function healthOf({ heardAt, linesRead, readAt, understoodAt }: Sensor, now: number): Health {
  if (heardAt === null || now - heardAt > SILENT_AFTER) return 'silent';
  // Someone's own program may send batches and no health.
  if (linesRead === null) return 'fine';
  if (readAt === null || now - readAt > QUIET_LOG) return 'reads no lines';
  return understoodAt === null || readAt - understoodAt > QUIET_LOG ? 'understands no lines' : 'fine';
}

export function sensorRecord(sensor: Sensor & { email: string | null }, now: number) {
  return {
    id: sensor.id,
    name: sensor.name,
    email: sensor.email,
    status: sensor.status,
    health: sensor.status === 'revoked' ? null : healthOf(sensor, now),
    last_heard_at: isoTimeOrNull(sensor.heardAt),
    lines_read: sensor.linesRead,
    lines_understood: sensor.linesUnderstood,
    spooled_batches: sensor.spooledBatches,
    hourly_listings: sensor.hourlyListings,
  };
}

export async function sensorRecords({ store, clock }: Ledger) {
  return (await allSensors(store)).map((sensor) => sensorRecord(sensor, clock()));
}
