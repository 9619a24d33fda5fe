import { OPERATOR_EMAIL } from '../../access/accounts.js';
import { isRefusedForGood, type SendMail } from '../../access/mail.js';
import { messageOf } from '../../core/failure.js';
import { excerpt } from '../../core/text.js';
import { type Clock, MINUTE } from '../../core/time.js';
import type { Store } from '../../store/store.js';
import type { Account } from '../../store/tables/access.js';

const RETRY_AFTER: number = MINUTE;

export interface Letter {
  subject: string;
  paragraphs: string[];
}

/** Sends the service's notification mails. If mail to an account fails, only that account waits a minute to retry. */
export class Postbox {
  private readonly failedAt = new Map<string, number>();

  constructor(
    readonly store: Store,
    readonly clock: Clock,
    /** The URL at which users reach the service. */
    readonly url: string,
    private readonly sendMail: SendMail,
    private readonly warn: (message: string) => void,
  ) {}

  /** An unverified address may belong to a stranger, and the account made at the first start has no real address. */
  reaches({ email, verified, suspended }: Account): boolean {
    return verified === 1 && !suspended && email !== OPERATOR_EMAIL;
  }

  isWaiting({ id }: Account): boolean {
    return Math.abs(this.clock() - (this.failedAt.get(id) ?? 0)) < RETRY_AFTER;
  }

  /** Returns true if the mail was sent or permanently refused, and false if it should be tried again. */
  async send(account: Account, { subject, paragraphs }: Letter): Promise<boolean> {
    if (this.isWaiting(account)) return false;
    try {
      await this.sendMail(account.email, subject, `${paragraphs.join('\n\n')}\n`);
      this.failedAt.delete(account.id);
      return true;
    } catch (error) {
      this.warn(`The account ${account.id} could not be mailed: ${excerpt(messageOf(error), 300)}`);
      this.failedAt.set(account.id, this.clock());
      return isRefusedForGood(error);
    }
  }
}
