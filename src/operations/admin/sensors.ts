import { existingAccount } from '../../access/accounts.js';
import { newId, newSensorToken } from '../../access/secrets.js';
import type { OperationInput } from '../../contract/admin/index.js';
import { Failure, Forbidden } from '../../core/failure.js';
import { isAtLeast } from '../../core/principal.js';
import { printable } from '../../core/text.js';
import { accountById } from '../../store/accounts.js';
import { planUseOf } from '../../store/holdings.js';
import { allSensors } from '../../store/sensors.js';
import type { Session } from '../../store/store.js';
import type { Account } from '../../store/tables/access.js';
import type { Sensor } from '../../store/tables/sensors.js';
import {
  addSensor,
  approveSensor,
  changeSensor,
  existingSensor,
  HOURLY_LISTINGS,
  revokeSensor,
  sensorRecord,
} from '../sensors.js';
import { readableProfile } from './find-profile.js';
import type { Handlers, OperationContext } from './handler.js';
import { ownerFor } from './owner.js';

/** A provider and its customers share this limit, which rises by one for each customer. */
const MOST_OFFERED = 20;

async function recordOf({ ingest: { store, clock } }: OperationContext, sensor: Sensor) {
  const account = sensor.accountId ? await accountById(store, sensor.accountId) : undefined;
  return sensorRecord({ ...sensor, email: account?.email ?? null }, clock());
}

async function noted(context: OperationContext, idOrName: string): Promise<Sensor> {
  const sensor = await existingSensor(context.ingest.store, idOrName);
  context.note(`${sensor.name} (${sensor.id})`);
  if (sensor.accountId) context.noteFor(sensor.accountId);
  return sensor;
}

/**
 * Checks a request to add a sensor from someone who isn't an admin. Anyone can make such a request, so the sensor must
 * wait for approval, and may not choose its audience or its hourly limit.
 */
async function requireOffer(
  session: Session,
  account: Account,
  input: OperationInput<'sensors add'>,
  now: number,
): Promise<void> {
  if (input.pending === false || input.audience || input.hourly_listings !== undefined)
    throw new Forbidden('Only an operator may add a sensor that is approved or has settings.');
  const { pendingSensors, customers } = await planUseOf(session, account, now);
  if (pendingSensors >= MOST_OFFERED + customers)
    throw new Failure(`${pendingSensors} of your sensors wait for approval already.`);
}

/**
 * Returns the account that will own a new sensor, or undefined for the service itself. Only an admin may add a sensor
 * to the service itself, because one report from such a sensor is enough to list a name.
 */
async function holderFor(
  session: Session,
  context: OperationContext,
  email: string | undefined,
  now: number,
): Promise<Account | undefined> {
  const { isAdmin, grants } = context.permit;
  const owner = await ownerFor(session, context, email, now);
  if (owner || isAdmin) return owner;
  const operators = [...grants.values()].find(({ account, role }) => account.operator && isAtLeast(role, 'technician'));
  return existingAccount(session, operators?.account.email ?? '');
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
  const profile = await readableProfile(session, context.permit, id);
  const isOperators = accountId === null || (await accountById(session, accountId))?.operator;
  if (profile.accountId === accountId || (isOperators && (profile.accountId === null || profile.operator)))
    return profile.id;
  throw new Failure(
    `The profile ${profile.id} is ${profile.email ?? 'the operator'}'s; a sensor and its profile must be of one account.`,
  );
}

export const sensorHandlers = {
  async 'sensors list'(_input, { ingest: { store, clock }, permit }) {
    return (await allSensors(store, permit.listed)).map((sensor) => sensorRecord(sensor, clock()));
  },

  async 'sensors add'(input, context) {
    const { name, email, hourly_listings: hourlyListings = HOURLY_LISTINGS, pending, audience, profile } = input;
    const { isAdmin, made } = context.permit;
    if (isAdmin && pending && !email)
      throw new Failure("Only a member's sensor waits for approval; give its e-mail address too.");
    const { token, hash } = newSensorToken();
    const fields = {
      id: newId('sen'),
      name: printable(name.trim()),
      hash,
      hourlyListings,
      ...made,
      status: pending || !isAdmin ? 'pending' : 'approved',
    } as const;
    context.note(`${fields.name} (${fields.id})`);
    const sensor = await context.ingest.transactions.run(async (transaction) => {
      const holder = await holderFor(transaction.session, context, email, transaction.now);
      const accountId = holder?.id ?? null;
      if (holder && !isAdmin) await requireOffer(transaction.session, holder, input, transaction.now);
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
    const sensor = await existingSensor(store, id);
    return change(context, sensor.id, {
      profileId: profile ? await profileFor(store, context, sensor, profile) : null,
    });
  },

  'sensors approve': async ({ id }, context) =>
    recordOf(context, await approveSensor(context.ingest, (await noted(context, id)).id, context.oversight)),

  async 'sensors rotate'({ id }, context) {
    const { token, hash } = newSensorToken();
    return { ...(await change(context, id, { hash, ...context.permit.made })), token };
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
