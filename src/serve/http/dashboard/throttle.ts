import { addressQuota } from '../../../access/quotas.js';
import type { Limits } from '../../../core/plans.js';
import { overLimit } from '../gate.js';
import type { RequestContext } from './handler.js';

/** A minute and a day. None of these touches the API's quotas. */
const THROTTLES = {
  browsing: [600, null],
  changes: [120, 1000],
  checks: [30, 500],
  appeals: [3, 5],
  reports: [3, 10],
  /** From everyone together, which bounds what the form can add to the review queue. */
  'all reports': [30, 200],
  'sign-up': [5, 20],
  passwords: [10, 200],
  /** For one account, from anywhere. With no daily limit, a stranger can't lock its owner out for long. */
  guesses: [20, null],
  /** For one recipient, from one address. */
  mail: [2, 10],
  /** For one recipient, from anywhere. With no daily limit, a squatter can't use up the true owner's links. */
  'password links': [2, null],
  'verification links': [2, 10],
  billing: [10, 200],
  /** A router renews its link as often as it likes, so there is no daily limit. */
  links: [20, null],
  'allow requests': [10, 100],
} satisfies Record<string, [Limits['perMinute'], Limits['perDay']]>;

/** Counts one try against the caller's address, or against `who`. */
export async function throttle(
  { quotas, clock, proxies, request }: Pick<RequestContext, 'quotas' | 'clock' | 'proxies' | 'request'>,
  purpose: keyof typeof THROTTLES,
  who: string = proxies.networkOf(request),
): Promise<void> {
  const [perMinute, perDay] = THROTTLES[purpose];
  const allowance = await quotas.take(addressQuota(purpose, who), { perMinute, perDay, streams: 0 }, clock());
  if (!allowance.granted) throw overLimit(allowance, clock(), false);
}
