import { normaliseEmail, saveAccount } from '../../access/accounts.js';
import { closeAccount } from '../../access/closing.js';
import { describeEnded, watchRoles } from '../../access/departures.js';
import { allGrantsOf, topGrants } from '../../access/grants.js';
import { readInvite } from '../../access/invites.js';
import { hashPassword } from '../../access/passwords.js';
import { resetSecondFactor } from '../../access/second-factor.js';
import { replacePassword } from '../../access/sign-ins.js';
import { joinTeam, removeMember, requireOtherOwner } from '../../access/teams.js';
import { Failure, Forbidden, Missing } from '../../core/failure.js';
import { excerpt, words } from '../../core/text.js';
import { accountsById, findAccount } from '../../store/accounts.js';
import { addAuditEntry } from '../../store/audit.js';
import { deleteMembers, findMember, membershipsOf, membersOfAccount } from '../../store/members.js';
import { secondFactorOf } from '../../store/second-factors.js';
import type { Session } from '../../store/store.js';
import type { Account } from '../../store/tables/access.js';
import { confirmPassword, confirmPerson } from './confirm-person.js';
import type { Handlers } from './handler.js';
import { prepareToClose } from './own-account.js';
import { callingPerson } from './owner.js';

// The operations with which a person manages their own sign-in and memberships.

/** Whether the person is the only member of the account at their address. If so, deleting their sign-in closes it. */
async function isSoleOwner(session: Session, { id }: Account): Promise<boolean> {
  const members = await membersOfAccount(session, id);
  return members.length === 1 && members[0]?.personId === id && members[0].role === 'owner';
}

/** The accounts that a person must leave before their sign-in is deleted. Fails if one would be left with no owner. */
async function teamsToLeave(session: Session, person: Account, closesOwn: boolean): Promise<Account[]> {
  const ids = (await membershipsOf(session, person.id)).map(({ id }) => id);
  const teams = await accountsById(
    session,
    ids.filter((id) => !closesOwn || id !== person.id),
  );
  for (const team of teams) await requireOtherOwner(session, team, person.id);
  return teams;
}

export const personHandlers = {
  async me(_input, context) {
    const { store } = context.ingest;
    const person = await callingPerson(store, context);
    const factor = await secondFactorOf(store, person.id);
    const [all, usable] = [await allGrantsOf(store, person), context.permit.grants];
    // A provider may require a second factor that the person lacks, which locks their role there. If the person also
    // has a direct role in one of that provider's customers, the customer must still be shown.
    const shown = new Map([...topGrants(all), ...topGrants(usable)].map((grant) => [grant.account.id, grant]));
    return {
      email: person.email,
      verified: person.verified === 1,
      has_account: !person.personOnly,
      has_second_factor: factor?.confirmed === 1,
      recovery_codes_left: words(factor?.recoveryHashes ?? '').length,
      accounts: [...shown.values()].map(({ account: { id, email, name }, role, team }) => ({
        id,
        email,
        name,
        role,
        through: team.email,
        locked: !usable.has(id),
      })),
    };
  },

  async 'password change'({ current, password }, context) {
    const { email } = await confirmPassword(context, current);
    const passwordHash = await hashPassword(password);
    return context.write(async (session, now) => {
      await replacePassword(session, email, passwordHash, now);
      context.note(email);
      return {};
    });
  },

  'invitation accept': ({ token }, context) =>
    context.write(async (session, now) => {
      const [found, person] = [await readInvite(session, token, now), await callingPerson(session, context)];
      const { id, email } = await joinTeam(session, found, person, now);
      context.noteFor(id);
      context.note(`${person.email} as ${found.role} of ${email}`);
      return { id, email };
    }),

  'account leave': ({ email }, context) =>
    context.write(async (session, now) => {
      const [account, person] = [
        await findAccount(session, normaliseEmail(email)),
        await callingPerson(session, context),
      ];
      if (!account || !(await findMember(session, account.id, person.id)))
        throw new Missing(`You don't belong to ${excerpt(email)}.`);
      const made = await removeMember(session, account, person, false, now);
      context.noteFor(account.id);
      context.note(`${person.email} from ${account.email}`, ...describeEnded(made));
      return {};
    }),

  'account open': (_input, context) =>
    context.write(async (session, now) => {
      const { id, email, personOnly } = await callingPerson(session, context);
      if (context.isPrivate) throw new Forbidden('This service is private; ask its operator for an account.');
      if (!personOnly) throw new Failure('There is an account at your address already.');
      await saveAccount(session, email, { personOnly: 0 }, now);
      context.noteFor(id);
      context.note(email);
      return { id };
    }),

  async 'sign-in delete'(input, context) {
    const { store } = context.ingest;
    const caller = await confirmPerson(context, input);
    const closesOwn = await isSoleOwner(store, caller);
    if (closesOwn && !context.permit.roleIn(caller.id))
      throw new Forbidden('Your account requires a second factor; set one up first.');
    await teamsToLeave(store, caller, closesOwn);
    if (closesOwn) await prepareToClose(context, caller);
    return context.write(async (session, now) => {
      const person = await callingPerson(session, context);
      const settle = await watchRoles(session, [person]);
      for (const team of await teamsToLeave(session, person, closesOwn)) {
        await deleteMembers(session, { accountId: team.id, personId: person.id });
        const subject = `${person.email} from ${team.email}`;
        await addAuditEntry(session, {
          at: now,
          accountId: team.id,
          actor: person.email,
          action: 'account leave',
          subject,
        });
      }
      const made = await settle({ keep: false, goneId: person.id }, now);
      if (closesOwn || person.personOnly) await closeAccount(session, person, now);
      else await forgetLogin(session, person, now);
      context.noteFor(null);
      context.note([person.email, ...describeEnded(made)].join(', '));
      return {};
    });
  },
} satisfies Partial<Handlers>;

/** Removes only the password and the second factor, because other people still use the account at this address. */
async function forgetLogin(session: Session, { id, email }: Account, now: number): Promise<void> {
  await saveAccount(session, email, { passwordHash: null }, now);
  await resetSecondFactor(session, id);
}
