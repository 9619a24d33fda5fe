import { setImmediate as nextTurn } from 'node:timers/promises';
import { usableGrantsOf } from '../../access/grants.js';
import { type MailChoice, URGENT } from '../../core/alert.js';
import { DAY, floorTo, HOUR, SECOND } from '../../core/time.js';
import { withContext } from '../../publish/alerts.js';
import { alertsAfter, alertsOfAccounts, type NamedAlert } from '../../store/alerts.js';
import { mailingOf, peopleWithAlertsAfter, saveMailProgress } from '../../store/mailings.js';
import { readState } from '../../store/state.js';
import type { Account } from '../../store/tables/access.js';
import type { Mailing } from '../../store/tables/alerts.js';
import { alertLetter, MOST_IN_A_MAIL } from './alert-letter.js';
import type { Postbox } from './postbox.js';

const READ_AT_ONCE = 2000;
/** The daily digest is sent this long after midnight UTC. */
const DIGEST_AT: number = 6 * HOUR;
/** Alerts older than this are not mailed, so that setting up mail for the first time doesn't send a backlog. */
const STALE_AFTER: number = 3 * DAY;
/**
 * After a mail, the next one waits this long. Each further wait is four times as long, so that a flood of alerts causes
 * only a few mails.
 */
const FIRST_GAP: number = 5 * SECOND;
const LONGEST_GAP: number = HOUR;

function goesAtOnce({ urgency }: NamedAlert, choice: MailChoice): boolean {
  return choice === 'all' || (choice === 'urgent' && urgency >= URGENT);
}

function gapAfter(streak: number): number {
  return streak === 0 ? 0 : Math.min(FIRST_GAP * 4 ** (streak - 1), LONGEST_GAP);
}

/** Mails each person the alerts of their accounts: some at once, and the rest in a daily digest. */
export class AlertMailer {
  /** The newest alert and the digest time that have been dealt with. There is no work until one of them changes. */
  private settled = { lastAlertId: -1, digestDue: 0 };

  constructor(private readonly postbox: Postbox) {}

  async tellAll(signal: AbortSignal): Promise<void> {
    const { store, clock } = this.postbox;
    const { lastAlertId } = await readState(store);
    const digestDue = floorTo(clock() - DIGEST_AT, DAY) + DIGEST_AT;
    const forEach = async (
      place: 'sentUpTo' | 'digestUpTo',
      tell: (account: Account) => Promise<boolean>,
    ): Promise<boolean> => {
      let isDone = true;
      for (const account of await peopleWithAlertsAfter(store, place))
        if (signal.aborted || (this.postbox.reaches(account) && !(await tell(account)))) isDone = false;
      return isDone;
    };
    if (lastAlertId !== this.settled.lastAlertId && (await forEach('sentUpTo', (account) => this.tellAtOnce(account))))
      this.settled.lastAlertId = lastAlertId;
    if (
      digestDue !== this.settled.digestDue &&
      (await forEach('digestUpTo', (account) => this.digest(account, digestDue)))
    )
      this.settled.digestDue = digestDue;
  }

  /** This method and `digest` return true when they are finished, and false when they must be tried again later. */
  private async tellAtOnce(account: Account): Promise<boolean> {
    const { store, clock } = this.postbox;
    const { choice, sentUpTo, sentAt, streak } = await mailingOf(store, account.id);
    const quiet = Math.abs(clock() - sentAt);
    if (quiet < gapAfter(streak) || this.postbox.isWaiting(account)) return false;
    const news = await this.gather(account, sentUpTo, Number.POSITIVE_INFINITY, (alert) => goesAtOnce(alert, choice));
    const sent = news.total > 0 ? { sentAt: clock(), streak: quiet > 2 * LONGEST_GAP ? 1 : streak + 1 } : {};
    return this.send(account, news, false, { sentUpTo: news.upTo, ...sent });
  }

  private async digest(account: Account, due: number): Promise<boolean> {
    const { choice, digestUpTo } = await mailingOf(this.postbox.store, account.id);
    if (this.postbox.isWaiting(account)) return false;
    const news = await this.gather(account, digestUpTo, due, (alert) => !goesAtOnce(alert, choice));
    return news.upTo === digestUpTo || this.send(account, news, true, { digestUpTo: news.upTo });
  }

  private async gather(
    account: Account,
    after: number,
    before: number,
    isWanted: (alert: NamedAlert) => boolean,
  ): Promise<News> {
    const { store, clock } = this.postbox;
    const reader = alertsOfAccounts([...(await usableGrantsOf(store, account)).values()].map((grant) => grant.account));
    const news: News = { first: [], total: 0, upTo: after };
    for (let isFull = true; isFull; await nextTurn()) {
      const page = (await alertsAfter(store, reader, news.upTo, READ_AT_ONCE)).filter(
        ({ createdAt }) => createdAt < before,
      );
      const wanted = page.filter(
        (alert) => !alert.handled && alert.createdAt > clock() - STALE_AFTER && isWanted(alert),
      );
      news.first = [...news.first, ...wanted].sort((a, b) => b.urgency - a.urgency).slice(0, MOST_IN_A_MAIL);
      news.total += wanted.length;
      news.upTo = page.at(-1)?.id ?? news.upTo;
      isFull = page.length === READ_AT_ONCE;
    }
    return news;
  }

  private async send(
    account: Account,
    { first, total }: News,
    isDigest: boolean,
    progress: Partial<Mailing>,
  ): Promise<boolean> {
    const { store, url } = this.postbox;
    if (
      total > 0 &&
      !(await this.postbox.send(account, alertLetter(await withContext(store, first), total, isDigest, url)))
    )
      return false;
    await store.write((session) => saveMailProgress(session, account.id, progress));
    return true;
  }
}

/** The most urgent alerts for one mail, the total number of alerts, and the id of the last alert that was examined. */
interface News {
  first: NamedAlert[];
  total: number;
  upTo: number;
}
