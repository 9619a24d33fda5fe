import { MINUTE, SECOND } from '../../core/time.js';

export const MOST_CONNECTIONS = 2000;
/** For an IPv4 address or an IPv6 /64. */
export const MOST_CONNECTIONS_PER_ADDRESS = 500;

/** For a whole query to arrive, so that a drip of bytes can't hold a connection. */
export const IDLE_TIME: number = 10 * SECOND;
/** For one message of a transfer to be made and taken. */
export const STALL_TIME: number = MINUTE;
export const TRANSFER_TIME: number = 15 * MINUTE;

/** A difference stays in memory until it is sent. Past this many names in all, a larger one gives way to the whole zone. */
export const MOST_NAMES_IN_DIFFERENCES = 2_000_000;
export const SMALL_DIFFERENCE = 1000;
/** A difference of more names than this counts against the plan's transfers, as a whole zone does. */
export const LARGE_DIFFERENCE = 50_000;

/** These two are for each IPv4 /24 or IPv6 /56. 200 secondaries that are notified 20 times a second ask 4,000 times. */
export const MOST_UDP_ANSWERS_PER_SECOND = 5000;
export const MOST_UDP_ERRORS_PER_SECOND = 100;
/** Queries that wait for a serial, which bounds memory when the store is slow. */
export const MOST_UDP_WAITING = 5000;

export const NOTIFY_GAP = 50;
/** The wait before each further try of an unanswered NOTIFY. */
export const NOTIFY_RETRIES: readonly number[] = [SECOND, 2 * SECOND, 4 * SECOND, 8 * SECOND];

/** In seconds. BIND stops blocking when a zone expires, so that takes a month. */
export const ZONE_TIMERS = { ttl: 60, refresh: 30, retry: 10, expire: 30 * 86_400, minimum: 60 } as const;
