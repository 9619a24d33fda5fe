import type { ChangesPage } from '../contract/changes.js';
import type { AddressReputation, DomainLookup } from '../contract/lookups.js';
import type { RecentQuery } from '../contract/recent.js';
import type { Period } from '../contract/stats.js';
import type { Cursor } from '../core/cursor.js';
import type { Clock } from '../core/time.js';
import type { Store } from '../store/store.js';
import { Addresses } from './address.js';
import { AnswerCache } from './answer-cache.js';
import { type ChangesWanted, changesPage } from './changes.js';
import { FrontPage } from './dashboard/front.js';
import { lookUpDomain } from './domain.js';
import { AddressList } from './lists/address-list.js';
import { Lists } from './lists/lists.js';
import type { Pieces } from './lists/pieces.js';
import { recentPage } from './recent.js';
import { isShown, type Scope } from './scope.js';
import { type Found, type Search, searchThreats } from './search.js';
import { statsFor } from './stats.js';
import { Stream } from './stream.js';

/** Everything that one audience can read from one store. A route gets its caller's, and so can't reach the other. */
export class Views {
  readonly lists: Lists;
  readonly addressList: AddressList;
  readonly stream: Stream;
  private readonly answers: AnswerCache;
  private readonly frontPage: FrontPage;
  private readonly addresses: Addresses;

  constructor(
    readonly scope: Scope,
    /** For a view of one moment. */
    readonly store: Store,
    pieces: Pieces,
    private readonly clock: Clock,
    onError: (error: unknown) => void,
  ) {
    this.lists = new Lists(scope, pieces);
    this.addressList = new AddressList(scope, clock);
    this.stream = new Stream(scope, onError);
    this.frontPage = new FrontPage(scope);
    this.answers = new AnswerCache(scope.follower, clock);
    this.addresses = new Addresses(scope, clock);
  }

  recent(query: RecentQuery): Promise<Buffer> {
    const { reader, audience } = this.scope;
    return this.answers.get(`${query.limit} ${query.offset} ${query.type}`, async (now) =>
      recentPage(await reader.current(), audience, query, now),
    );
  }

  stats(period: Period): Promise<Buffer> {
    return this.answers.get(period, (now) => statsFor(this.scope, period, now));
  }

  front(period: Period): Promise<Buffer> {
    return this.answers.get(`front ${period}`, (now) => this.frontPage.read(period, now));
  }

  address(address: string): Promise<AddressReputation> {
    return this.addresses.reputation(address);
  }

  domain(domain: string, isPaid: boolean = false): Promise<DomainLookup> {
    return lookUpDomain(this.scope, domain, isPaid, this.clock());
  }

  changes(after: Cursor, wanted: ChangesWanted): Promise<ChangesPage | undefined> {
    return changesPage(this.scope, after, wanted);
  }

  search(search: Search, isWanted: () => boolean): Promise<Found> {
    return searchThreats(this.scope, search, isWanted);
  }

  /** The names under which this audience knows the sources. */
  async sourceNames(): Promise<string[]> {
    const { follower, audience } = this.scope;
    await follower.poll();
    return [...follower.known.sources.values()]
      .filter((source) => isShown(source, audience))
      .map(({ publicName }) => publicName);
  }
}
