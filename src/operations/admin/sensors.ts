import { saveAccount } from '../../access/accounts.js';
import { newId, newSensorToken } from '../../access/secrets.js';
import { Failure, Missing } from '../../core/failure.js';
import { excerpt, printable } from '../../core/text.js';
import { accountById } from '../../store/accounts.js';
import { findSensor } from '../../store/sensors.js';
import type { Session } from '../../store/store.js';
import type { Sensor } from '../../store/tables/sensors.js';
import {
  addSensor,
  approveSensor,
  changeSensor,
  existingSensor,
  HOURLY_LISTINGS,
  revokeSensor,
  sensorRecord,
  sensorRecords,
} from '../sensors.js';
import type { Handlers, OperationContext } from './handler.js';
import { reachOf } from './owner.js';
import { existingProfile } from './profiles.js';

async function recordOf({ ingest: { store, clock } }: OperationContext, sensor: Sensor) {
  const account = sensor.accountId ? await accountById(store, sensor.accountId) : undefined;
  return sensorRecord({ ...sensor, email: account?.email ?? null }, clock());
}

async function noted({ ingest, note }: OperationContext, idOrName: string): Promise<Sensor> {
  const sensor = await existingSensor(ingest.store, idOrName);
  note(`${sensor.name} (${sensor.id})`);
  return sensor;
}

async function change(context: OperationContext, idOrName: string, changes: Partial<Sensor>) {
  const { id } = await noted(context, idOrName);
  return recordOf(
    context,
    await context.ingest.transactions.run((transaction) => changeSensor(transaction, id, changes)),
  );
}

async function profileFor(
  session: Session,
  context: OperationContext,
  { accountId }: Sensor,
  id: string,
): Promise<string> {
  const profile = await existingProfile(session, context, id);
  const isOperators = accountId === null || (await accountById(session, accountId))?.operator;
  if (profile.accountId === accountId || (isOperators && (profile.accountId === null || profile.operator)))
    return profile.id;
  throw new Failure(
    `The profile ${profile.id} is ${profile.email ?? 'the operator'}'s; a sensor and its profile must be of one account.`,
  );
}

export const sensorHandlers = {
  'sensors list': (_input, { ingest }) => sensorRecords(ingest),

  async 'sensors add'(
    { name, email, hourly_listings: hourlyListings = HOURLY_LISTINGS, pending, audience, profile },
    context,
  ) {
    if (pending && !email) throw new Failure("Only a member's sensor waits for approval; give its e-mail address too.");
    const { token, hash } = newSensorToken();
    const fields = {
      id: newId('sen'),
      name: printable(name.trim()),
      hash,
      hourlyListings,
      status: pending ? 'pending' : 'approved',
    } as const;
    context.note(`${fields.name} (${fields.id})`);
    const sensor = await context.ingest.transactions.run(async (transaction) => {
      const accountId =
        email === undefined ? null : (await saveAccount(transaction.session, email, {}, transaction.now)).id;
      const added = await addSensor(transaction, { ...fields, accountId }, audience);
      if (!profile) return added;
      return changeSensor(transaction, added.id, {
        profileId: await profileFor(transaction.session, context, added, profile),
      });
    });
    return { ...(await recordOf(context, sensor)), token };
  },

  'sensors set': ({ id, hourly_listings }, context) => change(context, id, { hourlyListings: hourly_listings }),

  async 'sensors tie'({ id, profile }, context) {
    const { store } = context.ingest;
    const sensor = context.isOwn ? await findSensor(store, 'id', printable(id)) : await existingSensor(store, id);
    if (!sensor || !(await reachOf(store, context)).covers(sensor.accountId))
      throw new Missing(`You have no sensor ${id.startsWith('sn_') ? 'by that token' : excerpt(id)}.`);
    return change(context, sensor.id, {
      profileId: profile ? await profileFor(store, context, sensor, profile) : null,
    });
  },

  'sensors approve': async ({ id }, context) =>
    recordOf(context, await approveSensor(context.ingest, (await noted(context, id)).id, context.oversight)),

  async 'sensors rotate'({ id }, context) {
    const { token, hash } = newSensorToken();
    return { ...(await change(context, id, { hash })), token };
  },

  async 'sensors revoke'({ id }, context) {
    const sensor = await noted(context, id);
    return {
      id: sensor.id,
      name: sensor.name,
      status: 'revoked',
      ...(await revokeSensor(context.ingest, sensor, context.oversight)),
    };
  },
} satisfies Partial<Handlers>;
