import type { Logger } from 'pino';
import { feedLease, isDue } from '../feeds/schedule.js';
import type { Ingest } from '../ingest/ingest.js';
import { allFeeds, deleteStep, firstStepKey, type SubscribedFeed } from '../store/feeds.js';
import { isLeased } from '../store/leases.js';
import { FeedExpiry } from './feed-expiry.js';

/**
 * A round handles the feeds that fell due together. Two rounds may run, so that a hung feed delays only its own round.
 */
const MOST_ROUNDS = 2;

export type FeedTask = 'pull' | 'lapse';

/** Pulls or expires some feeds, usually on a worker thread. A round records its own failures and never throws. */
export type Round = (task: FeedTask, feeds: SubscribedFeed[], signal: AbortSignal) => Promise<void>;

/** Starts the pulls that are due, and expires the evidence of feeds that have been failing for too long. */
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
    // A feed that is due is pulled once more before its evidence expires, because the pull may succeed.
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

  /**
   * A feed that is removed during a pull leaves its planned writes ("steps") in the store. Each call deletes only one,
   * to keep the work on the main thread small.
   */
  private async dropStrayStep(): Promise<void> {
    const { store } = this.ingest;
    const first = await firstStepKey(store);
    if (first && !(await allFeeds(store)).some(({ sourceId }) => sourceId === first.sourceId))
      await store.write((session) => deleteStep(session, first.sourceId, first.step));
  }
}
