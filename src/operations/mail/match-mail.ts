import { peopleWithRole } from '../../access/grants.js';
import { defang } from '../../core/defang.js';
import { excerpt, plural } from '../../core/text.js';
import { DAY, HOUR, SECOND } from '../../core/time.js';
import { watchOwnerOf } from '../../ingest/watches/owners.js';
import { OPERATOR } from '../../store/alerts.js';
import { mailingOf } from '../../store/mailings.js';
import { readState } from '../../store/state.js';
import type { Account } from '../../store/tables/access.js';
import { firstMatchIdAt, matchMailingOf, ownersWithMatchesAfter } from '../../store/watch-matches.js';
import type { WatchOwner } from '../../store/watches.js';
import { describeMatch, pageOfMatches, type ShownMatch } from '../watch-matches.js';
import type { Letter, Postbox } from './postbox.js';

const MOST_NAMED = 20;
const MOST_READ = 500;
const RETRIES_AT_ONCE = 10;
/** Matches older than this are not mailed, so that setting up mail for the first time doesn't send a backlog. */
const STALE_AFTER: number = 3 * DAY;
/**
 * This many mails are sent without a pause. After that, each wait is four times as long as the last, so that a flood of
 * matches causes only a few mails.
 */
const PROMPT_MAILS = 5;
const FIRST_GAP: number = 15 * SECOND;
const LONGEST_GAP: number = HOUR;

function gapAfter(streak: number): number {
  return streak < PROMPT_MAILS ? 0 : Math.min(FIRST_GAP * 4 ** (streak - PROMPT_MAILS), LONGEST_GAP);
}

function letterOf(matches: readonly ShownMatch[], more: boolean, url: string): Letter {
  const [{ name = '', watched = '' } = {}] = matches;
  const others =
    matches.length > 1 ? `, and ${more ? 'over ' : ''}${plural(matches.length - 1, 'more match', 'more matches')}` : '';
  return {
    subject: `Reefbell: ${defang(excerpt(name))} looks like ${defang(watched)}${others}`,
    paragraphs: [
      ...matches.slice(0, MOST_NAMED).map((match) => defang(describeMatch(match))),
      `A match is a likeness of names, and no proof. All matches, with the evidence for a takedown: ${url}/watches`,
    ],
  };
}

/** Mails new watch matches to the technicians and owners of the account that has the watch. */
export class MatchMailer {
  /** For every match up to this id, the watch's owner has either been mailed or is in `waiting`. */
  private seen: number = 0;
  /** The watch owners that still have a person to be mailed. Each round retries only a few, so that it stays short. */
  private readonly waiting: Set<string> = new Set();

  constructor(private readonly postbox: Postbox) {}

  async tellAll(signal: AbortSignal): Promise<void> {
    const { store, clock } = this.postbox;
    const { lastMatchId } = await readState(store);
    const after = Math.max(this.seen, firstMatchIdAt(clock() - STALE_AFTER));
    const fresh = lastMatchId === this.seen ? [] : await ownersWithMatchesAfter(store, after);
    for (const owner of new Set([...fresh, ...[...this.waiting].slice(0, RETRIES_AT_ONCE)])) {
      const isDone = await this.tellPeopleOf(owner, lastMatchId, signal);
      this.waiting.delete(owner);
      if (!isDone) this.waiting.add(owner);
    }
    this.seen = lastMatchId;
  }

  private async tellPeopleOf(owner: string, lastId: number, signal: AbortSignal): Promise<boolean> {
    const { store } = this.postbox;
    const watcher = await watchOwnerOf(store, owner);
    if (watcher?.owner !== owner) return true;
    let isDone = true;
    for (const person of await peopleWithRole(store, owner === OPERATOR ? null : owner, 'technician'))
      if (signal.aborted || (this.postbox.reaches(person) && !(await this.tell(person, watcher, lastId))))
        isDone = false;
    return isDone;
  }

  /**
   * Mails a person a watcher's new matches, and returns false if the mail must be tried again later. `lastId` is the
   * newest match's id as it was before this call.
   */
  private async tell(person: Account, watcher: WatchOwner, lastId: number): Promise<boolean> {
    const { store, clock, url } = this.postbox;
    const { choice } = await mailingOf(store, person.id);
    const mailing = await matchMailingOf(store, person.id, watcher.owner);
    const quiet = Math.abs(clock() - mailing.sentAt);
    if (
      choice !== 'none' &&
      (quiet < (choice === 'daily' ? DAY : gapAfter(mailing.streak)) || this.postbox.isWaiting(person))
    )
      return false;
    const from = Math.max(mailing.sentUpTo, firstMatchIdAt(clock() - STALE_AFTER));
    const { matches, upTo, more } = await pageOfMatches(store, watcher, { from, isForNotice: true }, MOST_READ);
    if (upTo === from) return true;
    const isSent = choice !== 'none' && matches.length > 0;
    if (isSent && !(await this.postbox.send(person, letterOf(matches, more, url)))) return false;
    // After a flood of matches, skip the rest of them, so that the whole flood causes one mail.
    const isFlood = matches.length === MOST_READ;
    const sent = isSent && {
      sentAt: clock(),
      streak: quiet > 2 * gapAfter(Math.max(mailing.streak, PROMPT_MAILS)) ? 1 : mailing.streak + 1,
    };
    await store.write((session) =>
      session.upsert('matchMailings', [{ ...mailing, ...sent, sentUpTo: isFlood ? Math.max(upTo, lastId) : upTo }]),
    );
    return isFlood || !more;
  }
}
