import { Failure, messageOf } from '../core/failure.js';
import type { Ledger } from '../ingest/transaction.js';
import { type SubscribedFeed, updateFeed } from '../store/feeds.js';
import { withLease } from '../store/leases.js';
import type { Feed } from '../store/tables.js';
import { type Applied, type ApplyOptions, applyBody } from './apply.js';
import { download } from './download.js';
import { StatusFailure } from './fetch-fault.js';
import { nextWait } from './schedule.js';
import { existingFeed, urlOf } from './subscriptions.js';

const AT_ONCE = 4;

export interface PullOptions extends ApplyOptions {
  timeout: number;
  /** For the scheduler: leave it if another process has pulled it meanwhile. */
  onlyIfDue?: boolean;
}

export type Pulled = { name: string } & (Applied | { error: string });

export function feedLease(feed: SubscribedFeed): string {
  return `feed ${feed.sourceId}`;
}

/** Pulls one feed, never at the same time as another process does, and records how it went. */
export async function pullFeed(ledger: Ledger, name: string, options: PullOptions): Promise<Applied> {
  const { store, clock } = ledger;
  return withLease(store, feedLease(await existingFeed(store, name)), clock, options.signal, async () => {
    const feed = await existingFeed(store, name);
    const unchanged: Applied = { entries: feed.entries, skipped: feed.skipped, changed: 0, dropped: 0 };
    if (options.onlyIfDue && feed.nextPullAt > clock()) return unchanged;
    const save = (changes: Partial<Feed>, failures: number, retryAfter: number): Promise<unknown> => {
      const nextPullAt = clock() + nextWait(feed.interval, failures, retryAfter, Math.random());
      return store.write((session) => updateFeed(session, feed.sourceId, { ...changes, failures, nextPullAt }));
    };

    try {
      const { applied = unchanged, ...validators } = await fetchAndApply(ledger, feed, options);
      await save(
        {
          ...validators,
          reportsDigest: applied.reportsDigest ?? feed.reportsDigest,
          entries: applied.entries,
          skipped: applied.skipped,
          lastGoodAt: clock(),
          lastError: null,
        },
        0,
        0,
      );
      return applied;
    } catch (error) {
      const retryAfter = error instanceof StatusFailure ? error.retryAfter : 0;
      if (!options.signal?.aborted) await save({ lastError: messageOf(error) }, feed.failures + 1, retryAfter);
      throw error;
    }
  });
}

async function fetchAndApply(
  ledger: Ledger,
  feed: SubscribedFeed,
  options: PullOptions,
): Promise<Partial<Feed> & { applied?: Applied }> {
  // With no digest, the store may not match the last body, so the server's "not modified" would be no use.
  const known = feed.digest && !options.force ? feed : undefined;
  const body = await download(urlOf(feed), { ...options, header: feed.header, known, clock: ledger.clock });
  if (!body) return {};
  const { file, ...validators } = body;
  try {
    return body.digest === known?.digest
      ? validators
      : { ...validators, applied: await applyBody(ledger, feed, file, options) };
  } finally {
    await file.close();
  }
}

/** Pulls several, protection first so that nothing it covers is ever listed. One failure stops no other. */
export async function pullFeeds(
  ledger: Ledger,
  feeds: readonly Pick<SubscribedFeed, 'name' | 'protects'>[],
  options: PullOptions,
  onPulled: (pulled: Pulled) => void,
): Promise<void> {
  for (const queue of [feeds.filter((feed) => feed.protects), feeds.filter((feed) => !feed.protects)]) {
    const work = async (): Promise<void> => {
      for (let feed = queue.shift(); feed && !options.signal?.aborted; feed = queue.shift()) {
        const outcome = await pullFeed(ledger, feed.name, options).catch((error: unknown) => ({
          error: error instanceof Failure ? error.message : `An unexpected fault: ${messageOf(error)}`,
        }));
        if (!options.signal?.aborted) onPulled({ name: feed.name, ...outcome });
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  }
}
