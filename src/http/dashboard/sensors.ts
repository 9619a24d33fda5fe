import { newId, newSensorToken } from '../../access/secrets.js';
import type { Issued } from '../../contract/dashboard/records.js';
import { printable } from '../../core/text.js';
import {
  addSensor,
  approveSensor,
  changeSensor,
  existingSensor,
  HOURLY_LISTINGS,
  revokeSensor,
  sensorRecord,
  sensorRecords,
  sensorsOf,
} from '../../operations/sensors.js';
import { Refusal } from '../../serve/http/refusal.js';
import type { Handlers, Visit } from '../../serve/http/dashboard/handler.js';

const MOST_OFFERED = 20;

async function requireOwn({ ledger, account }: Visit, id: string): Promise<void> {
  if (!(await sensorsOf(ledger.store, account.id)).some((sensor) => sensor.id === id))
    throw new Refusal(404, 'You have no such sensor');
}

/** A member's sensor waits for approval; one with no account is the operator's own. */
async function add({ ledger, note }: Visit, name: string, accountId: string | null): Promise<Issued> {
  const { token, hash } = newSensorToken();
  const fields = { id: newId('sen'), name: printable(name), hash, accountId, hourlyListings: HOURLY_LISTINGS };
  const sensor = await ledger.write((step) =>
    addSensor(step, { ...fields, status: accountId ? 'pending' : 'approved' }),
  );
  await note('sensors add', `${sensor.name} (${sensor.id})`);
  return { id: sensor.id, secret: token };
}

async function revoke({ ledger, note }: Visit, id: string): Promise<void> {
  const sensor = await existingSensor(ledger.store, id);
  await revokeSensor(ledger, sensor);
  await note('sensors revoke', `${sensor.name} (${sensor.id})`);
}

export const sensorHandlers = {
  'GET /app/sensors': async (_input, { ledger, account, clock }) =>
    (await sensorsOf(ledger.store, account.id)).map((sensor) =>
      sensorRecord({ ...sensor, email: account.email }, clock()),
    ),

  async 'POST /app/sensors/offer'({ name }, visit) {
    const offered = (await sensorsOf(visit.ledger.store, visit.account.id)).filter(
      ({ status }) => status === 'pending',
    );
    if (offered.length >= MOST_OFFERED)
      throw new Refusal(400, `${MOST_OFFERED} of your sensors wait for approval already`);
    return add(visit, name, visit.account.id);
  },

  async 'POST /app/sensors/rotate'({ id }, visit) {
    await requireOwn(visit, id);
    const { token, hash } = newSensorToken();
    const { name } = await visit.ledger.write((step) => changeSensor(step, id, { hash }));
    await visit.note('sensors rotate', `${name} (${id})`);
    return { id, secret: token };
  },

  async 'POST /app/sensors/revoke'({ id }, visit) {
    await requireOwn(visit, id);
    await revoke(visit, id);
  },

  'GET /app/console/sensors': (_input, { ledger }) => sensorRecords(ledger),
  'POST /app/console/sensors/add': ({ name }, visit) => add(visit, name, null),
  'POST /app/console/sensors/revoke': ({ id }, visit) => revoke(visit, id),

  async 'POST /app/console/sensors/approve'({ id }, { ledger, note }) {
    const sensor = await approveSensor(ledger, id);
    await note('sensors approve', `${sensor.name} (${sensor.id})`);
  },
} satisfies Partial<Handlers>;
