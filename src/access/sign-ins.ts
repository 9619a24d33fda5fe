import { Failure } from '../core/failure.js';
import { DAY, HOUR } from '../core/time.js';
import { accountById, findAccount } from '../store/accounts.js';
import { deleteInvites, deleteSignIns, signedInAccount } from '../store/sign-ins.js';
import type { Session, Store } from '../store/store.js';
import type { Account } from '../store/tables/access.js';
import { normaliseEmail, saveAccount } from './accounts.js';
import type { Grants } from './grants.js';
import { usableGrantsOf } from './grants.js';
import { hashPassword, isPassword } from './passwords.js';
import { requireCode } from './second-factor.js';
import { hashOf, newSecret } from './secrets.js';

export const SIGN_IN_LASTS: number = 30 * DAY;
export const RESET_LASTS: number = HOUR;

/**
 * The token goes into the browser's cookie. The store keeps the token's hash, so that signing out can end the sign-in
 * on every node.
 */
export interface SignedIn {
  account: Account;
  token: string;
}

export async function startSignIn(session: Session, account: Account, now: number): Promise<SignedIn> {
  if (account.suspended) throw new Failure('This account is suspended; ask the operator.');
  const token = newSecret('');
  await session.upsert('signIns', [{ hash: hashOf(token), accountId: account.id, expiresAt: now + SIGN_IN_LASTS }]);
  return { account, token };
}

export async function signUp(
  store: Store,
  { email, password, mustVerify }: { email: string; password: string; mustVerify: boolean },
  now: number,
): Promise<SignedIn> {
  const address = normaliseEmail(email);
  const passwordHash = await hashPassword(password);
  return store.write(async (session) => {
    if (await findAccount(session, address))
      throw new Failure(
        'This address has an account already; sign in, or reset its password, even if someone else made it.',
      );
    const account = await saveAccount(
      session,
      address,
      { passwordHash, verified: mustVerify ? 0 : 1, unproven: 1 },
      now,
    );
    return startSignIn(session, account, now);
  });
}

/** Returns undefined if the address or the password is wrong. */
export async function signIn(
  store: Store,
  { email, password, code }: { email: string; password: string; code?: string },
  now: number,
): Promise<SignedIn | undefined> {
  const account = await findAccount(store, normaliseEmail(email));
  if (!(await isPassword(password, account?.passwordHash)) || !account) return undefined;
  await requireCode(store, account.id, code, now);
  return store.write(async (session) => {
    // The password may have been changed while it was being checked.
    const current = await findAccount(session, account.email);
    return current?.passwordHash === account.passwordHash ? startSignIn(session, current, now) : undefined;
  });
}

export function signOut(store: Store, token: string): Promise<void> {
  return store.write((session) => deleteSignIns(session, 'hash', hashOf(token)));
}

/** Who is signed in, and the account that they are working in. */
export interface Caller {
  person: Account;
  grants: Grants;
  /** Undefined if the person has no role that they can use. */
  account: Account | undefined;
}

/** `wantedId` is the account that the browser has chosen. Without a role there, the person gets their first account. */
export async function callerWith(
  session: Session,
  token: string,
  wantedId: string,
  now: number,
): Promise<Caller | undefined> {
  const person = await signedInAccount(session, hashOf(token), now);
  if (!person) return undefined;
  const grants = await usableGrantsOf(session, person);
  const id = [wantedId, person.id, ...grants.keys()].find((own) => grants.has(own));
  return { person, grants, account: id === person.id ? person : id ? await accountById(session, id) : undefined };
}

/** Signs a browser in again after an operation has ended all the person's sign-ins. */
export function signInAgain(store: Store, person: Account, now: number): Promise<SignedIn> {
  return store.write((session) => startSignIn(session, person, now));
}

/**
 * Sets a new password, signs every browser out, and ends the address's password reset links. Two kinds of link stay
 * valid, because the address's true owner may hold them: an operator's invitation, and any link to an unverified
 * address.
 */
export async function replacePassword(
  session: Session,
  email: string,
  passwordHash: string,
  now: number,
): Promise<Account> {
  const account = await saveAccount(session, email, { passwordHash }, now);
  await deleteSignIns(session, 'accountId', account.id);
  if (account.verified) await deleteInvites(session, account.email, now + RESET_LASTS);
  return account;
}
