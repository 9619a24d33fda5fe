import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Evidence } from '../core/evidence.js';
import { faded, lifetimeOf, statedEnd } from '../core/evidence.js';
import { Failure } from '../core/failure.js';
import { kindOf } from '../core/kinds/index.js';
import type { KnownRanges } from '../core/known-ranges.js';
import { NEVER } from '../core/time.js';
import { subjectsById } from '../store/evidence.js';
import { findFeed, keptAfter, type SubscribedFeed, updateFeed } from '../store/feeds.js';
import { knownRanges } from '../store/known-ranges.js';
import { setAsideEvidence } from '../store/lapsed.js';
import type { StagedReport } from '../store/staging.js';
import type { Session } from '../store/store.js';
import { storeReports } from './alike.js';
import type { Statement } from './collate.js';
import { collate, endingOf, narrowingOf } from './collate.js';
import { EvidenceWriter } from './evidence-writer.js';
import { Fingerprints } from './fingerprint.js';
import type { Ingest } from './ingest.js';
import type { Judgement } from './judge.js';
import { addLinks, shortenLinks } from './links.js';
import { sightingsIn } from './submit.js';
import { JOB_BATCH_SIZE, type Transaction } from './transaction.js';

/**
 * The part of a pull that one transaction applies: all the feed's reports about some subjects, or the ids of some
 * subjects that the feed has dropped.
 */
export type FeedStep = { reports: StagedReport[] } | { dropped: number[] };

interface Taken {
  changed: number;
  /** The change in the number of subjects that the feed includes. It is negative if subjects were dropped. */
  gained: number;
  judgements: Judgement[];
}

/** Reads the feed again under the write lock, because it may have been removed or given another audience. */
export async function currentFeed(session: Session, { name, sourceId }: SubscribedFeed): Promise<SubscribedFeed> {
  const feed = await findFeed(session, name);
  if (feed?.sourceId !== sourceId) throw new Failure('It was removed meanwhile.');
  return feed;
}

/** Applies one step. The feed's count of entries changes in the same transaction, so it is right even after a crash. */
export async function takeStep(transaction: Transaction, feed: SubscribedFeed, step: FeedStep): Promise<Taken> {
  const taken = await ('reports' in step
    ? replace(transaction, feed, step.reports)
    : drop(transaction, feed, step.dropped));
  await updateFeed(transaction.session, feed.sourceId, {
    entries: Math.max(0, feed.entries + taken.gained),
    digest: null,
  });
  return taken;
}

/** Ends the evidence of a feed that has been failing for too long. */
export async function lapseFeed({ transactions }: Ingest, lapsed: SubscribedFeed, signal: AbortSignal): Promise<void> {
  for (let after: number | undefined = 0; after !== undefined; ) {
    await nextTurn(undefined, { signal });
    const from: number = after;
    after = await transactions.run(async (transaction) => {
      const { session } = transaction;
      const feed = await findFeed(session, lapsed.name);
      if (feed?.sourceId !== lapsed.sourceId || feed.failures === 0) return undefined;
      const { ids, last } = await keptAfter(session, feed.sourceId, from, JOB_BATCH_SIZE);
      if (ids.length > 0) await takeStep(transaction, feed, { dropped: ids });
      else await updateFeed(session, feed.sourceId, { entries: 0, digest: null });
      return last;
    });
  }
}

/**
 * Replaces a feed's evidence about some subjects. A feed states its source's whole opinion, so it can weaken its
 * earlier evidence, which an import or a sensor's report can't.
 */
async function replace(transaction: Transaction, feed: SubscribedFeed, reports: StagedReport[]): Promise<Taken> {
  const counts = { changed: 0, gained: 0 };
  const fingerprints = new Fingerprints(transaction);
  const { judgements, copied } = await storeReports(
    transaction,
    feed,
    reports,
    (some) => replaceEach(transaction, feed, some, counts),
    (report) => fingerprints.ofReport(report),
  );
  return { changed: counts.changed + copied, gained: counts.gained + copied, judgements };
}

async function replaceEach(
  transaction: Transaction,
  feed: SubscribedFeed,
  reports: readonly StagedReport[],
  counts: Omit<Taken, 'judgements'>,
): Promise<Judgement[]> {
  const statements = collate(transaction, feed, reports);
  const writer = await EvidenceWriter.open(transaction, feed, statements);
  const fingerprints = new Fingerprints(transaction).bySubject(reports);
  const known: string[] = [];
  const ranges = await knownRanges(transaction.session);
  const grownOld: Evidence[] = [];
  for (const statement of statements) {
    const own = writer.about(statement.subject).filter((item) => item.sourceId === feed.id);
    if (own.length > 0) known.push(statement.subject);
    const kept = own.filter((old) => old.kept);
    const stands = statement.evidence.length > 0;
    counts.changed++;
    counts.gained += Number(stands) - Number(kept.length > 0);
    for (const old of own) {
      const marking = narrowingOf(statement, old);
      if (marking) writer.narrow(old, marking);
      else if (!statement.evidence.some((item) => item.internal === old.internal))
        writer.remove(old, endingOf(statement, old)?.revoked ? 'withdrawal' : 'time');
    }
    // A subject can have a public and an internal row. The row that ends first gets the fingerprint, and the other gets
    // -1, which matches nothing. Once the first row has expired, the next pull then sees that the subject has changed.
    const firstEnd = Math.min(...statement.evidence.map(statedEnd));
    for (const item of statement.evidence) {
      const older = own.find((old) => old.internal === item.internal);
      item.firstSeen = Math.min(item.firstSeen, older?.firstSeen ?? NEVER);
      item.expiresAt = statedEnd(item);
      item.kept = 1;
      item.fingerprint = item.expiresAt === firstEnd ? fingerprints.get(item.subject) : -1;
      if (item.details) item.details.approved = older?.details?.approved;
      const freshUntil = freshUntilOf(statement, item, ranges);
      if (freshUntil) {
        item.details = { ...item.details, isDated: true };
        item.expiresAt = Math.min(item.expiresAt, freshUntil);
      }
      const isOld = item.expiresAt <= transaction.now;
      if (isOld) grownOld.push(item);
      writer.put(isOld ? faded(item, transaction.policy) : item);
    }
  }
  await setAsideEvidence(transaction.session, grownOld);
  await shortenLinks(transaction, feed.id, known, () => transaction.now);
  const judgements = await writer.save();
  await addLinks(transaction, sightingsIn(transaction, feed, statements, NEVER));
  return judgements;
}

/**
 * Returns the time at which the feed's last sighting of a value becomes too old to list the value. This applies only to
 * values that change hands, such as addresses.
 */
function freshUntilOf(
  { subject, reports }: Statement,
  { lastSeen }: Evidence,
  ranges: KnownRanges,
): number | undefined {
  const span = kindOf(subject).freshFor?.(subject, ranges);
  return span && reports.every((report) => report.lastSeen) ? lastSeen + span : undefined;
}

/**
 * Handles subjects that have left a feed. If the feed is a full list, their evidence is removed. If the feed has only
 * recent entries, their evidence stays until its usual lifetime has passed.
 */
async function drop(transaction: Transaction, feed: SubscribedFeed, ids: readonly number[]): Promise<Taken> {
  const { session, now, policy } = transaction;
  const subjects = await subjectsById(session, ids);
  const writer = new EvidenceWriter(transaction, feed, subjects);
  const lastSeen = Math.min(feed.lastGoodAt ?? now, now);
  const own = subjects.flatMap(({ evidence }) => evidence).filter(({ sourceId }) => sourceId === feed.id);
  const lost = new Set(own.filter(({ kept }) => kept).map(({ subject }) => subject)).size;
  for (const item of own) {
    const expiresAt = Math.min(lastSeen + lifetimeOf(item, policy), item.expiresAt);
    if (feed.recentOnly)
      writer.put({ ...item, kept: 0, lastSeen: item.details?.isDated ? item.lastSeen : lastSeen, expiresAt });
    else writer.remove(item);
  }
  await writer.save();
  const linksEnd = feed.recentOnly ? lastSeen + policy.lifetime.link : now;
  await shortenLinks(
    transaction,
    feed.id,
    subjects.map(({ name }) => name),
    () => linksEnd,
  );
  return { changed: 0, gained: -lost, judgements: [] };
}
