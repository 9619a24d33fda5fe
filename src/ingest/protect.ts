import type { GuardRule } from '../core/guard.js';
import { NEVER } from '../core/time.js';
import { deleteList } from '../store/guard-rules.js';
import type { Ledger } from './transaction.js';

/** Apart from the lists that files give, whose names can't hold a slash. */
export function feedList(feedName: string): string {
  return `feed/${feedName}`;
}

/** Adds to a protection list, or replaces it. Follow with `sweepGuard`, which takes off what is already listed. */
export function protect(
  ledger: Ledger,
  list: string,
  rules: readonly GuardRule[],
  mode: 'add' | 'replace',
): Promise<void> {
  return ledger.write(async (step) => {
    if (mode === 'replace') await deleteList(step.session, list);
    const rows = rules.map(({ kind, value }) => ({ kind, list, value, createdAt: step.now, expiresAt: NEVER }));
    await step.session.upsert('guardRules', rows);
    await ledger.reloadGuard(step);
  });
}
