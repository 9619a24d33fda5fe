import type { Owners } from './holdings.js';
import { containing } from './like.js';
import { deleteMembers } from './members.js';
import { deleteProfile, profilesOf } from './profiles.js';
import { noteRemovals } from './restrictions.js';
import { deleteSecondFactor } from './second-factors.js';
import { deleteInvitesWith } from './sign-ins.js';
import type { Session } from './store.js';
import type { Account } from './tables/access.js';
import { deleteWatchesOf } from './watches.js';
import { deleteWebhooksOf } from './webhooks.js';

export function findAccount({ query }: Session, email: string): Promise<Account | undefined> {
  return query.selectFrom('accounts').selectAll().where('email', '=', email).executeTakeFirst();
}

export function accountById({ query }: Session, id: string): Promise<Account | undefined> {
  return query.selectFrom('accounts').selectAll().where('id', '=', id).executeTakeFirst();
}

export function allAccounts({ query }: Session): Promise<Account[]> {
  return query.selectFrom('accounts').selectAll().orderBy('email').execute();
}

export function accountsById({ query, among }: Session, ids: readonly string[]): Promise<Account[]> {
  return query.selectFrom('accounts').selectAll().where('id', 'in', among(ids)).orderBy('email').execute();
}

export function newestAccounts({ query }: Session, text: string, limit: number): Promise<Account[]> {
  return query
    .selectFrom('accounts')
    .selectAll()
    .where(containing('email', text))
    .orderBy('createdAt', 'desc')
    .limit(limit)
    .execute();
}

export function accountOfCustomer({ query }: Session, customerId: string): Promise<Account | undefined> {
  return query.selectFrom('accounts').selectAll().where('customerId', '=', customerId).executeTakeFirst();
}

export function customerAccounts({ query }: Session): Promise<Account[]> {
  return query.selectFrom('accounts').selectAll().where('customerId', 'is not', null).execute();
}

export function workingOperators({ query }: Session): Promise<Account[]> {
  return query.selectFrom('accounts').selectAll().where('operator', '=', 1).where('suspended', '=', 0).execute();
}

export async function hasOperatorWithPassword({ query }: Session): Promise<boolean> {
  const people = query
    .selectFrom('accounts')
    .innerJoin('members', 'members.accountId', 'accounts.id')
    .innerJoin('accounts as person', 'person.id', 'personId')
    .select('person.id')
    .where('accounts.operator', '=', 1)
    .where('person.passwordHash', 'is not', null);
  return (await people.executeTakeFirst()) !== undefined;
}

/**
 * Deletes everything that an account holds, and all roles in it. The person with its e-mail address can still sign in.
 */
export async function emptyAccount(session: Session, id: string, now: number): Promise<void> {
  const { query } = session;
  for (const profile of await profilesOf(session, id)) await deleteProfile(session, profile.id, now);
  await deleteWebhooksOf(session, id);
  await deleteWatchesOf(session, id);
  await query.deleteFrom('alerts').where('owner', '=', id).execute();
  await query.updateTable('audit').set({ accountId: null }).where('accountId', '=', id).execute();
  const keys = query.deleteFrom('keys').where('accountId', '=', id).where('kind', '!=', 'manage');
  const sensors = query.deleteFrom('sensors').where('accountId', '=', id);
  const gone = [...(await keys.returning('id').execute()), ...(await sensors.returning('id').execute())];
  await noteRemovals(
    session,
    gone.map((row) => row.id),
  );
  await deleteInvitesWith(session, { accountId: id });
  await deleteMembers(session, { accountId: id });
}

/** Deletes both the account and the person that have one e-mail address. */
export async function deleteAccount(session: Session, { id, email, verified }: Account, now: number): Promise<void> {
  const { query } = session;
  await emptyAccount(session, id, now);
  for (const table of ['keys', 'signIns', 'mailings'] as const)
    await query.deleteFrom(table).where('accountId', '=', id).execute();
  await deleteMembers(session, { personId: id });
  await deleteSecondFactor(session, id);
  await query.deleteFrom('matchMailings').where('personId', '=', id).execute();
  // An address that was never verified may belong to someone else, whose invitation must go on working.
  if (verified) await deleteInvitesWith(session, { email });
  await query.deleteFrom('accounts').where('id', '=', id).execute();
  await noteRemovals(session, [id]);
}

/**
 * Returns the accounts in `owners` that are customers of a provider, and the customers of each provider in `owners`.
 */
export function customersAmong({ query, among }: Session, owners: Owners): Promise<Account[]> {
  const all = query.selectFrom('accounts').selectAll().where('providerId', 'is not', null).orderBy('email');
  const ids = owners && among(owners.filter((id) => id !== null));
  return (ids ? all.where((row) => row('id', 'in', ids).or('providerId', 'in', ids)) : all).execute();
}
