import { existingAccount, normaliseEmail, saveAccount } from '../../access/accounts.js';
import { Failure } from '../../core/failure.js';
import { accountById } from '../../store/accounts.js';
import type { Session } from '../../store/store.js';
import type { Account } from '../../store/tables/access.js';
import type { Origin } from './handler.js';

/** What a caller may touch of the things that accounts own. */
export interface Reach {
  /** The account that a customer is kept to. None for an operator. */
  customer: Account | undefined;
  /** Whether a thing with this owner is the caller's to see. Null is the operator. */
  covers(accountId: string | null): boolean;
}

export async function reachOf(session: Session, { isOwn, accountId }: Origin): Promise<Reach> {
  if (!isOwn) return { customer: undefined, covers: () => true };
  const account = await accountById(session, accountId ?? '');
  if (!account) throw new Failure('This account was deleted.');
  return {
    customer: account.operator ? undefined : account,
    covers: (owner) => owner === account.id || (owner === null && account.operator === 1),
  };
}

/** Whose a new thing is: the customer's, the named account's, which is made if it is new, or else the operator's. */
export async function ownerFor(
  session: Session,
  origin: Origin,
  email: string | undefined,
  now: number,
): Promise<Account | undefined> {
  const { customer } = await reachOf(session, origin);
  if (origin.isOwn && email !== undefined && normaliseEmail(email) !== customer?.email)
    throw new Failure("Naming an account needs the operator's API.");
  return customer ?? (email === undefined ? undefined : saveAccount(session, email, {}, now));
}

/** Narrows a list to the named account's things. */
export async function ownedBy(session: Session, origin: Origin, email: string | undefined): Promise<Reach['covers']> {
  const { covers } = await reachOf(session, origin);
  if (email === undefined || origin.isOwn) return covers;
  const { id } = await existingAccount(session, email);
  return (owner) => owner === id;
}
