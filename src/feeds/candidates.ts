import type { FileHandle } from 'node:fs/promises';
import { readList } from '../formats/read.js';
import { currentFeed } from '../ingest/feed.js';
import type { Ingest } from '../ingest/ingest.js';
import { Screening } from '../ingest/screening.js';
import type { Summary } from '../ingest/summary.js';
import { countCandidates } from '../store/candidates.js';
import type { SubscribedFeed } from '../store/feeds.js';
import type { Applied, ApplyOptions } from './apply.js';
import { findCertificateLog, followCertificateLog } from './following/certificate-log.js';
import { urlOf } from './subscriptions.js';

// Pulls feeds of names that nobody has reported, such as new certificates. Only the few names that match a watch or a
// campaign are stored, and count as the feed's entries.

function screeningOf(ingest: Ingest, feed: SubscribedFeed, options: ApplyOptions): Promise<Screening> {
  return Screening.begin(ingest, {
    ...options,
    ignoreTlp: feed.ignoreTlp === 1,
    sourceIn: ({ session }) => currentFeed(session, feed),
  });
}

async function appliedBy(
  { store }: Ingest,
  feed: SubscribedFeed,
  screening: Screening,
  reading: Summary['reading'],
): Promise<Applied> {
  const entries = await countCandidates(store, feed.sourceId);
  return {
    entries,
    skipped: screening.skipped.total,
    changed: screening.counts.stored,
    dropped: 0,
    summary: screening.summaryOf(reading),
  };
}

export async function applyCandidates(
  ingest: Ingest,
  feed: SubscribedFeed,
  file: FileHandle,
  options: ApplyOptions,
): Promise<Applied> {
  const reading = await readList(file, {
    encoding: feed.encoding ?? undefined,
    path: urlOf(feed),
    column: feed.columnName ?? undefined,
    isList: true,
  });
  const screening = await screeningOf(ingest, feed, options);
  await screening.takeAll(reading);
  return appliedBy(ingest, feed, screening, reading);
}

/** Returns undefined if the feed is a list, and not a certificate log. */
export async function pullCertificateLog(
  ingest: Ingest,
  feed: SubscribedFeed,
  options: ApplyOptions & { timeout: number },
): Promise<Applied | undefined> {
  const { store, clock } = ingest;
  const requests = { ...options, header: feed.header, known: undefined, clock, beganAt: clock() };
  const log = await findCertificateLog(feed, requests);
  if (!log) return undefined;
  const screening = await screeningOf(ingest, feed, options);
  const hasMore = await followCertificateLog(store, feed, log, screening, requests);
  return {
    ...(await appliedBy(ingest, feed, screening, { format: 'certificate log', unit: 'record', notes: new Set() })),
    hasMore,
  };
}
