import { MINUTE, SECOND } from '../../core/time.js';

export const MOST_CONNECTIONS = 2000;
/** The limit for one IPv4 address or IPv6 /64. */
export const MOST_CONNECTIONS_PER_ADDRESS = 500;

/** A whole query must arrive within this time, so that a slow drip of bytes can't hold a connection open. */
export const IDLE_TIME: number = 10 * SECOND;
/** The time allowed for building and sending one message of a transfer. */
export const STALL_TIME: number = MINUTE;
export const TRANSFER_TIME: number = 15 * MINUTE;

/**
 * An IXFR's difference stays in memory until it is sent. If all differences together would have more names than this,
 * the whole zone is sent instead of any difference that is larger than `SMALL_DIFFERENCE`.
 */
export const MOST_NAMES_IN_DIFFERENCES = 2_000_000;
export const SMALL_DIFFERENCE = 1000;
/** A difference of more names than this counts against the plan's transfers, as a whole zone does. */
export const LARGE_DIFFERENCE = 50_000;

/**
 * These two limits are for each IPv4 /24 or IPv6 /56. They allow for 200 secondaries in one network that are notified
 * 20 times a second, and so send 4,000 queries a second.
 */
export const MOST_UDP_ANSWERS_PER_SECOND = 5000;
export const MOST_UDP_ERRORS_PER_SECOND = 100;
/** The most UDP queries that may wait for their answer, which bounds memory when the store is slow. */
export const MOST_UDP_WAITING = 5000;

export const NOTIFY_GAP = 50;
/** The wait before each further try of an unanswered NOTIFY. */
export const NOTIFY_RETRIES: readonly number[] = [SECOND, 2 * SECOND, 4 * SECOND, 8 * SECOND];

/** In seconds. BIND stops blocking when a zone expires, so the expiry time is a whole month. */
export const ZONE_TIMERS = { ttl: 60, refresh: 30, retry: 10, expire: 30 * 86_400, minimum: 60 } as const;
