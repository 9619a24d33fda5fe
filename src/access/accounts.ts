import { Failure } from '../core/failure.js';
import { type Limits, PLAN_LIMITS } from '../core/plans.js';
import { excerpt } from '../core/text.js';
import { isoTime } from '../core/time.js';
import { deleteAccount, findAccount, newestAccounts } from '../store/accounts.js';
import { deleteSignIns } from '../store/sign-ins.js';
import { bumpAccessVersion } from '../store/state.js';
import type { Session, Store } from '../store/store.js';
import type { Account } from '../store/tables.js';
import { newId } from './secrets.js';

export type { Account };

/** Holds the first keys. It has no password, and is sent no mail. */
export const OPERATOR_EMAIL = 'operator@localhost';
const ACCOUNTS_SHOWN = 200;

export type AccountChanges = Partial<Omit<Account, 'id' | 'email' | 'createdAt'>>;

export function normaliseEmail(text: string): string {
  const email = text.trim().normalize('NFC').toLowerCase();
  if (email.length <= 254 && /^[^\s@\p{C}<>",;]+@[\p{L}\p{N}._-]+$/u.test(email)) return email;
  throw new Failure(`"${excerpt(text)}" is not an e-mail address; write it as name@example.org.`);
}

/** The plan's limits, with any that were set for this account in their place. */
export function limitsOf(account: Account): Limits {
  const plan = PLAN_LIMITS[account.plan];
  return {
    perMinute: account.perMinute ?? plan.perMinute,
    perDay: account.perDay ?? plan.perDay,
    streams: plan.streams === 0 ? 0 : (account.streams ?? plan.streams),
  };
}

/** Changes an account, and makes it on Free first if it is new. A new plan drops the limits set for the old one. */
export async function saveAccount(
  session: Session,
  email: string,
  changes: AccountChanges,
  now: number,
): Promise<Account> {
  const planLimits = { perMinute: null, perDay: null, streams: null };
  const before: Account = (await findAccount(session, normaliseEmail(email))) ?? {
    id: newId('acc'),
    email: normaliseEmail(email),
    plan: 'free',
    ...planLimits,
    suspended: 0,
    operator: 0,
    passwordHash: null,
    customerId: null,
    subscription: null,
    createdAt: now,
  };
  const given = Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined));
  const account: Account = {
    ...before,
    ...((changes.plan ?? before.plan) === before.plan ? {} : planLimits),
    ...given,
  };
  await session.upsert('accounts', [account]);
  if (account.suspended) await deleteSignIns(session, 'accountId', account.id);
  await bumpAccessVersion(session);
  return account;
}

export async function existingAccount(session: Session, email: string): Promise<Account> {
  const account = await findAccount(session, normaliseEmail(email));
  if (account) return account;
  throw new Failure(`There is no account ${excerpt(email)}; "reefbell keys create --email" makes one.`);
}

export function accountsLike(session: Session, text: string): Promise<Account[]> {
  return newestAccounts(session, text.trim().toLowerCase(), ACCOUNTS_SHOWN);
}

/** Revoke its sensors first, which takes back their evidence. */
export function closeAccount(store: Store, account: Account): Promise<void> {
  return store.write(async (session) => {
    await deleteAccount(session, account);
    await bumpAccessVersion(session);
  });
}

export function accountRecord(account: Account) {
  const { perMinute, perDay, streams } = limitsOf(account);
  const { email, plan, suspended, operator, subscription, createdAt } = account;
  const limits = { per_minute: perMinute, per_day: perDay, streams };
  return {
    email,
    plan,
    ...limits,
    suspended: suspended === 1,
    operator: operator === 1,
    subscription,
    created_at: isoTime(createdAt),
  };
}

export function describeChanges(
  email: string,
  { plan, perMinute, perDay, streams, suspended }: AccountChanges,
): string {
  const changes = [
    plan && `plan ${plan}`,
    perMinute && `${perMinute} a minute`,
    perDay && `${perDay} a day`,
    streams && `${streams} streams`,
    suspended !== undefined && (suspended ? 'suspended' : 'resumed'),
  ];
  return `${email}: ${changes.filter(Boolean).join(', ')}`;
}
