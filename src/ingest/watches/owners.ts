import { isPaid } from '../../core/plans.js';
import { audienceOf } from '../../core/principal.js';
import { accountById } from '../../store/accounts.js';
import { OPERATOR } from '../../store/alerts.js';
import type { Session } from '../../store/store.js';
import { OPERATORS_WATCHES, type WatchOwner } from '../../store/watches.js';

/** Returns undefined for an account that has no matches just now, because its plan has ended or it is suspended. */
export async function watchOwnerOf(session: Session, owner: string): Promise<WatchOwner | undefined> {
  const account = owner === OPERATOR ? undefined : await accountById(session, owner);
  if (owner === OPERATOR || account?.operator) return OPERATORS_WATCHES;
  return account && isPaid(account) && !account.suspended ? { owner, audience: audienceOf(account) } : undefined;
}
