import { saveAccount } from '../../access/accounts.js';
import { Failure, Missing } from '../../core/failure.js';
import { accountById } from '../../store/accounts.js';
import type { Session } from '../../store/store.js';
import type { Account } from '../../store/tables/access.js';
import type { OperationContext } from './handler.js';

/**
 * Returns the account that an operation acts on, or undefined for the service itself. If an admin names an account that
 * doesn't exist yet, the account is created.
 */
export async function ownerFor(
  session: Session,
  context: OperationContext,
  email: string | undefined,
  now: number,
): Promise<Account | undefined> {
  const { isAdmin, ownerId } = context.permit;
  if (!isAdmin || email === undefined) return ownerId === null ? undefined : targetAccount(session, context);
  const account = await saveAccount(session, email, { personOnly: 0 }, now);
  context.noteFor(account.id);
  return account;
}

/** Returns the account for which the operation was permitted, and fails if the account doesn't exist. */
export async function targetAccount(session: Session, { permit }: OperationContext): Promise<Account> {
  const account = await accountById(session, permit.ownerId ?? '');
  if (account && !account.personOnly) return account;
  throw new Missing('There is no such account; "reefbell accounts list" shows their addresses.');
}

export async function callingPerson(session: Session, { principal }: OperationContext): Promise<Account> {
  const person = await accountById(session, principal.person?.id ?? '');
  if (person) return person;
  throw new Failure("Give the person's address with --email.");
}
