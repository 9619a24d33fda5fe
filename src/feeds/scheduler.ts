import { lapseFeed } from '../ingest/feed.js';
import type { Ledger } from '../ingest/transaction.js';
import { allFeeds, findFeed, type SubscribedFeed } from '../store/feeds.js';
import { withLease } from '../store/leases.js';
import { feedLease } from './pull.js';

/** More than one, so that a feed that hangs holds up only those that fell due with it. */
const MOST_ROUNDS = 2;

/** Pulls some feeds, wherever the wiring runs that. It records failures itself, and doesn't throw. */
export type Round = (feeds: SubscribedFeed[], signal: AbortSignal) => Promise<void>;

/** Starts pulls that are due, and ends the evidence of feeds that have been failing for too long. */
export class Scheduler {
  private readonly rounds = new Map<Promise<void>, SubscribedFeed[]>();

  constructor(
    private readonly ledger: Ledger,
    private readonly round: Round,
  ) {}

  async tick(signal: AbortSignal): Promise<void> {
    const { store, clock } = this.ledger;
    const busy = [...this.rounds.values()].flat();
    const idle = (await allFeeds(store)).filter((feed) => !busy.some(({ sourceId }) => sourceId === feed.sourceId));

    const due = idle.filter((feed) => feed.nextPullAt <= clock());
    if (due.length > 0 && this.rounds.size < MOST_ROUNDS) {
      const running: Promise<void> = this.round(due, signal).finally(() => this.rounds.delete(running));
      this.rounds.set(running, due);
    }
    // A feed that is due gets its chance first: the server may only have been off.
    for (const feed of idle.filter((other) => !due.includes(other) && this.hasLapsed(other))) {
      await withLease(store, feedLease(feed), clock, signal, async () => {
        const latest = await findFeed(store, feed.name);
        if (latest && this.hasLapsed(latest)) await lapseFeed(this.ledger, latest, signal);
      });
    }
  }

  async settled(): Promise<void> {
    await Promise.all(this.rounds.keys());
  }

  /** Protection is kept however old it is, since losing it could only list innocent names. */
  private hasLapsed({ protects, entries, lastGoodAt }: SubscribedFeed): boolean {
    const { clock, policy } = this.ledger;
    return !protects && entries > 0 && (lastGoodAt ?? 0) + policy.lifetime.feed <= clock();
  }
}
