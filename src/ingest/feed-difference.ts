import { setImmediate as nextTurn } from 'node:timers/promises';
import { isOver } from '../core/claim.js';
import { batchesOf } from '../core/collections.js';
import type { Oversight } from '../core/progress.js';
import { subjectsNamed } from '../store/evidence.js';
import { keptAfter, keptNames, type SubscribedFeed } from '../store/feeds.js';
import type { StagedReport, Staging } from '../store/staging.js';
import { collate, endingOf } from './collate.js';
import type { FeedStep } from './feed.js';
import type { FeedBody } from './feed-body.js';
import { TextHash } from './fingerprint.js';
import type { Ingest } from './ingest.js';
import { BATCH_SIZE, JOB_BATCH_SIZE } from './transaction.js';

const PAGE_SIZE = 25_000;

export interface Difference {
  /** How many subjects the store has from this feed, and the ids of the ones that the new download lacks. */
  before: number;
  dropped: number[];
  /** By subject number, a 1 for each subject whose reports in the download may differ from the stored evidence. */
  changed: Uint8Array;
}

/**
 * Compares a downloaded feed with its stored evidence, and writes nothing. A stored row's name is read only if its
 * fingerprint is not in the download.
 */
export async function differenceOf(
  { store }: Ingest,
  feed: SubscribedFeed,
  body: FeedBody,
  { signal }: Oversight,
): Promise<Difference> {
  const { table } = body;
  // A report that has ended matters only if there is stored evidence for it to end. The loop below finds the evidence
  // that the feed still includes. A feed of recent entries can also have evidence for entries that it has dropped, so
  // all of that feed's subjects start as changed.
  const changed = feed.recentOnly ? new Uint8Array(table.size).fill(1) : body.standing();
  const difference: Difference = { before: 0, dropped: [], changed };
  const name = new TextHash();

  for (let after = 0; ; ) {
    const { ids, fingerprints, last } = await keptAfter(store, feed.sourceId, after, PAGE_SIZE);
    if (last === undefined) return difference;
    after = last;
    difference.before += ids.length;
    const unmatched = ids.filter((_, at) => {
      const subject = table.withFingerprint(fingerprints[at] as number);
      if (subject >= 0) changed[subject] = 0;
      return subject < 0;
    });
    for (const batch of batchesOf(unmatched, BATCH_SIZE)) {
      for (const row of await keptNames(store, feed.sourceId, batch)) {
        const subject = table.named(name.of(row.subject));
        if (subject < 0) difference.dropped.push(row.subjectId);
        else changed[subject] = 1;
      }
    }
    await nextTurn(undefined, { signal });
  }
}

/** Yields the writes that bring the store up to date with the download. The writes come in groups, called steps. */
export async function* stepsOf(
  ingest: Ingest,
  feed: SubscribedFeed,
  body: FeedBody,
  { changed, dropped }: Difference,
  staging: Staging,
  { signal }: Oversight,
): AsyncGenerator<FeedStep> {
  for (const reports of body.reportsOf(changed)) {
    for (const report of reports) staging.add(report);
    await nextTurn(undefined, { signal });
  }
  for (const batch of staging.batches({ size: BATCH_SIZE })) {
    const reports = await withoutIdleEndings(ingest, feed, batch);
    if (reports.length > 0) yield { reports };
  }
  for (const ids of batchesOf(dropped, JOB_BATCH_SIZE)) yield { dropped: ids };
}

/**
 * Leaves out ended reports that have no stored evidence to end. Their subjects have no row to hold a fingerprint, so
 * they would otherwise count as changed at every pull.
 */
async function withoutIdleEndings(
  { store, clock, transactions }: Ingest,
  feed: SubscribedFeed,
  reports: StagedReport[],
): Promise<StagedReport[]> {
  const now = clock();
  if (!reports.some((report) => isOver(report, now))) return reports;
  const statements = collate({ now, policy: await transactions.policy() }, feed, reports);
  const idle = new Map(statements.filter(({ evidence }) => evidence.length === 0).map((one) => [one.subject, one]));
  for (const { name, evidence } of await subjectsNamed(store, [...idle.keys()])) {
    const statement = idle.get(name);
    if (statement && evidence.some((old) => old.sourceId === feed.id && (old.kept || endingOf(statement, old))))
      idle.delete(name);
  }
  return reports.filter(({ subject }) => !idle.has(subject));
}
