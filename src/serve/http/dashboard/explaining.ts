import type { Logger } from 'pino';
import { BillingFault } from '../../../access/billing.js';
import { Failure, Forbidden, Missing, Throttled, Unavailable } from '../../../core/failure.js';
import { SECOND } from '../../../core/time.js';
import { Refusal } from '../refusal.js';

/** In the dashboard and the operator's API, a fault that the user can fix is theirs to read. */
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
