import type { Policy } from '../core/policy.js';
import { HOUR, MINUTE } from '../core/time.js';
import type { Feed } from '../store/tables/feeds.js';

const FIRST_RETRY: number = MINUTE;
const LONGEST_RETRY: number = 6 * HOUR;
/** The wait between pulls varies at random, so that many services don't all pull a feed at the same moment. */
const JITTER = 0.1;
const MISSED_PULLS = 3;
/** Nodes' clocks may differ by this much. */
const CLOCK_SLACK: number = MINUTE;

/** This text in a pull's error shows that the feed shrank, and that the operator must accept the loss. */
export const SHRUNK = 'which is more than half';

/** The values to which a successful pull resets a feed's failure fields. */
export const HEALTHY = { lastError: null, failures: 0, failingFor: 0 } as const;

export function feedLease({ sourceId }: Pick<Feed, 'sourceId'>): string {
  return `feed ${sourceId}`;
}

/** Whether the clock has gone back since the next pull was planned. */
export function wasSetBack({ scheduledAt }: Pick<Feed, 'scheduledAt'>, now: number): boolean {
  return scheduledAt > now + CLOCK_SLACK;
}

export function isDue(feed: Pick<Feed, 'nextPullAt' | 'scheduledAt'>, now: number): boolean {
  return feed.nextPullAt <= now || wasSetBack(feed, now);
}

/**
 * How much longer the service may run before a failing feed's evidence expires. Returns undefined if it won't expire. A
 * protection feed's rules are kept however old they are, since losing them could only get innocent names listed.
 */
export function timeToLapse(
  { protects, entries, failures, failingFor }: Feed,
  { lifetime }: Policy,
): number | undefined {
  return protects || entries === 0 || failures === 0 ? undefined : Math.max(0, lifetime.feed - failingFor);
}

/** How long to wait after a pull. After failures the wait doubles, from a minute. `chance` is random, from 0 to 1. */
export function nextWait(interval: number, failures: number, retryAfter: number, chance: number): number {
  const backOff = Math.min(Math.min(FIRST_RETRY, interval) * 2 ** Math.min(failures - 1, 30), LONGEST_RETRY);
  return Math.round(Math.max(failures > 0 ? backOff : interval, retryAfter) * (1 + JITTER * chance));
}

/** A feed is stale when it has gone three of its intervals without a good pull. */
export function isStale(
  feed: Pick<Feed, 'lastGoodAt' | 'interval' | 'failingFor'> & { createdAt: number },
  now: number,
): boolean {
  return Math.max(now - (feed.lastGoodAt ?? feed.createdAt), feed.failingFor) > MISSED_PULLS * feed.interval;
}
