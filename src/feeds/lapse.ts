import { lapseFeed } from '../ingest/feed.js';
import type { Ingest } from '../ingest/ingest.js';
import { heldBySource, recount } from '../store/feed-worth.js';
import { findFeed, type SubscribedFeed } from '../store/feeds.js';
import { withLease } from '../store/leases.js';
import { feedLease, timeToLapse } from './schedule.js';

/** Expires the evidence of feeds that have failed for too long. Each is checked again once its lease is held. */
export async function lapseFeeds(
  ingest: Ingest,
  feeds: readonly SubscribedFeed[],
  signal: AbortSignal,
  onLapsed: (name: string) => void,
): Promise<void> {
  const { store, clock, transactions } = ingest;
  for (const feed of feeds) {
    await withLease(store, feedLease(feed), clock, signal, async () => {
      const latest = await findFeed(store, feed.name);
      if (latest?.sourceId !== feed.sourceId || timeToLapse(latest, await transactions.policy()) !== 0) return;
      await lapseFeed(ingest, latest, signal);
      await recount(store, heldBySource);
      onLapsed(feed.name);
    });
  }
}
