import { DAY, SECOND } from '../../core/time.js';

/** A profile may ask this many times as often as one client. */
export const CLIENTS_A_PROFILE = 10;
/** Refusals a second to each network that the resolver doesn't serve. Further UDP queries get no reply at all. */
export const MOST_REFUSALS = 100;
/** Large UDP answers a second to a public address, which can be forged. Further ones must be asked for over TCP. */
export const MOST_LARGE_ANSWERS = 50;
export const SMALL_ANSWER_BYTES = 512;

/** Queries that wait for an upstream: in all, of one profile, and of one client. */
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
/** How long after its end an answer may still be served while the upstreams are down (RFC 8767). */
export const LONGEST_STALE: number = 3 * DAY;
/** How long a client waits for a fresh answer before it gets a stale one, and the same once all upstreams have failed. */
export const STALE_AFTER: number = SECOND;
export const STALE_AFTER_IN_OUTAGE = 100;

/** How long an upstream has before the next one is asked as well. */
export const UPSTREAM_PATIENCE = 500;
/** How long a slow, failed or looping upstream is passed over. */
export const UPSTREAM_REST: number = 30 * SECOND;

/** In seconds. Devices remember a block for this long, so it is short enough for an allow to be felt soon. */
export const BLOCK_TTL = 10;
/** Lookups that wait to be written to the history. Past this they are counted and dropped, and answers go on. */
export const MOST_UNRECORDED_BYTES: number = 8 * 2 ** 20;
