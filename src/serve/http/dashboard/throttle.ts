import { addressQuota } from '../../../access/quotas.js';
import type { Limits } from '../../../core/plans.js';
import { overLimit } from '../gate.js';
import type { RequestContext } from './handler.js';

/** Each limit is a number of tries a minute and a number a day. These limits are separate from the API's quotas. */
const THROTTLES = {
  browsing: [600, null],
  changes: [120, 1000],
  checks: [30, 500],
  appeals: [3, 5],
  reports: [3, 10],
  /** This limit is shared by all visitors. It bounds what the report form can add to the review queue. */
  'all reports': [30, 200],
  'sign-up': [5, 20],
  passwords: [10, 200],
  /**
   * Sign-in tries for one account, from any IP address. There is no daily limit, so that a stranger can't lock the
   * owner out for long.
   */
  guesses: [20, null],
  /** Limits the password reset mails that one IP address can request for one recipient. */
  mail: [2, 10],
  /**
   * Limits the password reset mails to one recipient, from any IP address. There is no daily limit, so that a stranger
   * can't use up the links that the address's real owner needs.
   */
  'password links': [2, null],
  'verification links': [2, 10],
  billing: [10, 200],
  /** A router may renew its linked address at any interval, so there is no daily limit. */
  links: [20, null],
  'allow requests': [10, 100],
} satisfies Record<string, [Limits['perMinute'], Limits['perDay']]>;

/**
 * Counts one try against `who`, which defaults to the caller's IP address. Refuses with 429 once the limit is reached.
 */
export async function throttle(
  { quotas, clock, proxies, request }: Pick<RequestContext, 'quotas' | 'clock' | 'proxies' | 'request'>,
  purpose: keyof typeof THROTTLES,
  who: string = proxies.networkOf(request),
): Promise<void> {
  const [perMinute, perDay] = THROTTLES[purpose];
  const allowance = await quotas.take(addressQuota(purpose, who), { perMinute, perDay, streams: 0 }, clock());
  if (!allowance.granted) throw overLimit(allowance, clock(), false);
}
