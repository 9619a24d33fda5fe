import { addressQuota } from '../../../access/quotas.js';
import type { Limits } from '../../../core/plans.js';
import { overLimit } from '../gate.js';
import type { Visit } from './handler.js';

/** A minute and a day. None of these touches the API's quotas. */
const THROTTLES = {
  browsing: [600, null],
  changes: [120, 1000],
  checks: [30, 500],
  appeals: [3, 5],
  'sign-up': [5, 20],
  passwords: [10, 200],
  /** For one account, from anywhere. With no daily limit, a stranger can't lock its owner out for long. */
  guesses: [20, null],
  mail: [2, 10],
  billing: [10, 200],
} satisfies Record<string, [Limits['perMinute'], Limits['perDay']]>;

/** Counts one try against the caller's address, or against `who`. */
export async function throttle(
  { quotas, clock, proxies, request }: Pick<Visit, 'quotas' | 'clock' | 'proxies' | 'request'>,
  purpose: keyof typeof THROTTLES,
  who: string = proxies.networkOf(request),
): Promise<void> {
  const [perMinute, perDay] = THROTTLES[purpose];
  const allowance = await quotas.take(addressQuota(purpose, who), { perMinute, perDay, streams: 0 }, clock());
  if (!allowance.granted) throw overLimit(allowance, clock(), false);
}
