import type { Owners } from './holdings.js';
import { heldBy } from './holdings.js';
import { bumpVersion } from './state.js';
import type { Session } from './store.js';
import type { Account, Member } from './tables/access.js';

const TEAM_FIELDS = [
  'id',
  'email',
  'name',
  'operator',
  'audience',
  'suspended',
  'providerId',
  'requiresFactor',
] as const;

/** The fields of an account that decide what a role in the account permits. */
export type TeamAccount = Pick<Account, (typeof TEAM_FIELDS)[number]>;

export type NamedMember = Member & { email: string };

/** The accounts that a person belongs to, the oldest membership first. */
export function membershipsOf(
  { query }: Session,
  personId: string,
): Promise<(TeamAccount & Pick<Member, 'role' | 'onlyIn'>)[]> {
  return query
    .selectFrom('members')
    .innerJoin('accounts', 'accounts.id', 'accountId')
    .select([...TEAM_FIELDS, 'role', 'onlyIn'])
    .where('personId', '=', personId)
    .orderBy('members.createdAt')
    .orderBy('email')
    .execute();
}

export function customersOf({ query }: Session, providerId: string): Promise<TeamAccount[]> {
  return query
    .selectFrom('accounts')
    .select(TEAM_FIELDS)
    .where('providerId', '=', providerId)
    .orderBy('email')
    .execute();
}

/** The people of some accounts. The e-mail address is the person's. */
export function membersOfAccounts(session: Session, owners: Owners): Promise<NamedMember[]> {
  return session.query
    .selectFrom('members')
    .innerJoin('accounts', 'accounts.id', 'personId')
    .selectAll('members')
    .select('email')
    .where(heldBy(session, owners))
    .orderBy('email')
    .execute();
}

export function membersOfAccount(session: Session, accountId: string): Promise<NamedMember[]> {
  return membersOfAccounts(session, [accountId]);
}

export function findMember({ query }: Session, accountId: string, personId: string): Promise<Member | undefined> {
  return query
    .selectFrom('members')
    .selectAll()
    .where((row) => row.and({ accountId, personId }))
    .executeTakeFirst();
}

export async function saveMember(
  session: Session,
  { accountId, personId, role, onlyIn, createdAt }: Member,
): Promise<void> {
  await session.upsert('members', [{ accountId, personId, role, onlyIn, createdAt }]);
  await bumpVersion(session, 'accessVersion');
}

export async function deleteMembers(
  session: Session,
  which: Partial<Pick<Member, 'accountId' | 'personId'>>,
): Promise<void> {
  await session.query
    .deleteFrom('members')
    .where((row) => row.and(which))
    .execute();
  await bumpVersion(session, 'accessVersion');
}
