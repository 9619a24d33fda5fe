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
import { BATCH_SIZE } from './transaction.js';

const PAGE_SIZE = 25_000;

export interface Difference {
  /** How many subjects the store keeps for the feed, and the ids of those that the body doesn't have. */
  before: number;
  dropped: number[];
  /** A 1 for each of the body's subjects that the store may not agree with. */
  changed: Uint8Array;
}

/** Compares a body with the store by fingerprints, and writes nothing. Only rows that match none are read. */
export async function differenceOf(
  { store }: Ingest,
  feed: SubscribedFeed,
  body: FeedBody,
  { signal }: Oversight,
): Promise<Difference> {
  const { table } = body;
  // A report that is over matters only if it has something to end: a kept row, or in this kind of feed an ageing one.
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

/** The writes that make up a difference, a transaction's worth at a time. */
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
  for (const ids of batchesOf(dropped, BATCH_SIZE)) yield { dropped: ids };
}

/** A subject whose reports are all over has no row to hold a fingerprint, and would otherwise be written at every pull. */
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
