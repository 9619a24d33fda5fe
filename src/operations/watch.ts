import { siteOf } from '../core/domain.js';
import { Failure, Missing } from '../core/failure.js';
import { isPaid } from '../core/plans.js';
import type { Oversight } from '../core/progress.js';
import { ImitationFinder } from '../core/watches/imitations.js';
import type { Ingest } from '../ingest/ingest.js';
import { startOfWatch } from '../ingest/watches/scan.js';
import { accountById } from '../store/accounts.js';
import { OPERATOR } from '../store/alerts.js';
import { deleteRules } from '../store/guard-rules.js';
import type { Session } from '../store/store.js';
import { addWatch, deleteWatch, hasWatch, ownNamesOf, type WatchKey, watchesWith } from '../store/watches.js';
import { changeProtection } from './protect.js';

/** The operator's watched domains are a protection list too, because a domain that is guarded from imitation is never a threat itself. */
const WATCHED = 'watch/';
/** For each owner. Every sensor is sent all of the operator's, and looks for each in every name. */
export const MOST_WATCHED: number = 1000;
const MOST_ALIKE = 10;

/** The watched domains that the server sends to a sensor. A customer's watches go only to that customer's sensors. */
export async function watchOrders(
  session: Session,
  accountId: string | null,
): Promise<{ watch: string[]; own_watch: string[]; own_names: string[] }> {
  const domainsOf = async (owner: string): Promise<string[]> =>
    (await watchesWith(session, { owner })).map(({ domain }) => domain);
  const account = accountId ? await accountById(session, accountId) : undefined;
  const ownId = account && isPaid(account) ? account.id : undefined;
  return {
    watch: await domainsOf(OPERATOR),
    own_watch: ownId ? await domainsOf(ownId) : [],
    own_names: [...(await ownNamesOf(session, OPERATOR)), ...(ownId ? await ownNamesOf(session, ownId) : [])],
  };
}

/** Follow with `scanForWatches`, which finds the matches among the names that are known already. */
export async function beginWatch(session: Session, { owner, domain }: WatchKey, now: number): Promise<void> {
  const start = await startOfWatch(session);
  // The consumers rest while they have no watch, and must not then work through all that they let pass.
  if (!(await hasWatch(session)))
    await session.upsert('consumers', [{ name: WATCH_CURSORS.changes, seq: start.fromSeq, shownUpTo: null }]);
  if (!(await hasWatch(session, OPERATOR)))
    await session.upsert('consumers', [{ name: WATCH_CURSORS.reports, seq: start.fromSubject, shownUpTo: null }]);
  await addWatch(session, { owner, domain, createdAt: now, ...start, scannedFor: null, day: 0, dayCount: 0 });
}

export const WATCH_CURSORS = { changes: 'watches', reports: 'watched reports' } as const;

/** For one of the operator's watches. Gives the names that this retracted. */
export async function protectWatched(ingest: Ingest, domain: string, oversight: Oversight): Promise<string[]> {
  return (await changeProtection(ingest, WATCHED, [{ kind: 'site', value: domain }], 'add', oversight)).retracted;
}

export async function endWatch(ingest: Ingest, { owner, domain }: WatchKey, oversight: Oversight): Promise<void> {
  await ingest.transactions.run(async ({ session, state }) => {
    if (!(await deleteWatch(session, { owner, domain })))
      throw new Missing(`${domain} is not watched; "reefbell watch list" shows what is.`);
    if (owner === OPERATOR && (await deleteRules(session, [{ kind: 'site', value: domain }], WATCHED)) > 0)
      state.guardVersion++;
  });
  if (owner === OPERATOR) await changeProtection(ingest, WATCHED, [], 'add', oversight);
}

/** Watches that resemble one another each get a match for the same name, so without a limit a customer could multiply the work on every listing. */
export async function refuseAnotherAlike(session: Session, owner: string, domain: string): Promise<void> {
  if (owner === OPERATOR) return;
  const domains = (await watchesWith(session, { owner })).map((watch) => watch.domain);
  const alike = [
    ...domains.filter((own) => siteOf(own) === siteOf(domain)),
    ...new ImitationFinder(domains).inName(siteOf(domain)).map(({ watched }) => watched),
  ];
  if (alike.length >= MOST_ALIKE)
    throw new Failure(
      `${domain} resembles ${alike.length} domains that you watch already, such as ${alike[0]}, and the limit is ${MOST_ALIKE}. One watch covers a brand under every suffix. If ${domain} is yours, mark it as your own name instead.`,
    );
}
