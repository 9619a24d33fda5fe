import { Failure } from '../core/failure.js';
import { plural } from '../core/text.js';
import { deleteAccount, emptyAccount, workingOperators } from '../store/accounts.js';
import { allKeys, keysOf } from '../store/keys.js';
import { customersOf, deleteMembers, membershipsOf, membersOfAccount } from '../store/members.js';
import { allProfiles, deleteProfile, profilesOf } from '../store/profiles.js';
import { allSensors, sensorsOf, updateSensor } from '../store/sensors.js';
import { deleteInvitesWith, openInvites } from '../store/sign-ins.js';
import { unsettleSource } from '../store/sources.js';
import { bumpVersion } from '../store/state.js';
import type { Session } from '../store/store.js';
import type { Account } from '../store/tables/access.js';
import { deleteWatchesOf } from '../store/watches.js';
import { allWebhooks, deleteWebhooksOf } from '../store/webhooks.js';
import type { AccountChanges } from './accounts.js';
import { existingAccount, makeOwnOwner, OPERATOR_EMAIL, saveAccount } from './accounts.js';
import type { MadeItem } from './departures.js';
import { watchRoles } from './departures.js';
import { peopleAround } from './grants.js';
import { revokeKey } from './keys.js';
import { ownOwnersOf, unlinkFromProvider } from './providers.js';

// This file closes an account, or takes it away from a stranger who signed up with someone else's address.

/**
 * Ends an account's keys, profiles, sensors, webhooks, watches and memberships. The true owner of the address is taking
 * the account over, and a stranger may have made any of these.
 */
export async function endAllHeldBy(session: Session, account: Account, now: number): Promise<void> {
  const { id } = account;
  const settle = await watchRoles(session, [account, ...(await peopleAround(session, account))]);
  for (const key of await keysOf(session, id)) await revokeKey(session, key, now);
  for (const profile of await profilesOf(session, id)) await deleteProfile(session, profile.id, now);
  await beginRevokingSensors(session, id);
  await deleteWebhooksOf(session, id);
  await deleteWatchesOf(session, id);
  await deleteInvitesWith(session, { accountId: id });
  await deleteMembers(session, { accountId: id });
  await releaseCustomers(session, id, now);
  await saveAccount(session, account.email, { providerId: null, requiresFactor: 0, name: '' }, now);
  await makeOwnOwner(session, id, now);
  await settle({ keep: false, goneId: id }, now);
}

export async function releaseCustomers(session: Session, providerId: string, now: number): Promise<void> {
  for (const { email } of await customersOf(session, providerId))
    await unlinkFromProvider(session, await existingAccount(session, email), now);
}

/** Whether the account holds anything, such as a key, through which a stranger could reach it without the password. */
export async function holdsAnything(session: Session, { id, providerId }: Account): Promise<boolean> {
  for (const list of [allKeys, allProfiles, allSensors, allWebhooks])
    if ((await list(session, [id])).length > 0) return true;
  const others = (await membersOfAccount(session, id)).filter(({ personId }) => personId !== id);
  const isLinked = providerId !== null || (await customersOf(session, id)).length > 0;
  return isLinked || others.length > 0 || (await openInvites(session, 0, [id])).length > 0;
}

/** Stops an account's sensors at once. A background job withdraws their evidence afterwards. */
async function beginRevokingSensors(session: Session, accountId: string): Promise<void> {
  for (const sensor of await sensorsOf(session, accountId)) {
    if (sensor.status === 'revoked') continue;
    await updateSensor(session, sensor.id, { status: 'revoked' });
    await unsettleSource(session, sensor.sourceId, { standing: 'withdrawn' });
    await bumpVersion(session, 'accessVersion');
  }
}

/**
 * Fails if this account is the last operator. `OPERATOR_EMAIL` doesn't count as another operator, because nobody can
 * sign in with that address.
 */
export async function refuseLastOperator(session: Session, account: Account): Promise<void> {
  if (!account.operator) return;
  for (const other of (await workingOperators(session)).filter(({ id }) => id !== account.id))
    if ((await ownOwnersOf(session, other.id)).some(({ email }) => email !== OPERATOR_EMAIL)) return;
  throw new Failure(`${account.email} is the last operator; make another one first.`);
}

export async function refuseToClose(session: Session, account: Account): Promise<void> {
  await refuseLastOperator(session, account);
  const customers = await customersOf(session, account.id);
  if (customers.length > 0)
    throw new Failure(
      `${account.email} still has ${plural(customers.length, 'customer')}; remove its customers first.`,
    );
}

/**
 * Deletes an account. The person at the account's address keeps their sign-in if they belong to other accounts.
 * Returns the keys, webhooks and other items in other accounts that were made in a role that has now ended.
 */
export async function closeAccount(session: Session, account: Account, now: number): Promise<MadeItem[]> {
  await refuseToClose(session, account);
  const settle = await watchRoles(session, await peopleAround(session, account));
  await beginRevokingSensors(session, account.id);
  await emptyAccount(session, account.id, now);
  const stays = (await membershipsOf(session, account.id)).length > 0;
  if (stays) await saveAccount(session, account.email, NO_ACCOUNT, now);
  else await deleteAccount(session, account, now);
  return settle({ keep: false, goneId: stays ? undefined : account.id }, now);
}

/** The fields that are stored when an account is deleted but its person keeps a sign-in for other accounts. */
export const NO_ACCOUNT: AccountChanges = {
  ...{ personOnly: 1, name: '', plan: 'free', providerId: null, requiresFactor: 0 },
  ...{ operator: 0, audience: 'public', customerId: null, subscription: null },
};
