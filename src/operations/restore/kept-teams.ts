import { saveAccount } from '../../access/accounts.js';
import { hasOwnOwner } from '../../access/providers.js';
import { groupBy } from '../../core/collections.js';
import { isAtLeast } from '../../core/principal.js';
import { words } from '../../core/text.js';
import { findAccount } from '../../store/accounts.js';
import type { NamedMember } from '../../store/members.js';
import { deleteMembers, saveMember } from '../../store/members.js';
import { deleteSecondFactor } from '../../store/second-factors.js';
import type { Account, Member } from '../../store/tables/access.js';
import type { AccessRows, Keeping } from './kept-access.js';

// Makes sure that a restore doesn't bring back roles that people have lost, or undo changes to their second factors.

export async function keepTeams(keeping: Keeping, restored: AccessRows, later: AccessRows): Promise<void> {
  const { session, kept } = keeping;
  const changed = new Map(later.accounts.map((account) => [account.id, account]));
  const laterMembers = groupBy(later.members, ({ accountId }) => accountId);
  for (const member of restored.members) {
    const { accountId, personId, email } = member;
    const account = changed.get(accountId);
    if (!account) continue;
    const since = laterMembers.get(accountId)?.find((own) => own.personId === personId);
    const narrowest = since && lesserOf(member, since);
    if (narrowest?.role === member.role && narrowest.onlyIn === member.onlyIn) continue;
    await (narrowest ? saveMember(session, narrowest) : deleteMembers(session, { accountId, personId }));
    kept(`${email} ${narrowest ? 'keeps their lesser role in' : 'stays removed from'} ${account.email}`);
  }
  for (const account of restored.accounts)
    if (!account.personOnly && !account.providerId && !(await hasOwnOwner(session, account.id)))
      await bringOwners(keeping, account, laterMembers.get(account.id) ?? [], later);
}

function lesserOf(before: Member, since: Member): Member {
  const limits = [before.onlyIn, since.onlyIn].filter((limit) => limit !== null).map(words);
  return {
    ...before,
    role: isAtLeast(since.role, before.role) ? before.role : since.role,
    onlyIn: limits[0]?.filter((id) => limits.every((limit) => limit.includes(id))).join(' ') ?? null,
  };
}

/** An account must keep an owner. If all its owners in the backup have left, its current owners are carried over. */
async function bringOwners(
  { session, now, kept }: Keeping,
  account: Account,
  members: readonly NamedMember[],
  later: AccessRows,
): Promise<void> {
  const owners = members.filter(({ role, onlyIn }) => role === 'owner' && onlyIn === null);
  for (const owner of owners) {
    const { passwordHash, verified, unproven, suspended } =
      later.accounts.find(({ id }) => id === owner.personId) ?? {};
    const known = await findAccount(session, owner.email);
    const person =
      known ??
      (await saveAccount(session, owner.email, { personOnly: 1, passwordHash, verified, unproven, suspended }, now));
    const factor = later.secondFactors.find(({ personId }) => personId === owner.personId);
    if (factor && !known) await session.upsert('secondFactors', [{ ...factor, personId: person.id }]);
    await saveMember(session, { ...owner, personId: person.id });
    kept(`${owner.email} stays an owner of ${account.email}`);
  }
  if (owners.length === 0)
    kept(`${account.email} has no owner or provider now; "reefbell members add" gives it an owner`);
}

export async function keepSecondFactors(
  { session, kept }: Keeping,
  restored: AccessRows,
  later: AccessRows,
): Promise<void> {
  const changed = new Set(later.accounts.map(({ id }) => id));
  const [backedUp, latest] = [restored, later].map(
    ({ secondFactors }) => new Map(secondFactors.map((own) => [own.personId, own])),
  );
  for (const { id, email } of restored.accounts) {
    const [before, since] = [backedUp?.get(id), latest?.get(id)];
    // Using a code leaves no entry in the audit log, so the two copies are merged. A code stays used if it was used in
    // either the backup or the replaced store.
    const isSame = before && before.secret === since?.secret;
    if (isSame && !changed.has(id)) {
      const unused = words(before.recoveryHashes).filter((hash) => words(since.recoveryHashes).includes(hash));
      await session.upsert('secondFactors', [
        { ...before, lastStep: Math.max(before.lastStep, since.lastStep), recoveryHashes: unused.join(' ') },
      ]);
    } else if (changed.has(id) && (before || since)) {
      await (since ? session.upsert('secondFactors', [since]) : deleteSecondFactor(session, id));
      if (!isSame)
        kept(since ? `${email} keeps their new second factor` : `the old second factor of ${email} stays removed`);
    }
  }
}
