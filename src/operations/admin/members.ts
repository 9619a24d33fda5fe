import { existingAccount, normaliseEmail, saveAccount } from '../../access/accounts.js';
import { describeEnded, watchRoles } from '../../access/departures.js';
import { invite, linkFor } from '../../access/invites.js';
import { addMember, limitTo, removeMember, requireOtherOwner } from '../../access/teams.js';
import type { OperationOutput } from '../../contract/admin/index.js';
import { distinct } from '../../core/collections.js';
import { Failure, Missing } from '../../core/failure.js';
import { audienceOf } from '../../core/principal.js';
import { excerpt, words } from '../../core/text.js';
import { isoTime } from '../../core/time.js';
import { accountsById, findAccount } from '../../store/accounts.js';
import { findMember, membersOfAccount, membersOfAccounts, saveMember } from '../../store/members.js';
import { peopleWithSecondFactor } from '../../store/second-factors.js';
import { deleteInvitesWith, openInvites } from '../../store/sign-ins.js';
import type { Session } from '../../store/store.js';
import type { Account, Member } from '../../store/tables/access.js';
import type { Handlers } from './handler.js';
import { targetAccount } from './owner.js';

const MOST_OPEN_INVITATIONS = 100;

async function memberRecords(session: Session, members: readonly Member[]): Promise<OperationOutput<'members list'>> {
  const ids = members.flatMap(({ accountId, personId, onlyIn }) => [accountId, personId, ...words(onlyIn ?? '')]);
  const known = new Map((await accountsById(session, distinct(ids))).map((account) => [account.id, account]));
  const withFactor = new Set(
    await peopleWithSecondFactor(
      session,
      members.map(({ personId }) => personId),
    ),
  );
  return members.map(({ accountId, personId, role, onlyIn, createdAt }) => ({
    email: known.get(accountId)?.email ?? '',
    person: known.get(personId)?.email ?? '',
    role,
    only: onlyIn === null ? null : words(onlyIn).flatMap((id) => known.get(id)?.email ?? []),
    has_second_factor: withFactor.has(personId),
    has_password: Boolean(known.get(personId)?.passwordHash),
    joined_at: isoTime(createdAt),
  }));
}

async function existingMember(session: Session, account: Account, address: string): Promise<[Member, Account]> {
  const person = await findAccount(session, normaliseEmail(address));
  const member = person && (await findMember(session, account.id, person.id));
  if (person && member) return [member, person];
  throw new Missing(`${excerpt(address)} doesn't belong to ${account.email}.`);
}

async function recordOf(session: Session, account: Account, address: string): Promise<OperationOutput<'members add'>> {
  const [member] = await existingMember(session, account, address);
  return (await memberRecords(session, [member]))[0] as OperationOutput<'members add'>;
}

function describeRole(
  account: Account,
  { person, role, only }: Pick<OperationOutput<'members add'>, 'person' | 'role' | 'only'>,
): string {
  return `${person} as ${role} of ${account.email}${only?.length ? `, only for ${only.join(', ')}` : ''}`;
}

export const memberHandlers = {
  'members list': async (_input, { ingest: { store }, permit }) =>
    memberRecords(store, await membersOfAccounts(store, permit.listed)),

  'members add': ({ email, person: address, role, only = [] }, context) =>
    context.write(async (session, now) => {
      const account = await existingAccount(session, email);
      if (account.personOnly) throw new Failure(`${account.email} has no account of its own for others to join.`);
      const person =
        (await findAccount(session, normaliseEmail(address))) ??
        (await saveAccount(session, address, { personOnly: 1 }, now));
      // A stranger may have signed up with this address. A service without mail treats addresses as verified without
      // proof, so such a service refuses the person only if the account can read the internal list.
      if (person.unproven && person.passwordHash && (!person.verified || audienceOf(account) === 'internal'))
        throw new Failure(
          `Someone has set a password for ${person.email} without proving the address. Give the right person a link from "reefbell members invite" instead.`,
        );
      await addMember(session, account, person, { role, onlyIn: await limitTo(session, account, only) }, now);
      const added = await recordOf(session, account, address);
      context.noteFor(account.id);
      context.note(describeRole(account, added));
      return added;
    }),

  'members invite': ({ person: address, role, only = [] }, context) =>
    context.write(async (session, now) => {
      const [account, person] = [await targetAccount(session, context), normaliseEmail(address)];
      if ((await membersOfAccount(session, account.id)).some(({ email }) => email === person))
        throw new Failure(`${person} belongs to ${account.email} already; change their role instead.`);
      // A new invitation replaces any earlier one, so that an old link can't give a role that the owner no longer
      // intends.
      await deleteInvitesWith(session, { accountId: account.id, email: person });
      if ((await openInvites(session, now, [account.id])).length >= MOST_OPEN_INVITATIONS)
        throw new Failure(`An account may have ${MOST_OPEN_INVITATIONS} open invitations; withdraw one first.`);
      const team = { accountId: account.id, role, onlyIn: await limitTo(session, account, only) };
      const token = await invite(session, { email: person, operator: false, team, ...context.permit.made }, now);
      context.note(describeRole(account, { person, role, only }));
      return { email: account.email, person, role, link: await linkFor(session, context.url, token) };
    }),

  'members set': ({ person: address, role, only, keep = false }, context) =>
    context.write(async (session, now) => {
      const account = await targetAccount(session, context);
      const [member, person] = await existingMember(session, account, address);
      const settle = await watchRoles(session, [person]);
      const onlyIn = only ? await limitTo(session, account, only) : member.onlyIn;
      if ((role ?? member.role) !== 'owner' || onlyIn !== null) await requireOtherOwner(session, account, person.id);
      await saveMember(session, { ...member, role: role ?? member.role, onlyIn });
      const [changed, made] = [await recordOf(session, account, address), await settle({ keep }, now)];
      context.note(describeRole(account, changed), ...describeEnded(made));
      return { ...changed, made };
    }),

  'members remove': ({ person: address, keep = false }, context) =>
    context.write(async (session, now) => {
      const account = await targetAccount(session, context);
      const [, person] = await existingMember(session, account, address);
      const made = await removeMember(session, account, person, keep, now);
      context.note(`${person.email} from ${account.email}`, ...describeEnded(made));
      return { email: account.email, person: person.email, made };
    }),
} satisfies Partial<Handlers>;
