import { distinct } from '../core/collections.js';
import { Failure } from '../core/failure.js';
import type { Role } from '../core/principal.js';
import { excerpt } from '../core/text.js';
import { accountById, findAccount } from '../store/accounts.js';
import {
  customersOf,
  deleteMembers,
  findMember,
  membershipsOf,
  membersOfAccount,
  saveMember,
} from '../store/members.js';
import { deleteInvitesWith, deleteSignIns } from '../store/sign-ins.js';
import type { Session, Store } from '../store/store.js';
import type { Account, Invite, Member } from '../store/tables/access.js';
import { normaliseEmail, OPERATOR_EMAIL, saveAccount } from './accounts.js';
import type { MadeItem } from './departures.js';
import { watchRoles } from './departures.js';
import { readInvite } from './invites.js';
import { hashPassword } from './passwords.js';
import { ownOwnersOf } from './providers.js';
import type { SignedIn } from './sign-ins.js';
import { startSignIn } from './sign-ins.js';

// This file adds people to an account and removes them.

const MOST_PEOPLE = 500;

export type Membership = Pick<Member, 'role' | 'onlyIn'>;

/** Converts the accounts in `--only` from e-mail addresses to their stored form. An empty list means no limit. */
export async function limitTo(session: Session, account: Account, emails: readonly string[]): Promise<string | null> {
  const known = new Map([account, ...(await customersOf(session, account.id))].map(({ email, id }) => [email, id]));
  const ids = emails.map((email) => {
    const id = known.get(normaliseEmail(email));
    if (id) return id;
    throw new Failure(`${excerpt(email)} is not a customer of ${account.email}.`);
  });
  return distinct(ids).join(' ') || null;
}

/**
 * Fails if removing this person would leave the account with no owner. A customer's account always passes, because its
 * provider has owners. A suspended owner doesn't count, nor does `OPERATOR_EMAIL`, with which nobody can sign in.
 */
export async function requireOtherOwner(session: Session, account: Account, personId: string): Promise<void> {
  const owners = await ownOwnersOf(session, account.id);
  if (account.providerId || !owners.some(({ id }) => id === personId)) return;
  if (!owners.some(({ id, suspended, email }) => id !== personId && !suspended && email !== OPERATOR_EMAIL))
    throw new Failure(`${account.email} must always have an owner. Make another person an owner first.`);
}

export async function addMember(
  session: Session,
  account: Account,
  person: Account,
  membership: Membership,
  now: number,
): Promise<void> {
  if (await findMember(session, account.id, person.id))
    throw new Failure(`${person.email} belongs to ${account.email} already; change their role instead.`);
  if ((await membersOfAccount(session, account.id)).length >= MOST_PEOPLE)
    throw new Failure(`An account may have ${MOST_PEOPLE} people; remove one first.`);
  await saveMember(session, { accountId: account.id, personId: person.id, ...membership, createdAt: now });
}

/**
 * Takes a person out of an account. Unless `keep` is set, the person's manage keys end, whichever account they were
 * for.
 */
export async function removeMember(
  session: Session,
  account: Account,
  person: Account,
  keep: boolean,
  now: number,
): Promise<MadeItem[]> {
  const settle = await watchRoles(session, [person]);
  await requireOtherOwner(session, account, person.id);
  await deleteMembers(session, { accountId: account.id, personId: person.id });
  await deleteSignIns(session, 'accountId', person.id);
  await deleteInvitesWith(session, { accountId: account.id, email: person.email });
  return settle({ keep, removedId: person.id }, now);
}

/** Whether a team's invitation may choose the password for an address, because no person has the address yet. */
async function isNewPerson(session: Session, { email, accountId }: Invite): Promise<boolean> {
  const known = await findAccount(session, email ?? '');
  if (!known) return true;
  // A provider made this account for its customer, and nobody has ever signed in with the account's address.
  const isUnusedCustomer = known.unproven === 1 && known.passwordHash === null && known.providerId !== null;
  if (!isUnusedCustomer || ![known.id, known.providerId].includes(accountId)) return false;
  return (await membershipsOf(session, known.id)).length === 0;
}

/** Uses up a team's invitation, and returns the account that the person has joined. */
export async function joinTeam(session: Session, found: Invite, person: Account, now: number): Promise<Account> {
  const account = await accountById(session, found.accountId ?? '');
  if (!account || !found.role) throw new Failure('This link sets a password, and is not an invitation to an account.');
  if (found.email !== person.email)
    throw new Failure(`This invitation is for ${found.email}. Sign in with that address to accept it.`);
  await deleteInvitesWith(session, { accountId: account.id, email: person.email });
  await addMember(session, account, person, { role: found.role, onlyIn: found.onlyIn }, now);
  return account;
}

/** Accepts a team's invitation for an address that is new to the service. */
export async function joinAsNewPerson(
  store: Store,
  { token, password, mustVerify }: { token: string; password: string; mustVerify: boolean },
  now: number,
): Promise<SignedIn & { joined: Account }> {
  const passwordHash = await hashPassword(password);
  return store.write(async (session) => {
    const found = await readInvite(session, token, now);
    const email = found.email ?? '';
    if (!(await isNewPerson(session, found)))
      throw new Failure(
        `${email} is known to this service already. Sign in with that address to accept the invitation.`,
      );
    // The inviter has seen the link too, so using the link proves nothing about the address.
    const login = { passwordHash, verified: mustVerify ? 0 : 1, unproven: 1 } as const;
    const personOnly = (await findAccount(session, email)) ? undefined : 1;
    const person = await saveAccount(session, email, { ...login, personOnly }, now);
    return { joined: await joinTeam(session, found, person, now), ...(await startSignIn(session, person, now)) };
  });
}

/** Describes an invitation, for the page that its link opens. */
export async function describeInvite(
  session: Session,
  token: string,
  now: number,
): Promise<{
  email: string | null;
  operator: boolean;
  team: { account: string; role: Role; is_new_person: boolean } | null;
}> {
  const found = await readInvite(session, token, now);
  const account = await accountById(session, found.accountId ?? '');
  const { email, role } = found;
  const team =
    account && role ? { account: account.email, role, is_new_person: await isNewPerson(session, found) } : null;
  return { email, operator: found.operator === 1, team };
}
