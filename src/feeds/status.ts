import { formatDuration, isoTime, isoTimeOrNull } from '../core/time.js';
import type { Ledger } from '../ingest/transaction.js';
import { allFeeds, heldBySource, type SubscribedFeed } from '../store/feeds.js';
import { CATALOGUE } from './catalogue.js';
import { isStale } from './schedule.js';
import { entryOf } from './subscriptions.js';

export function catalogueRecords() {
  return CATALOGUE.map(({ name, title, use, type, protects, terms, credit, url, advice }) => {
    const gives = protects ? 'protection' : (type ?? 'by tag');
    return { name, title, use, gives, terms, credit, url, advice };
  });
}

/** A login, a query or a long token in the path may be a key. */
function shownUrl(feed: SubscribedFeed): string | null {
  const url = URL.parse(feed.url ?? entryOf(feed)?.url ?? '');
  return url && `${url.origin}${url.pathname.replace(/\/[A-Za-z0-9]{24,}/g, '/...')}${url.search ? '?...' : ''}`;
}

export async function feedRecords({ store, clock }: Ledger) {
  const held = await heldBySource(store);
  return (await allFeeds(store)).map((feed) => ({
    name: feed.name,
    url: shownUrl(feed),
    type: feed.protects ? 'protection' : feed.type,
    interval: formatDuration(feed.interval),
    last_good_pull: isoTimeOrNull(feed.lastGoodAt),
    next_pull: isoTime(feed.nextPullAt),
    entries: feed.entries,
    held: held.get(feed.sourceId) ?? 0,
    skipped: feed.skipped,
    last_error: feed.lastError,
    stale: isStale(feed, clock()),
  }));
}
