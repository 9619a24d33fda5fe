import { Failure, Missing } from '../core/failure.js';
import type { Oversight } from '../core/progress.js';
import type { Ingest } from '../ingest/ingest.js';
import { deleteRules, rulesOfList } from '../store/guard-rules.js';
import type { Session } from '../store/store.js';
import { changeProtection } from './protect.js';

/** Watched domains are a protection list too: what the operator guards from imitation is never a threat itself. */
const WATCHED = 'watch/';
/** Every sensor is sent them all, and looks for each in every name. */
const MOST_WATCHED = 1000;

export async function watchedDomains(session: Session): Promise<string[]> {
  return (await rulesOfList(session, WATCHED)).map((rule) => rule.value).sort();
}

/** Gives the names that this retracted. */
export async function watch(ingest: Ingest, domain: string, oversight: Oversight = {}): Promise<string[]> {
  if ((await watchedDomains(ingest.store)).length >= MOST_WATCHED)
    throw new Failure(`At most ${MOST_WATCHED} domains can be watched; remove one first.`);
  return (await changeProtection(ingest, WATCHED, [{ kind: 'site', value: domain }], 'add', oversight)).retracted;
}

export async function unwatch(ingest: Ingest, domain: string, oversight: Oversight = {}): Promise<void> {
  await ingest.transactions.run(async ({ session, state }) => {
    if ((await deleteRules(session, [{ kind: 'site', value: domain }], WATCHED)) === 0)
      throw new Missing(`${domain} is not watched; "reefbell watch list" shows what is.`);
    state.guardVersion++;
  });
  await changeProtection(ingest, WATCHED, [], 'add', oversight);
}
