import { Failure, Missing } from '../core/failure.js';
import { type Limits, PLAN_LIMITS, UNLIMITED } from '../core/plans.js';
import { audienceOf } from '../core/principal.js';
import { excerpt } from '../core/text.js';
import { isoTime } from '../core/time.js';
import { findAccount } from '../store/accounts.js';
import { profilesOf, takePlace, updateProfile } from '../store/profiles.js';
import { deleteSignIns } from '../store/sign-ins.js';
import { bumpVersion, readState, renewEditions } from '../store/state.js';
import type { Session } from '../store/store.js';
import type { Account } from '../store/tables/access.js';
import { newId } from './secrets.js';

export type { Account };

/** Holds the first keys. It has no password, and is sent no mail. */
export const OPERATOR_EMAIL = 'operator@localhost';

export type AccountChanges = Partial<Omit<Account, 'id' | 'email' | 'createdAt'>>;

export function normaliseEmail(text: string): string {
  const email = text.trim().normalize('NFC').toLowerCase();
  if (email.length <= 254 && /^[^\s@\p{C}<>",;]+@[\p{L}\p{N}._-]+$/u.test(email)) return email;
  throw new Failure(`"${excerpt(text)}" is not an e-mail address; write it as name@example.org.`);
}

export function isPaid({ plan, operator }: Account): boolean {
  return plan !== 'free' || operator === 1;
}

/** The plan's limits, with any that were set for this account in their place. */
export function limitsOf(account: Account): Limits {
  const plan = PLAN_LIMITS[account.plan];
  return {
    perMinute: account.perMinute ?? plan.perMinute,
    perDay: account.perDay ?? plan.perDay,
    streams: isPaid(account) ? (account.streams ?? (plan.streams || PLAN_LIMITS.pro.streams)) : 0,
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
  const stored = await findAccount(session, normaliseEmail(email));
  const { head, lastDateAdded } = await readState(session);
  const before: Account = stored ?? {
    id: newId('acc'),
    email: normaliseEmail(email),
    plan: 'free',
    ...planLimits,
    suspended: 0,
    operator: 0,
    audience: 'public',
    cursorsFrom: 0,
    joinedSeq: head,
    joinedDate: lastDateAdded,
    unproven: 0,
    passwordHash: null,
    verified: 1,
    planEndedAt: null,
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
  if (account.operator && changes.audience === 'public')
    throw new Failure(`${account.email} is an operator, and operators are always internal.`);
  // An operator can set any audience, their own too, so that setting must not outlast the role.
  if (before.operator && !account.operator) account.audience = changes.audience ?? 'public';
  if (isPaid(before) && !isPaid(account)) account.planEndedAt = now;
  if (stored && audienceOf(stored) !== audienceOf(account)) {
    account.cursorsFrom = await renewEditions(session, now);
    for (const profile of await profilesOf(session, account.id))
      await updateProfile(session, profile.id, { filterSeq: await takePlace(session, profile, now) });
  }
  await session.upsert('accounts', [account]);
  if (account.suspended) await deleteSignIns(session, 'accountId', account.id);
  await bumpVersion(session, 'accessVersion');
  return account;
}

export async function existingAccount(session: Session, email: string): Promise<Account> {
  const account = await findAccount(session, normaliseEmail(email));
  if (account) return account;
  throw new Missing(`There is no account ${excerpt(email)}; "reefbell keys create --email" makes one.`);
}

export function accountRecord(account: Account) {
  const { perMinute, perDay, streams } = limitsOf(account);
  const { email, plan, suspended, operator, subscription, createdAt } = account;
  const limits = { per_minute: perMinute, per_day: perDay, streams };
  return {
    email,
    plan,
    ...limits,
    has_own_limits: (account.perMinute ?? account.perDay ?? account.streams) !== null,
    suspended: suspended === 1,
    verified: account.verified === 1,
    operator: operator === 1,
    audience: audienceOf(account),
    subscription,
    created_at: isoTime(createdAt),
  };
}

export function describeChanges(
  email: string,
  { plan, perMinute, perDay, streams, audience, operator, suspended }: AccountChanges,
): string {
  const amount = (limit: number): string => (limit >= UNLIMITED ? 'unlimited' : limit.toLocaleString('en-US'));
  const changes = [
    plan && `plan ${plan}`,
    perMinute && `${amount(perMinute)} a minute`,
    perDay && `${amount(perDay)} a day`,
    streams && `${amount(streams)} streams`,
    perMinute === null && "its plan's limits",
    operator !== undefined && (operator ? 'an operator' : 'no longer an operator'),
    audience && `audience ${audience}`,
    suspended !== undefined && (suspended ? 'suspended' : 'resumed'),
  ];
  return `${email}: ${changes.filter(Boolean).join(', ')}`;
}
