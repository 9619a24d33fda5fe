import { HOUR, MINUTE } from '../core/time.js';
import type { Feed } from '../store/tables.js';

const FIRST_RETRY: number = MINUTE;
const LONGEST_RETRY: number = 6 * HOUR;
/** Spreads pulls out, so that many services don't all come at once. */
const JITTER = 0.1;
const MISSED_PULLS = 3;

/** How long to wait after a pull. Failures back off from a minute, doubling. `chance` is from 0 to 1. */
export function nextWait(interval: number, failures: number, retryAfter: number, chance: number): number {
  const backOff = Math.min(Math.min(FIRST_RETRY, interval) * 2 ** Math.min(failures - 1, 30), LONGEST_RETRY);
  return Math.round(Math.max(failures > 0 ? backOff : interval, retryAfter) * (1 + JITTER * chance));
}

/** A feed is stale when it has gone three of its intervals without a good pull. */
export function isStale(feed: Pick<Feed, 'lastGoodAt' | 'interval'> & { createdAt: number }, now: number): boolean {
  return now - (feed.lastGoodAt ?? feed.createdAt) > MISSED_PULLS * feed.interval;
}
