import type { Logger } from 'pino';
import type { Policy } from '../core/policy.js';
import { plural } from '../core/text.js';
import { DAY, isoTime, MINUTE } from '../core/time.js';
import { isStale, timeToLapse } from '../feeds/schedule.js';
import type { Ingest } from '../ingest/ingest.js';
import { addFailingTime, type SubscribedFeed } from '../store/feeds.js';

/**
 * `turn` is called twice a second. A gap longer than this doesn't count as failing time, because the clock jumped, the
 * machine slept, or another node was the leader.
 */
const LONGEST_TURN: number = MINUTE;

/** Counts how long feeds fail while the service runs, and warns before their evidence expires. */
export class FeedExpiry {
  private lastTurn: number | undefined;
  private unsaved: number = 0;
  /** For each feed, how long the feed had been failing when the last warning about it was logged. */
  private readonly warned = new Map<number, number>();

  constructor(
    private readonly ingest: Ingest,
    private readonly log: Pick<Logger, 'warn'>,
  ) {}

  /** Returns the feeds whose evidence should now expire. A feed is returned only after a warning in an earlier call. */
  async turn(feeds: readonly SubscribedFeed[]): Promise<SubscribedFeed[]> {
    const policy = await this.ingest.transactions.policy();
    const failing = feeds.filter(({ failures }) => failures > 0);
    for (const id of this.warned.keys()) if (!failing.some(({ sourceId }) => sourceId === id)) this.warned.delete(id);
    const lapsed = failing.filter((feed) => timeToLapse(feed, policy) === 0 && this.warned.has(feed.sourceId));
    for (const feed of failing) this.warn(feed, policy);
    await this.count(failing.length > 0, policy);
    return lapsed;
  }

  private async count(isAnyFailing: boolean, { lifetime }: Policy): Promise<void> {
    const now = this.ingest.clock();
    const passed = now - (this.lastTurn ?? now);
    this.lastTurn = isAnyFailing ? now : undefined;
    if (passed > 0 && passed <= LONGEST_TURN) this.unsaved += passed;
    if (this.unsaved === 0 || this.unsaved < Math.min(MINUTE, lifetime.feed / 100)) return;
    const time = this.unsaved;
    this.unsaved = 0;
    await this.ingest.store.write((session) => addFailingTime(session, time));
  }

  /** Warns once the feed is stale or has failed for half of the time allowed, and then once a day. */
  private warn(feed: SubscribedFeed, policy: Policy): void {
    const { name, sourceId, failingFor, entries } = feed;
    const now = this.ingest.clock();
    const left = timeToLapse(feed, policy);
    if (left === undefined || !(isStale(feed, now) || left <= failingFor)) return;
    if (Math.abs(failingFor - (this.warned.get(sourceId) ?? Number.NEGATIVE_INFINITY)) < DAY) return;
    this.warned.set(sourceId, failingFor);
    const end = isoTime(now + left);
    this.log.warn(
      { feed: name, expires_at: end },
      `The feed ${name} is failing. Without a good pull, its ${plural(entries, 'entry', 'entries')} will expire at ${end}.`,
    );
  }
}
