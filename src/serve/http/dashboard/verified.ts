import { Refusal } from '../refusal.js';
import type { RequestContext } from './handler.js';

/** A service that has stopped sending mail can verify nobody, and so asks it of nobody. */
export function requireVerified({ account, sendMail }: Pick<RequestContext, 'account' | 'sendMail'>): void {
  if (sendMail && !account.verified)
    throw new Refusal(403, `Verify your address first, with the link that was mailed to ${account.email}`);
}
