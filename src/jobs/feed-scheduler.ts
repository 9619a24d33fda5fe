import type { Logger } from 'pino';
import { feedLease, isDue } from '../feeds/schedule.js';
import type { Ingest } from '../ingest/ingest.js';
import { allFeeds, deleteStep, firstStepKey, type SubscribedFeed } from '../store/feeds.js';
import { isLeased } from '../store/leases.js';
import { FeedExpiry } from './feed-expiry.js';

/** More than one, so that a feed that hangs holds up only those that fell due with it. */
const MOST_ROUNDS = 2;

export type FeedTask = 'pull' | 'lapse';

/** Does a task for some feeds, wherever the wiring runs that. It records failures itself, and doesn't throw. */
export type Round = (task: FeedTask, feeds: SubscribedFeed[], signal: AbortSignal) => Promise<void>;

/** Starts pulls that are due, and the lapse of feeds that have been failing for too long. */
export class FeedScheduler {
  private readonly rounds = new Map<Promise<void>, SubscribedFeed[]>();
  private readonly expiry: FeedExpiry;

  constructor(
    private readonly ingest: Ingest,
    private readonly round: Round,
    log: Pick<Logger, 'warn'>,
  ) {
    this.expiry = new FeedExpiry(ingest, log);
  }

  async tick(signal: AbortSignal): Promise<void> {
    const { store, clock } = this.ingest;
    const busy = new Set([...this.rounds.values()].flat().map(({ sourceId }) => sourceId));
    const feeds = await allFeeds(store);
    const due = feeds.filter((feed) => isDue(feed, clock()));
    // A feed that is due gets its chance first.
    const lapsed = (await this.expiry.turn(feeds)).filter((feed) => !due.includes(feed));
    await this.start('pull', due, busy, signal);
    await this.start('lapse', lapsed, busy, signal);
    await this.dropStrayStep();
  }

  async settled(): Promise<void> {
    await Promise.all(this.rounds.keys());
  }

  private async start(task: FeedTask, feeds: SubscribedFeed[], busy: Set<number>, signal: AbortSignal): Promise<void> {
    if (this.rounds.size >= MOST_ROUNDS) return;
    const { store, clock } = this.ingest;
    const idle: SubscribedFeed[] = [];
    for (const feed of feeds)
      if (!busy.has(feed.sourceId) && !(await isLeased(store, feedLease(feed), clock()))) idle.push(feed);
    if (idle.length === 0) return;
    const running: Promise<void> = this.round(task, idle, signal).finally(() => this.rounds.delete(running));
    this.rounds.set(running, idle);
  }

  /** A feed that is removed in mid-pull leaves steps behind. One a turn keeps the work on this thread small. */
  private async dropStrayStep(): Promise<void> {
    const { store } = this.ingest;
    const first = await firstStepKey(store);
    if (first && !(await allFeeds(store)).some(({ sourceId }) => sourceId === first.sourceId))
      await store.write((session) => deleteStep(session, first.sourceId, first.step));
  }
}
