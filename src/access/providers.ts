import { Failure } from '../core/failure.js';
import { accountsById } from '../store/accounts.js';
import { customersOf, membersOfAccount } from '../store/members.js';
import { sensorsOf } from '../store/sensors.js';
import { deleteSignIns } from '../store/sign-ins.js';
import { unsettleSource } from '../store/sources.js';
import type { Session } from '../store/store.js';
import type { Account } from '../store/tables/access.js';
import { isPaying, makeOwnOwner, saveAccount } from './accounts.js';
import { revokeOwnManageKeys } from './keys.js';

// This file links customers' accounts to a provider's account, and unlinks them.

export function refuseAsProvider(provider: Account): void {
  if (provider.providerId) throw new Failure(`${provider.email} is a customer itself, so it can't have customers.`);
  if (provider.personOnly)
    throw new Failure(`${provider.email} has no account of its own, so it can't have customers.`);
}

/** Makes an account a provider's customer. Returns the ids of the sources whose evidence must be judged again. */
export async function linkToProvider(
  session: Session,
  customer: Account,
  provider: Account,
  now: number,
): Promise<number[]> {
  refuseAsProvider(provider);
  if (customer.id === provider.id) throw new Failure("An account can't be its own provider.");
  if ((await customersOf(session, customer.id)).length > 0)
    throw new Failure(`${customer.email} has customers of its own, so it can't have a provider.`);
  if (isPaying(customer))
    throw new Failure(
      `${customer.email} pays for a plan of its own. Its subscription must end before it gets a provider.`,
    );
  await saveAccount(session, customer.email, { providerId: provider.id, personOnly: 0 }, now);
  // A provider controls all its customers' sensors, so those sensors can't confirm each other's reports.
  const sensors = (await sensorsOf(session, customer.id)).filter(({ status }) => status !== 'revoked');
  for (const { sourceId } of sensors) await unsettleSource(session, sourceId, { owner: provider.id });
  return sensors.map(({ sourceId }) => sourceId);
}

/**
 * Detaches a customer and puts it on the Free plan. If the account has no owner, the person at its address becomes one.
 * The customer's existing sensors still count as the provider's in scoring, because the provider may have their tokens.
 */
export async function unlinkFromProvider(session: Session, customer: Account, now: number): Promise<void> {
  await saveAccount(session, customer.email, { providerId: null }, now);
  if (await hasOwnOwner(session, customer.id)) return;
  await makeOwnOwner(session, customer.id, now);
  if (!customer.unproven) return;
  // The provider may have chosen the password for that address, so the address's true owner must set a new one.
  await saveAccount(session, customer.email, { passwordHash: null }, now);
  await deleteSignIns(session, 'accountId', customer.id);
  await revokeOwnManageKeys(session, customer.id, now);
}

/** Whether the account has an owner who is not limited by `--only`. Its provider's owners don't count here. */
export async function hasOwnOwner(session: Session, accountId: string): Promise<boolean> {
  return (await ownOwnersOf(session, accountId)).length > 0;
}

export async function ownOwnersOf(session: Session, accountId: string): Promise<Account[]> {
  const owners = (await membersOfAccount(session, accountId)).filter(
    ({ role, onlyIn }) => role === 'owner' && onlyIn === null,
  );
  return accountsById(
    session,
    owners.map(({ personId }) => personId),
  );
}
