import { ApiError } from './errors.js';

const FIRST_WAIT = 250;
const LONGEST_WAIT = 10_000;
/** A limit can be raised, or a plan changed, long before the time that the service named. */
const LONGEST_ASKED_WAIT = 300_000;

/** Milliseconds to wait after a failure that `earlier` others came before. Callers that failed together spread out. */
export function backOff(earlier: number, error: unknown): number {
  const asked = (error instanceof ApiError && error.retryAfter) || 0;
  const doubled = Math.min(FIRST_WAIT * 2 ** earlier, LONGEST_WAIT) * (1 + Math.random() / 2);
  return Math.max(doubled, Math.min(asked, LONGEST_ASKED_WAIT));
}
