import { isPassword } from '../../access/passwords.js';
import { requireCode } from '../../access/second-factor.js';
import { Failure } from '../../core/failure.js';
import type { Account } from '../../store/tables/access.js';
import type { OperationContext } from './handler.js';
import { callingPerson } from './owner.js';

/** A session or a manage key may have been stolen, so the most sensitive changes ask for the password again. */
export async function confirmPassword(context: OperationContext, password: string): Promise<Account> {
  const person = await callingPerson(context.ingest.store, context);
  if (await isPassword(password, person.passwordHash)) return person;
  throw new Failure('The current password is wrong.');
}

/** Checks the password, and also a code if the person has a second factor. */
export async function confirmPerson(
  context: OperationContext,
  { password, code }: { password: string; code?: string },
): Promise<Account> {
  const person = await confirmPassword(context, password);
  await requireCode(context.ingest.store, person.id, code, context.ingest.clock());
  return person;
}
