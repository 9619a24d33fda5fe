import { Failure } from '../core/failure.js';
import { deleteRule, rulesOfList } from '../store/guard-rules.js';
import type { Session } from '../store/store.js';
import type { Ledger } from '../ingest/transaction.js';
import { protect } from '../ingest/protect.js';
import { sweepGuard } from '../ingest/sweep.js';

/** Watched domains are a protection list too: what the operator guards from imitation is never a threat itself. */
const WATCHED = 'watch/';
/** Every sensor is sent them all, and looks for each in every name. */
const MOST_WATCHED = 1000;

export async function watchedDomains(session: Session): Promise<string[]> {
  return (await rulesOfList(session, WATCHED)).map((rule) => rule.value).sort();
}

/** Gives the names that this retracted. */
export async function watch(ledger: Ledger, domain: string): Promise<string[]> {
  if ((await watchedDomains(ledger.store)).length >= MOST_WATCHED)
    throw new Failure(`At most ${MOST_WATCHED} domains can be watched; remove one first.`);
  await protect(ledger, WATCHED, [{ kind: 'site', value: domain }], 'add');
  return (await sweepGuard(ledger)).retracted;
}

export async function unwatch(ledger: Ledger, domain: string): Promise<void> {
  await ledger.write(async (step) => {
    if (!(await deleteRule(step.session, { kind: 'site', value: domain }, WATCHED))) {
      throw new Failure(`${domain} is not watched; "reefbell watch list" shows what is.`);
    }
    await ledger.reloadGuard(step);
  });
  await sweepGuard(ledger);
}
