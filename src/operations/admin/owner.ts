import { saveAccount } from '../../access/accounts.js';
import { Failure, Missing } from '../../core/failure.js';
import { accountById } from '../../store/accounts.js';
import type { Session } from '../../store/store.js';
import type { Account } from '../../store/tables/access.js';
import type { OperationContext } from './handler.js';

/** The account that an operation acts on. An admin's operation makes the account if it is new. `undefined` means the service itself. */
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

/** The existing account for which an operation was permitted. */
export async function targetAccount(session: Session, { permit }: OperationContext): Promise<Account> {
  const account = await accountById(session, permit.ownerId ?? '');
  if (account && !account.personOnly) return account;
  throw new Missing('There is no such account; "reefbell accounts list" shows their addresses.');
}

/** The person who is calling. */
export async function callingPerson(session: Session, { principal }: OperationContext): Promise<Account> {
  const person = await accountById(session, principal.person?.id ?? '');
  if (person) return person;
  throw new Failure("Give the person's address with --email.");
}
