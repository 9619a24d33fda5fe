import { Failure } from '../core/failure.js';
import { DAY, NEVER } from '../core/time.js';
import { findAccount } from '../store/accounts.js';
import { deleteInvites, findInvite } from '../store/sign-ins.js';
import type { Session, Store } from '../store/store.js';
import type { Invite } from '../store/tables/access.js';
import { normaliseEmail, OPERATOR_EMAIL, saveAccount } from './accounts.js';
import { keysOf, revokeKey } from './keys.js';
import { hashPassword } from './passwords.js';
import { hashOf, newSecret } from './secrets.js';
import { RESET_LASTS, replacePassword, type SignedIn } from './sign-ins.js';

const INVITE_LASTS: number = 7 * DAY;

/** The token is in the fragment, which no server or proxy sees or logs. */
export function inviteLink(url: string, token: string): string {
  return `${url}/invite#${token}`;
}

/** A one-time token that sets an account's password. With no address, whoever opens it gives one. */
export async function invite(
  session: Session,
  { email, operator }: { email: string | null; operator: boolean },
  now: number,
  lasts: number = INVITE_LASTS,
): Promise<string> {
  const token = newSecret('');
  await session.upsert('invites', [
    {
      hash: hashOf(token),
      email: email === null ? null : normaliseEmail(email),
      operator: operator ? 1 : 0,
      expiresAt: now + lasts,
    },
  ]);
  return token;
}

/** Nothing when there is no such account. */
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

/** Someone else may have signed up with the address first. So only now does it become an operator's, less its keys. */
async function makeOperator(session: Session, email: string, now: number): Promise<void> {
  const before = await findAccount(session, email);
  const doubtful = before?.passwordHash && !before.operator ? await keysOf(session, before.id) : [];
  for (const { id } of doubtful) await revokeKey(session, id, now);
  await saveAccount(session, email, { operator: 1, plan: 'enterprise' }, now);
}

export async function acceptInvite(
  store: Store,
  { token, email, password }: { token: string; email?: string; password: string },
  now: number,
): Promise<SignedIn> {
  await readInvite(store, token, now);
  const passwordHash = await hashPassword(password);
  return store.write(async (session) => {
    const found = await readInvite(session, token, now);
    const address = found.email ?? normaliseEmail(email ?? '');
    await deleteInvites(session, address, NEVER, found.hash);
    if (found.operator) await makeOperator(session, address, now);
    // The link came by mail, or from the operator.
    await saveAccount(session, address, { verified: 1 }, now);
    return replacePassword(session, address, passwordHash, now);
  });
}
