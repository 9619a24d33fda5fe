import { ApiError } from './errors.js';

const FIRST_WAIT = 250;
const LONGEST_WAIT = 10_000;
/**
 * The longest Retry-After that is obeyed. The caller's limit may be raised, or its plan changed, long before the
 * server's stated wait is over.
 */
const LONGEST_ASKED_WAIT = 300_000;

/**
 * Returns the milliseconds to wait after a failure. `earlier` is the number of failures before this one. The wait is
 * partly random, so that clients that failed together don't retry together.
 */
export function backOff(earlier: number, error: unknown): number {
  const asked = (error instanceof ApiError && error.retryAfter) || 0;
  const doubled = Math.min(FIRST_WAIT * 2 ** earlier, LONGEST_WAIT) * (1 + Math.random() / 2);
  return Math.max(doubled, Math.min(asked, LONGEST_ASKED_WAIT));
}
