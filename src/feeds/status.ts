import { formatDuration, isoTime, isoTimeOrNull, NEVER } from '../core/time.js';
import type { Ingest } from '../ingest/ingest.js';
import { heldBySource, reachBySource } from '../store/feed-worth.js';
import { allFeeds } from '../store/feeds.js';
import { BUNDLES, CATALOGUE, confidenceOf, purposeOf } from './catalogue.js';
import { isStale, SHRUNK, timeToLapse, wasSetBack } from './schedule.js';
import { shownUrl } from './shown-url.js';
import { entryOf, KEY_PLACE } from './subscriptions.js';

/** If there are more unlisted names than this, a request gets the last saved counts instead of counting afresh. */
const MOST_COUNTED = 2000;

export function catalogueRecords() {
  return CATALOGUE.map((feed) => {
    const { name, title, use, type, terms, credit, url, advice, copies = [] } = feed;
    const gives = purposeOf(feed) ?? type ?? 'by tag';
    return {
      name,
      title,
      use,
      gives,
      terms,
      credit,
      url,
      advice,
      needs_key: url.includes(KEY_PLACE),
      confidence: confidenceOf(feed),
      copies: [...copies],
      bundles: Object.keys(BUNDLES).filter((bundle) => BUNDLES[bundle]?.(feed)),
    };
  });
}

/** Describes every feed. The work is bounded unless `exact` is set, which only a caller with its own thread may do. */
export async function feedRecords({ store, clock, transactions }: Ingest, { exact }: { exact?: boolean } = {}) {
  const held = await heldBySource(store, exact ? undefined : MOST_COUNTED);
  const reach = await reachBySource(store, exact ? undefined : 10 * MOST_COUNTED);
  const policy = await transactions.policy();
  const now = clock();
  return (await allFeeds(store)).map((feed) => ({
    name: feed.name,
    url: shownUrl(feed.url ?? entryOf(feed)?.url ?? ''),
    type: purposeOf(feed) ?? feed.type,
    audience: feed.audience,
    restricted: feed.restricted === 1,
    has_header: feed.header !== null,
    recent_only: feed.recentOnly === 1,
    interval: formatDuration(feed.interval),
    last_good_pull: isoTimeOrNull(feed.lastGoodAt),
    next_pull: isoTime(wasSetBack(feed, now) ? now : feed.nextPullAt),
    entries: feed.entries,
    own_confidence: feed.confidence,
    max_age: feed.maxAge === null ? null : feed.maxAge ? formatDuration(feed.maxAge) : '0',
    confidence: feed.protects ? null : (feed.feedConfidence ?? policy.defaultConfidence),
    counted: feed.lastGoodAt !== null && (reach !== undefined || feed.isCounted === 1),
    unique: (reach?.(feed.sourceId) ?? feed).uniqueNames,
    held: (held?.(feed.sourceId) ?? feed).held,
    allowed: (held?.(feed.sourceId) ?? feed).allowed,
    blocks: (reach?.(feed.sourceId) ?? feed).blocks,
    skipped: feed.skipped,
    last_error: feed.lastError,
    shrunk: feed.lastError?.includes(SHRUNK) ?? false,
    stale: isStale(feed, now),
    expires_at: isoTimeOrNull(now + (timeToLapse(feed, policy) ?? NEVER)),
  }));
}
