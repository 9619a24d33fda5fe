import type { Audience } from '../core/audience.js';
import { perAudience } from '../core/audience.js';
import type { Horizon } from '../core/horizon.js';
import { horizonOf } from '../core/horizon.js';
import type { Principal } from '../core/principal.js';
import type { Clock } from '../core/time.js';
import type { Replica } from '../replica/replica.js';
import { MIGRATIONS, versionOf } from '../store/migrate.js';
import type { Store } from '../store/store.js';
import { AudienceParts } from './audience-parts.js';
import { LatestEditions } from './lists/latest-editions.js';
import type { PieceCache } from './lists/piece-cache.js';
import { Pieces } from './lists/pieces.js';
import { Fetches } from './profiles/fetches.js';
import { scopeOf } from './scope.js';
import { SensorNewsDesk } from './sensor-news.js';
import type { Stream } from './stream.js';
import { Views } from './views.js';

/** All that one node publishes from one store. The real data and the sandbox each have their own. */
export class Publisher {
  private readonly parts: Record<Audience, AudienceParts>;
  readonly streams: readonly Stream[];
  readonly pieces: Pieces;
  readonly fetches: Fetches;
  readonly sensorNews: SensorNewsDesk;
  /** Settles once this node's filtering resolver has received everything that the replica has. */
  showToResolver: () => Promise<void> = async () => undefined;
  private readonly editions: LatestEditions;

  constructor(
    private readonly store: Store,
    readonly replica: Replica,
    { cache, clock, onError, makeEditions }: PublisherParts,
  ) {
    this.pieces = new Pieces(cache);
    this.fetches = new Fetches(store, clock);
    this.sensorNews = new SensorNewsDesk(replica);
    this.editions = new LatestEditions(replica, clock, makeEditions);
    this.parts = perAudience(
      (audience) => new AudienceParts(scopeOf(store, replica, audience), this.pieces, this.editions, clock, onError),
    );
    this.streams = Object.values(this.parts).map(({ stream }) => stream);
  }

  viewsFor(principal: Principal, horizon: Horizon = horizonOf(undefined)): Views {
    return new Views(this.parts[principal.audience], this.store, this.fetches, principal, horizon);
  }

  /**
   * Call this after a write, and acknowledge the write once it settles. Every later answer from this node then includes
   * the write. It never rejects, because the write is stored whatever happens here, and a node that can't catch up
   * refuses lookups.
   */
  async showWrites(): Promise<void> {
    await this.replica.catchUp().catch(() => undefined);
    this.editions.promise(this.replica.state.head);
    await this.showToResolver().catch(() => undefined);
  }

  /** Why this node can't serve, if it can't. */
  async fault(): Promise<string | undefined> {
    // Run both checks even if one fails. A store with a newer format must be reported as such although the replica
    // can't follow it, and the replica must notice an outage.
    const [version, caughtUp] = await Promise.allSettled([
      versionOf(this.store),
      this.replica.isLoaded && this.replica.catchUp(),
    ]);
    if (version.status === 'fulfilled' && version.value > MIGRATIONS.length)
      return 'The store was upgraded by a newer Reefbell; upgrade this node';
    if (version.status === 'rejected' || caughtUp.status === 'rejected')
      return 'The store cannot be read; the log has the cause';
    return this.replica.isLoaded ? undefined : 'This node is loading its index';
  }
}

export interface PublisherParts {
  cache: PieceCache;
  clock: Clock;
  onError(error: unknown): void;
  /** Has the store make an edition of every list that has changed, without waiting for the next second. */
  makeEditions(): Promise<void>;
}
