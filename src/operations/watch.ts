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

/**
 * The operator's watched domains also form a protection list with this name. A domain that is watched for imitations is
 * the real one, so it must never be listed.
 */
const WATCHED = 'watch/';
/**
 * The most domains that one owner may watch. Every sensor is sent all of the operator's watched domains, and compares
 * each name that it sees with them.
 */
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

/** Adds a watch. Call `scanForWatches` afterwards to find matches among the names that are already known. */
export async function beginWatch(session: Session, { owner, domain }: WatchKey, now: number): Promise<void> {
  const start = await startOfWatch(session);
  // The log consumers don't advance while there are no watches. Move their cursors to now, so that they skip the
  // backlog.
  if (!(await hasWatch(session)))
    await session.upsert('consumers', [{ name: WATCH_CURSORS.changes, seq: start.fromSeq, shownUpTo: null }]);
  if (!(await hasWatch(session, OPERATOR)))
    await session.upsert('consumers', [{ name: WATCH_CURSORS.reports, seq: start.fromSubject, shownUpTo: null }]);
  await addWatch(session, { owner, domain, createdAt: now, ...start, scannedFor: null, day: 0, dayCount: 0 });
}

export const WATCH_CURSORS = { changes: 'watches', reports: 'watched reports' } as const;

/** Adds a domain that the operator watches to the protection list. Returns the names that this took off the list. */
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

/**
 * Limits how many similar domains one customer may watch. Each of them gets its own match for the same name, so without
 * a limit a customer could multiply the server's work for every listing.
 */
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
