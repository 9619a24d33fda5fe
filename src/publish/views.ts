import type { ChangesPage } from '../contract/changes.js';
import type { AddressReputation, DomainLookup } from '../contract/lookups.js';
import type { RecentQuery } from '../contract/recent.js';
import type { Period } from '../contract/stats.js';
import type { Cursor } from '../core/cursor.js';
import type { Policy } from '../core/policy.js';
import type { Clock } from '../core/time.js';
import type { Soon } from '../core/event-loop.js';
import { GuardCache } from '../store/guard-rules.js';
import { MIGRATIONS, versionOf } from '../store/migrate.js';
import { publicNames } from '../store/sources.js';
import type { Store } from '../store/store.js';
import { reputationOf } from '../views/address.js';
import { AnswerCache } from './answer-cache.js';
import { changesPage } from '../views/changes.js';
import { FrontPage } from './dashboard/front.js';
import { lookUpDomain } from '../views/domain.js';
import type { Follower } from '../views/follower.js';
import { Lists } from '../views/lists/lists.js';
import { recentPage } from '../views/recent.js';
import { statsFor } from './stats.js';
import { Stream } from './stream.js';

/** Everything that can be read from one store. The real data and the sandbox each have their own. */
export class Views {
  readonly lists: Lists;
  readonly stream: Stream;
  private readonly answers: AnswerCache;
  private readonly frontPage: FrontPage;
  private readonly guards = new GuardCache();

  constructor(
    private readonly store: Store,
    readonly follower: Follower,
    private readonly policy: Policy,
    private readonly clock: Clock,
    onError: (error: unknown) => void,
  ) {
    this.lists = new Lists(store, follower, clock);
    this.stream = new Stream(store, follower, onError);
    this.frontPage = new FrontPage(store);
    this.answers = new AnswerCache(follower, clock);
  }

  /** Why this node can't serve, if it can't. */
  async fault(): Promise<string | undefined> {
    try {
      await this.follower.poll();
      return (await versionOf(this.store)) > MIGRATIONS.length
        ? 'The store was upgraded by a newer Reefbell; upgrade this node'
        : undefined;
    } catch {
      return 'The store cannot be read; the log has the cause';
    }
  }

  recent(query: RecentQuery): Soon<string> {
    return this.answers.get(`${query.limit} ${query.offset} ${query.type}`, (now) =>
      recentPage(this.store, query, now),
    );
  }

  stats(period: Period): Soon<string> {
    return this.answers.get(period, (now) => statsFor(this.store, period, now));
  }

  front(period: Period): Soon<string> {
    return this.answers.get(`front ${period}`, (now) => this.frontPage.read(period, this.follower.state.active, now));
  }

  async address(address: string): Promise<AddressReputation> {
    const guard = await this.guards.at(this.store, this.follower.state.guardVersion);
    return reputationOf(this.store.together, address, { guard, policy: this.policy, now: this.clock() });
  }

  async changes(after: Cursor, limit: number): Promise<ChangesPage | undefined> {
    return changesPage(this.store, await this.follower.poll(), after, limit);
  }

  publicSources(): Promise<string[]> {
    return publicNames(this.store);
  }

  domain(domain: string): Promise<DomainLookup> {
    return lookUpDomain(this.store.together, domain, this.policy, this.clock());
  }
}
