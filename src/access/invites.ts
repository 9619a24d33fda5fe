import { Failure } from '../core/failure.js';
import type { Made } from '../core/principal.js';
import { DAY, NEVER } from '../core/time.js';
import { findAccount } from '../store/accounts.js';
import { deleteInvites, findInvite } from '../store/sign-ins.js';
import { readState } from '../store/state.js';
import type { Session, Store } from '../store/store.js';
import type { Account, Invite, Member } from '../store/tables/access.js';
import { normaliseEmail, OPERATOR_EMAIL, refuseUnlessOwnOwner, saveAccount } from './accounts.js';
import { endAllHeldBy, holdsAnything } from './closing.js';
import { revokeOwnManageKeys } from './keys.js';
import { hashPassword } from './passwords.js';
import { requireCode } from './second-factor.js';
import { hashOf, newSecret } from './secrets.js';
import { RESET_LASTS, replacePassword, type SignedIn, startSignIn } from './sign-ins.js';

const INVITE_LASTS: number = 7 * DAY;

interface NewInvite extends Partial<Made> {
  email: string | null;
  operator: boolean;
  newOwner?: boolean;
  /** The role that the link gives. A link that gives a role never sets an existing person's password. */
  team?: Pick<Member, 'accountId' | 'role' | 'onlyIn'>;
}

/** The token is in the URL's fragment, which browsers don't send, so no server or proxy can log it. */
export function inviteLink(url: string, token: string): string {
  return `${url}/invite#${token}`;
}

/** A command that was given no `url` makes its link from the address of the last server that started. */
export async function linkFor(session: Session, url: string | undefined, token: string): Promise<string> {
  return inviteLink(url ?? ((await readState(session)).servedAt || 'http://127.0.0.1:8480'), token);
}

/**
 * Returns a one-time token that sets a password or gives a role. If `email` is null, whoever opens the link enters an
 * address.
 */
export async function invite(
  session: Session,
  { email, operator, newOwner = false, team, makerId = null, makerRole = null }: NewInvite,
  now: number,
  lasts: number = INVITE_LASTS,
): Promise<string> {
  const token = newSecret('');
  await session.upsert('invites', [
    {
      hash: hashOf(token),
      email: email === null ? null : normaliseEmail(email),
      operator: operator ? 1 : 0,
      newOwner: newOwner ? 1 : 0,
      ...(team ?? { accountId: null, role: null, onlyIn: null }),
      makerId,
      makerRole,
      expiresAt: now + lasts,
    },
  ]);
  return token;
}

/** Returns the token of a password reset link, or undefined if the address has no account that may be reset. */
export async function inviteToReset(store: Store, email: string, now: number): Promise<string | undefined> {
  const account = await findAccount(store, email);
  if (!account || account.suspended || email === OPERATOR_EMAIL) return undefined;
  return store.write((session) => invite(session, { email, operator: false }, now, RESET_LASTS));
}

export async function readInvite(session: Session, token: string, now: number): Promise<Invite> {
  const found = await findInvite(session, hashOf(token), now);
  if (found) return found;
  throw new Failure('This link has been used or has expired; ask for a new one.');
}

export async function acceptInvite(
  store: Store,
  { token, email, password, code }: { token: string; email?: string; password: string; code?: string },
  now: number,
): Promise<SignedIn> {
  const addressIn = (found: Invite): string => found.email ?? normaliseEmail(email ?? '');
  const opened = await readInvite(store, token, now);
  if (opened.accountId) throw new Failure("An invitation to an account can't set this password.");
  const passwordHash = await hashPassword(password);
  const holder = await findAccount(store, addressIn(opened));
  if (holder) await requireCode(store, holder.id, code, now);
  return store.write(async (session) => {
    const found = await readInvite(session, token, now);
    const address = addressIn(found);
    await deleteInvites(session, address, NEVER, found.hash);
    const before = await findAccount(session, address);
    const isNewOwner = Boolean(found.newOwner || found.operator);
    if (before) await revokeOwnManageKeys(session, before.id, now);
    if (before && isNewOwner) await handOver(session, before, now);
    // An ordinary link proves who owns the address. A stranger may still have made the account's earlier credentials.
    const unproven = before?.unproven && !isNewOwner && (await holdsAnything(session, before)) ? 1 : 0;
    const role = found.operator ? ({ operator: 1, plan: 'enterprise' } as const) : {};
    await saveAccount(session, address, { ...role, verified: 1, unproven }, now);
    return startSignIn(session, await replacePassword(session, address, passwordHash, now), now);
  });
}

/** Gives an address's account to the true owner of the address. */
async function handOver(session: Session, account: Account, now: number): Promise<void> {
  if (account.unproven) await endAllHeldBy(session, account, now);
  else await refuseUnlessOwnOwner(session, account);
  await saveAccount(session, account.email, { personOnly: 0 }, now);
}
