import type { Entrance, Principal, Role } from '../core/principal.js';
import { highestRole, isAtLeast, principalOf, VISITOR } from '../core/principal.js';
import { words } from '../core/text.js';
import { accountsById, workingOperators } from '../store/accounts.js';
import type { TeamAccount } from '../store/members.js';
import { customersOf, membershipsOf, membersOfAccounts } from '../store/members.js';
import { hasSecondFactor } from '../store/second-factors.js';
import type { Session } from '../store/store.js';
import type { Account } from '../store/tables/access.js';

// This file works out which role a person has in which account.

export interface Grant {
  account: TeamAccount;
  role: Role;
  /** The account in which the person is a member: either `account` itself or its provider. */
  team: TeamAccount;
}

/** A person's roles by account id. A provider comes before its customers. */
export type Grants = ReadonlyMap<string, Grant>;

export type Person = Pick<Account, 'id' | 'email' | 'suspended'>;

/** Every role of a person, whether or not the person has the second factor that an account may require. */
export function allGrantsOf(session: Session, person: Person): Promise<Grants> {
  return grantsWhere(session, person, ({ suspended }) => !suspended);
}

/** The roles that a person would have if no person or account were suspended. */
export function dormantGrantsOf(session: Session, person: Person): Promise<Grants> {
  return grantsWhere(session, { ...person, suspended: 0 }, () => true);
}

/** The roles that a person can use now. */
export async function usableGrantsOf(session: Session, person: Person): Promise<Grants> {
  const hasFactor = await hasSecondFactor(session, person.id);
  return grantsWhere(session, person, ({ suspended, requiresFactor }) => !suspended && (hasFactor || !requiresFactor));
}

async function grantsWhere(
  session: Session,
  person: Person,
  isOpen: (account: TeamAccount) => boolean,
): Promise<Grants> {
  const grants = new Map<string, Grant>();

  for (const { role, onlyIn, ...team } of person.suspended ? [] : await membershipsOf(session, person.id)) {
    if (!isOpen(team)) continue;
    const only = onlyIn === null ? undefined : new Set(words(onlyIn));
    for (const account of [team, ...(await customersOf(session, team.id))]) {
      // `--only` limits a person to some accounts. An owner of the provider's account could remove that limit, so a
      // limited owner is only a technician in the provider's account.
      const held = only && account === team && role === 'owner' ? 'technician' : role;
      if (isOpen(account) && (only?.has(account.id) ?? true) && !isAtLeast(grants.get(account.id)?.role, held))
        grants.set(account.id, { account, role: held, team });
    }
  }
  return grants;
}

/**
 * A person's role for something that an account owns. A null `ownerId` means the service itself, for which the person's
 * highest role in any operator's account counts.
 */
export function roleIn(grants: Grants, ownerId: string | null): Role | undefined {
  if (ownerId !== null) return grants.get(ownerId)?.role;
  return highestRole([...grants.values()].filter(({ account }) => account.operator).map(({ role }) => role));
}

/** The people of an account and of its provider, whatever their roles and limits. */
export async function peopleAround(
  session: Session,
  { id, providerId }: Pick<Account, 'id' | 'providerId'>,
): Promise<Account[]> {
  const members = await membersOfAccounts(session, providerId ? [id, providerId] : [id]);
  return accountsById(
    session,
    members.map(({ personId }) => personId),
  );
}

/** The people who can use a role, or a higher one, in an account. Null stands for the service itself. */
export async function peopleWithRole(session: Session, ownerId: string | null, least: Role): Promise<Account[]> {
  const people = new Map<string, Account>();
  for (const account of await (ownerId === null ? workingOperators(session) : accountsById(session, [ownerId])))
    for (const person of await peopleAround(session, account))
      if (isAtLeast(roleIn(await usableGrantsOf(session, person), ownerId), least)) people.set(person.id, person);
  return [...people.values()];
}

/** A person's roles, leaving out each customer whose provider is also among the person's accounts. */
export function topGrants(grants: Grants): Grant[] {
  return [...grants.values()].filter(({ account }) => !grants.has(account.providerId ?? ''));
}

/** The principal of a person who acts for one of their accounts, or for no account. */
export function principalFor(person: Person, account: TeamAccount | undefined, via: Entrance): Principal {
  return account
    ? principalOf(account, via, person)
    : { ...VISITOR, person: { id: person.id, email: person.email }, via };
}
