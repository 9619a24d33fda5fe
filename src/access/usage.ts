import { DAY, floorTo, isoTime } from '../core/time.js';
import type { Session } from '../store/store.js';
import { usageOf } from '../store/usage.js';
import { accountQuota } from './credentials.js';

const DAYS_SHOWN = 30;

/** An account's number of requests on each of the last 30 UTC days, ending with today. */
export async function dailyUsage(
  session: Session,
  accountId: string,
  now: number,
): Promise<{ start: string; live: number; test: number }[]> {
  const days = Array.from({ length: DAYS_SHOWN }, (_, index) => floorTo(now, DAY) - (DAYS_SHOWN - 1 - index) * DAY);
  const live = await usageOf(session, accountQuota(accountId, 'live'), DAY, days);
  const test = await usageOf(session, accountQuota(accountId, 'test'), DAY, days);
  return days.map((day) => ({ start: isoTime(day), live: live.get(day) ?? 0, test: test.get(day) ?? 0 }));
}
