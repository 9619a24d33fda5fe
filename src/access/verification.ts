import { createHmac } from 'node:crypto';
import { Failure } from '../core/failure.js';
import { DAY } from '../core/time.js';
import type { Session } from '../store/store.js';
import type { Account } from '../store/tables/access.js';
import { existingAccount, saveAccount } from './accounts.js';
import { hashOf } from './secrets.js';

const LINK_LASTS: number = DAY;

function signed(accountId: string, expiresAt: number, key: string): string {
  return `${expiresAt}_${createHmac('sha256', key).update(`verify ${accountId} ${expiresAt}`).digest('hex')}`;
}

/** Returns the mail's subject and text. The token is in the link's fragment, so no server or proxy can log it. */
export function verificationMail(account: Account, url: string, key: string, now: number): [string, string] {
  const paragraphs = [
    'To confirm that this address is yours, open this link within a day:',
    `${url}/verify#${signed(account.id, now + LINK_LASTS, key)}`,
    `If you didn't sign up, ignore this mail, or take the account over by setting a password at ${url}/forgot`,
  ];
  return ['Verify your address for Reefbell', `${paragraphs.join('\n\n')}\n`];
}

/**
 * Verifying needs a sign-in as well as the link. Otherwise a stranger could sign up with someone's address, and the
 * address's true owner could verify the stranger's account just by opening the mailed link.
 */
export async function verifyAddress(
  session: Session,
  signedIn: Account,
  { token, key }: { token: string; key: string },
  now: number,
): Promise<void> {
  const { id, email } = await existingAccount(session, signedIn.email);
  const expiresAt = Number.parseInt(token, 10);
  // Hashes are compared, so that the comparison's duration reveals nothing about the right token.
  if (!(expiresAt > now) || hashOf(token) !== hashOf(signed(id, expiresAt, key)))
    throw new Failure(`This link has expired, or is not for ${email}; ask for a new one.`);
  await saveAccount(session, email, { verified: 1, unproven: 0 }, now);
}
