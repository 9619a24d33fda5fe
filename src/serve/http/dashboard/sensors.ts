import { newId, newSensorToken } from '../../../access/secrets.js';
import { printable } from '../../../core/text.js';
import { beginRevoking, noteOwnChange } from '../../../operations/own-changes.js';
import {
  addSensor,
  changeSensor,
  existingSensor,
  HOURLY_LISTINGS,
  sensorRecord,
  sensorsOf,
} from '../../../operations/sensors.js';
import { Refusal } from '../refusal.js';
import type { Handlers, RequestContext } from './handler.js';
import { requireVerified } from './verified.js';

const MOST_OFFERED = 20;

async function requireOwn({ ingest, account }: RequestContext, id: string): Promise<void> {
  if (!(await sensorsOf(ingest.store, account.id)).some((sensor) => sensor.id === id))
    throw new Refusal(404, 'You have no such sensor');
}

export const sensorHandlers = {
  'GET /app/sensors': async (_input, { ingest, account, clock }) =>
    (await sensorsOf(ingest.store, account.id)).map((sensor) =>
      sensorRecord({ ...sensor, email: account.email }, clock()),
    ),

  async 'POST /app/sensors/offer'({ name }, context) {
    requireVerified(context);
    const offered = (await sensorsOf(context.ingest.store, context.account.id)).filter(
      ({ status }) => status === 'pending',
    );
    if (offered.length >= MOST_OFFERED)
      throw new Refusal(400, `${MOST_OFFERED} of your sensors wait for approval already`);
    const { token, hash } = newSensorToken();
    const id = newId('sen');
    const fields = { id, name: printable(name), hash, accountId: context.account.id, hourlyListings: HOURLY_LISTINGS };
    await context.ingest.transactions.run(async (transaction) => {
      await addSensor(transaction, { ...fields, status: 'pending' });
      await noteOwnChange(transaction.session, context, 'sensors add', `${fields.name} (${id})`);
    });
    return { id, secret: token };
  },

  async 'POST /app/sensors/rotate'({ id }, context) {
    requireVerified(context);
    await requireOwn(context, id);
    const { token, hash } = newSensorToken();
    await context.ingest.transactions.run(async (transaction) => {
      const { name } = await changeSensor(transaction, id, { hash });
      await noteOwnChange(transaction.session, context, 'sensors rotate', `${name} (${id})`);
    });
    return { id, secret: token };
  },

  async 'POST /app/sensors/revoke'({ id }, context) {
    await requireOwn(context, id);
    const sensor = await context.ingest.store.write(async (session) => {
      const found = await existingSensor(session, id);
      await beginRevoking(session, found);
      await noteOwnChange(session, context, 'sensors revoke', `${found.name} (${id})`);
      return found;
    });
    await context.background.run('revokeSensor', sensor);
  },
} satisfies Partial<Handlers>;
