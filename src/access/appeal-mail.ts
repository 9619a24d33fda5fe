import { defang } from '../core/defang.js';
import { messageOf } from '../core/failure.js';
import { excerpt } from '../core/text.js';
import { type Clock, DAY, MINUTE } from '../core/time.js';
import { markAppealTold, untoldAppeals } from '../store/appeals.js';
import type { Store } from '../store/store.js';
import type { Appeal } from '../store/tables/access.js';
import { normaliseEmail } from './accounts.js';
import { isRefusedForGood, type SendMail } from './mail.js';

const AT_A_TIME = 50;
const RETRY_AFTER: number = 10 * MINUTE;
const GIVE_UP_AFTER: number = 3 * DAY;

interface Needs {
  store: Store;
  clock: Clock;
  sendMail: SendMail;
  /** How to reach the operator. */
  contact: string | undefined;
  warn(message: string): void;
}

/** Mails each appellant the outcome of their appeal. A mail that fails is retried later, and delays no other mail. */
export class AppealMailer {
  private readonly retryAt = new Map<string, number>();

  constructor(private readonly needs: Needs) {}

  async tellAll(signal: AbortSignal): Promise<void> {
    const { store, clock } = this.needs;
    for (const [id, at] of this.retryAt) if (at <= clock()) this.retryAt.delete(id);
    for (const appeal of await untoldAppeals(store, [...this.retryAt.keys()], AT_A_TIME)) {
      if (signal.aborted) return;
      if (await this.tell(appeal)) await store.write((session) => markAppealTold(session, appeal.id, clock()));
      else this.retryAt.set(appeal.id, clock() + RETRY_AFTER);
    }
  }

  /** Returns false if the mail failed and should be tried again. */
  private async tell(appeal: Appeal): Promise<boolean> {
    const { sendMail, contact, clock, warn } = this.needs;
    const address = addressIn(appeal.contact);
    if (!address || clock() - (appeal.decidedAt ?? 0) > GIVE_UP_AFTER) return true;
    try {
      await sendMail(address, `Your appeal was ${appeal.status}`, outcomeText(appeal, contact));
      return true;
    } catch (error) {
      warn(`The outcome of the appeal ${appeal.id} could not be mailed: ${excerpt(messageOf(error), 300)}`);
      return isRefusedForGood(error);
    }
  }
}

function addressIn(contact: string): string | undefined {
  try {
    return normaliseEmail(contact);
  } catch {
    return undefined;
  }
}

/** The appellant's own words are left out, since nobody has checked that the address is theirs. */
function outcomeText({ domain, status, answer }: Appeal, contact: string | undefined): string {
  const paragraphs = [
    `The operator has ${status} your appeal for ${defang(domain)}.`,
    answer && `The operator's answer:\n${defang(answer)}`,
    'The status link that you got when you appealed shows whether the name is listed now.',
    contact && `To reach the operator: ${contact}`,
  ];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}
