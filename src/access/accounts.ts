import { isDeepStrictEqual } from 'node:util';
import { Failure, Missing } from '../core/failure.js';
import { isPaid, type Limits, PLAN_LIMITS, UNLIMITED } from '../core/plans.js';
import { audienceOf } from '../core/principal.js';
import { excerpt } from '../core/text.js';
import { isoTime } from '../core/time.js';
import { accountById, findAccount } from '../store/accounts.js';
import { customersOf, findMember, saveMember } from '../store/members.js';
import { profilesOf, takePlace } from '../store/profiles.js';
import { deleteSignIns } from '../store/sign-ins.js';
import { bumpVersion, readState, renewEditions } from '../store/state.js';
import type { Session } from '../store/store.js';
import type { Account } from '../store/tables/access.js';
import { detachStrayProfiles } from './inheritance.js';
import { newId } from './secrets.js';

export type { Account };

/** The account that holds the keys made at the first start. This account has no password and is sent no mail. */
export const OPERATOR_EMAIL = 'operator@localhost';

export type AccountChanges = Partial<Omit<Account, 'id' | 'email' | 'createdAt'>>;

export function normaliseEmail(text: string): string {
  const email = text.trim().normalize('NFC').toLowerCase();
  if (email.length <= 254 && /^[^\s@\p{C}<>",;]+@[\p{L}\p{N}._-]+$/u.test(email)) return email;
  throw new Failure(`"${excerpt(text)}" is not an e-mail address; write it as name@example.org.`);
}

export function isPaying({ subscription }: Account): boolean {
  return subscription !== null && subscription !== 'lapsed';
}

/** Returns the limits of the account's plan, overridden by any limits that were set for this account. */
export function limitsOf(account: Account): Limits {
  const plan = PLAN_LIMITS[account.plan];
  return {
    perMinute: account.perMinute ?? plan.perMinute,
    perDay: account.perDay ?? plan.perDay,
    streams: isPaid(account) ? (account.streams ?? (plan.streams || PLAN_LIMITS.pro.streams)) : 0,
  };
}

const FREE = { plan: 'free', perMinute: null, perDay: null, streams: null } as const;

type PlanFields = Pick<Account, keyof typeof FREE>;

/** The plan that a provider passes to its customers. While a provider is suspended, its customers' plan has ended. */
export function planPassedOn({ plan, perMinute, perDay, streams, operator, suspended }: Account): PlanFields {
  return suspended ? FREE : { plan: operator && plan === 'free' ? 'pro' : plan, perMinute, perDay, streams };
}

async function followProvider(session: Session, account: Account, given: AccountChanges): Promise<void> {
  const provider = await accountById(session, account.providerId ?? '');
  if (!provider) return;
  if (audienceOf(account) === 'internal' && (account.operator || audienceOf(provider) === 'public'))
    throw new Failure(
      account.operator
        ? `An operator's account can't have a provider, because the people of ${provider.email} would become operators.`
        : `An internal account can't have a public provider. Make ${provider.email} internal, or ${account.email} public.`,
    );
  const plan = planPassedOn(provider);
  if ((Object.keys(FREE) as (keyof PlanFields)[]).some((field) => (given[field] ?? plan[field]) !== plan[field]))
    throw new Failure(
      `${account.email} uses the plan and the limits of its provider; change those of ${provider.email}.`,
    );
  Object.assign(account, plan);
}

async function updateCustomers(session: Session, before: Account, provider: Account, now: number): Promise<void> {
  const narrowed = audienceOf(before) === 'internal' && audienceOf(provider) === 'public';
  if (!narrowed && isDeepStrictEqual(planPassedOn(before), planPassedOn(provider))) return;
  for (const { email } of await customersOf(session, provider.id))
    await saveAccount(session, email, narrowed ? { audience: 'public' } : {}, now);
}

/**
 * Changes an account, after creating it on the Free plan if it is new. A change of plan drops any custom limits. The
 * person at a new account's address becomes its owner, unless the account starts as a provider's customer.
 */
export async function saveAccount(
  session: Session,
  email: string,
  changes: AccountChanges,
  now: number,
): Promise<Account> {
  const stored = await findAccount(session, normaliseEmail(email));
  const { head, lastDateAdded } = await readState(session);
  const before: Account = stored ?? {
    id: newId('acc'),
    email: normaliseEmail(email),
    ...FREE,
    name: '',
    personOnly: 0,
    providerId: null,
    requiresFactor: 0,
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
  const losesProvider = before.providerId !== null && changes.providerId === null;
  const opensAccount = before.personOnly === 1 && changes.personOnly === 0;
  const account: Account = {
    ...before,
    ...((losesProvider || (changes.plan ?? before.plan) !== before.plan) && FREE),
    ...(opensAccount && { joinedSeq: head, joinedDate: lastDateAdded }),
    ...given,
  };
  await followProvider(session, account, changes);
  if (account.operator && changes.audience === 'public')
    throw new Failure(`${account.email} is an operator, and operators are always internal.`);
  // An operator could have made their own account internal, so that setting must end with the operator's role.
  if (before.operator && !account.operator) account.audience = changes.audience ?? 'public';
  if (isPaid(before) && !isPaid(account)) account.planEndedAt = now;
  if (stored && audienceOf(stored) !== audienceOf(account)) {
    account.cursorsFrom = await renewEditions(session, now);
    for (const profile of await profilesOf(session, account.id)) await takePlace(session, profile, now, profile);
  }
  await session.upsert('accounts', [account]);
  if (opensAccount || (!stored && !account.personOnly && !account.providerId))
    await makeOwnOwner(session, account.id, now);
  if (stored) await updateCustomers(session, stored, account, now);
  if (stored && (stored.providerId !== account.providerId || stored.operator !== account.operator))
    await detachStrayProfiles(session, now);
  if (account.suspended) await deleteSignIns(session, 'accountId', account.id);
  await bumpVersion(session, 'accessVersion');
  return account;
}

/** Makes the person at an account's address an owner of that account. */
export function makeOwnOwner(session: Session, id: string, now: number): Promise<void> {
  return saveMember(session, { accountId: id, personId: id, role: 'owner', onlyIn: null, createdAt: now });
}

/**
 * Fails if other people own the account at a person's address. Rights that are meant for the person, such as being an
 * operator, would otherwise go to those people.
 */
export async function refuseUnlessOwnOwner(session: Session, { id, email, personOnly }: Account): Promise<void> {
  if (!personOnly && (await findMember(session, id, id))?.role !== 'owner')
    throw new Failure(
      `The account ${email} belongs to other people, and not to the person at that address. Use another address.`,
    );
}

export async function existingAccount(session: Session, email: string): Promise<Account> {
  const account = await findAccount(session, normaliseEmail(email));
  if (account) return account;
  throw missingAccount(email);
}

export function missingAccount(email: string): Missing {
  return new Missing(`There is no account ${excerpt(email)}; "reefbell keys create --email" makes one.`);
}

export function accountRecord(account: Account, provider: Account | undefined) {
  const { perMinute, perDay, streams } = limitsOf(account);
  const { email, plan, suspended, operator, subscription, createdAt } = account;
  const limits = { per_minute: perMinute, per_day: perDay, streams };
  return {
    id: account.id,
    email,
    name: account.name,
    has_account: !account.personOnly,
    provider: provider?.email ?? null,
    requires_second_factor: account.requiresFactor === 1,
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

export async function readAccountRecord(session: Session, account: Account): Promise<ReturnType<typeof accountRecord>> {
  return accountRecord(account, account.providerId ? await accountById(session, account.providerId) : undefined);
}

export function describeChanges(
  email: string,
  { plan, perMinute, perDay, streams, audience, operator, suspended, requiresFactor }: AccountChanges,
  others: readonly (string | false | undefined)[] = [],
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
    requiresFactor !== undefined && `${requiresFactor ? 'requires' : 'no longer requires'} a second factor`,
  ];
  return `${email}: ${[...changes, ...others].filter(Boolean).join(', ')}`;
}
