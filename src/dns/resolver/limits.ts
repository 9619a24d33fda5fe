import { DAY, SECOND } from '../../core/time.js';

/** A profile's rate limit is this many times that of one client. */
export const CLIENTS_A_PROFILE = 10;
/** Refusals sent per second to each network that the resolver doesn't serve. Further UDP queries get no reply. */
export const MOST_REFUSALS = 100;
/** Large UDP answers sent per second to a public address, which may be forged. Further answers are truncated. */
export const MOST_LARGE_ANSWERS = 50;
export const SMALL_ANSWER_BYTES = 512;

/** How many queries may wait for an upstream: in total, for one profile, and for one client. */
export const MOST_WAITING = { all: 20_000, profile: 2000, client: 500 } as const;
/**
 * How many queries may wait for an upstream at once, each on a socket of its own. The limit is far above a profile's
 * share, so that one profile can't crowd out the others.
 */
export const MOST_UPSTREAM_QUERIES = 10_000;

export const CACHE_BYTES: number = 24 * 2 ** 20;
/** These three are in seconds. */
export const LONGEST_CACHED = 86_400;
export const LONGEST_CACHED_NEGATIVE = 3600;
export const STALE_TTL = 30;
/** How long after it expires an answer may still be served while the upstreams are down (RFC 8767). */
export const LONGEST_STALE: number = 3 * DAY;
/** How long a client waits for a fresh answer before it gets a stale one. The wait is shorter if all upstreams fail. */
export const STALE_AFTER: number = SECOND;
export const STALE_AFTER_IN_OUTAGE = 100;

/** How long an upstream has before the next one is asked as well. */
export const UPSTREAM_PATIENCE = 500;
/** How long a slow, failed or looping upstream is avoided. */
export const UPSTREAM_REST: number = 30 * SECOND;

/** In seconds. Devices cache a block for this long, so it is kept short to let an allow take effect soon. */
export const BLOCK_TTL = 10;
/** The most bytes of lookups that may wait for the history. Further lookups are answered but not recorded. */
export const MOST_UNRECORDED_BYTES: number = 8 * 2 ** 20;
