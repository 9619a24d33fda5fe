import type { Logger } from 'pino';
import { BillingFault } from '../../../access/billing.js';
import { Failure, Forbidden, Missing, Throttled, Unavailable } from '../../../core/failure.js';
import { SECOND } from '../../../core/time.js';
import { Refusal } from '../refusal.js';

/** Turns the failures that a user can fix into HTTP errors with their message, for the dashboard and the admin API. */
export function explaining<Result>(work: Promise<Result>, log: Logger): Promise<Result> {
  return work.catch((error: unknown) => {
    if (error instanceof BillingFault) {
      log.error(error.message);
      throw new Refusal(502, 'Stripe did not answer as it should; try again shortly');
    }
    if (error instanceof Throttled)
      throw new Refusal(429, error.message, ['Retry-After', `${Math.ceil(error.wait / SECOND)}`]);
    throw error instanceof Failure && !(error instanceof Unavailable)
      ? new Refusal(error instanceof Missing ? 404 : error instanceof Forbidden ? 403 : 400, error.message)
      : error;
  });
}
