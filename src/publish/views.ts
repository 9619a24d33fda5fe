import type { AlertsPage } from '../contract/alerts.js';
import type { ChangesPage } from '../contract/changes.js';
import type { AnyThreat } from '../contract/common.js';
import type { AddressReputation, DomainLookup, RelatedThreats, UrlLookup } from '../contract/lookups.js';
import type { Period } from '../contract/stats.js';
import type { Campaigns } from '../core/campaigns/campaigns.js';
import type { Cursor } from '../core/cursor.js';
import type { ProfileRules } from '../core/decide.js';
import type { Horizon } from '../core/horizon.js';
import type { KindName } from '../core/kinds/names.js';
import type { Principal } from '../core/principal.js';
import type { OwnedProfile } from '../store/profiles.js';
import { allowTimes, findProfile, typesOf } from '../store/profiles.js';
import type { Store } from '../store/store.js';
import { alertReaderFor, alertsPage } from './alerts.js';
import type { AudienceParts } from './audience-parts.js';
import type { ChangesWanted } from './changes.js';
import { changesPage } from './changes.js';
import { Bouncers } from './crowdsec/bouncers.js';
import type { Interest } from './frames.js';
import type { ListBody, PublishedList } from './lists/assemble.js';
import type { Requester } from './lists/fair-queue.js';
import { firefoxUpdate } from './lists/firefox.js';
import type { ListOptions } from './lists/lists.js';
import type { ValueListOptions } from './lists/value-lists.js';
import type { LookedUp } from './lookup.js';
import { lookUp, lookUpDomain, lookUpUrl } from './lookup.js';
import type { Fetches } from './profiles/fetches.js';
import type { ProfileView } from './profiles/view.js';
import { contentSerialOf, positionOfProfile } from './profiles/view.js';
import type { RecentWanted } from './recent.js';
import { recentPage } from './recent.js';
import { relatedThreats } from './related.js';
import type { Scope } from './scope.js';
import { isShown } from './scope.js';
import type { Found, Search } from './search.js';
import { searchThreats } from './search.js';
import type { Export, ExportWanted } from './sharing/export.js';
import { withExport } from './sharing/export.js';
import { eventFile, hashes, manifest } from './sharing/misp.js';
import type { CollectionPage, Wanted } from './sharing/taxii.js';
import { collectionPage } from './sharing/taxii.js';
import { statsFor } from './stats.js';
import type { Outlet } from './stream.js';
import type { NamedKinds } from './threat-record.js';

/**
 * Everything that one caller may read. A route is given only this object, which offers no direct access to the store.
 */
export class Views {
  private readonly scope: Scope;

  constructor(
    private readonly parts: AudienceParts,
    private readonly store: Store,
    private readonly fetches: Fetches,
    private readonly principal: Principal,
    private readonly horizon: Horizon,
  ) {
    this.scope = parts.scope;
  }

  recent(query: RecentWanted): Promise<Buffer> {
    const { replica, audience } = this.scope;
    return this.parts.sharedAnswer(`${query.limit} ${query.offset} ${query.type} ${query.kinds}`, async (now) =>
      recentPage(replica.index, audience, query, now),
    );
  }

  stats(period: Period, kinds: NamedKinds): Promise<Buffer> {
    return this.parts.sharedAnswer(`${period} ${kinds}`, (now) => statsFor(this.scope, period, now, kinds));
  }

  front(period: Period): Promise<Buffer> {
    return this.parts.sharedAnswer(`front ${period}`, (now) => this.parts.frontPage.read(period, now));
  }

  address(address: string): Promise<AddressReputation> {
    return this.parts.addresses.reputation(address);
  }

  domain(domain: string, isPaid: boolean = false): Promise<DomainLookup> {
    return lookUpDomain(this.scope, domain, isPaid, this.parts.clock());
  }

  url(url: string, written: string): Promise<UrlLookup> {
    return lookUpUrl(this.scope, url, written);
  }

  /** Whether a value of any kind is listed, and why. */
  check(value: string, written: string): Promise<LookedUp> {
    return lookUp(this.scope, value, written);
  }

  search(search: Search, isWanted: () => boolean): Promise<Found> {
    return searchThreats(this.scope, { ...search, now: this.parts.clock() }, isWanted);
  }

  related(domain: string, limit: number, isWanted: () => boolean): Promise<RelatedThreats> {
    return relatedThreats(this.scope, domain, limit, this.parts.clock(), isWanted);
  }

  get campaigns(): Campaigns {
    return this.scope.replica.known.campaigns[this.scope.audience];
  }

  list(options: ListOptions, requester: Requester): Promise<PublishedList> {
    return this.parts.lists.current(options, requester);
  }

  valueList(options: ValueListOptions, requester: Requester): Promise<PublishedList> {
    return this.parts.valueLists.current(options, requester);
  }

  firefoxUpdate(request: string, profile: ProfileRules | undefined, requester: Requester): Promise<ListBody['pieces']> {
    return firefoxUpdate(request, (types) =>
      this.parts.valueLists.chunks({ format: 'firefox', types, profile }, requester),
    );
  }

  get bouncers(): Bouncers {
    return new Bouncers(this.scope, this.store, this.parts.clock);
  }

  /** Returns undefined if the cursor is stale. */
  changes(after: Cursor, wanted: Omit<ChangesWanted, 'horizon'>): Promise<ChangesPage<AnyThreat> | undefined> {
    return changesPage(this.scope, after, { ...wanted, horizon: this.horizon });
  }

  /** Returns a function that subscribes. That function in turn returns a function that unsubscribes. */
  async stream(after: Cursor | undefined, interest: Interest): Promise<(outlet: Outlet) => () => void> {
    const start = await this.parts.stream.startFor(after, interest, this.horizon);
    return (outlet) => this.parts.stream.subscribe(outlet, start);
  }

  /** Returns undefined if the cursor is stale. */
  alerts(after: Cursor, limit: number, withheld: boolean): Promise<AlertsPage | undefined> {
    return alertsPage(
      this.store,
      { ...alertReaderFor(this.principal), only: withheld ? undefined : 'named' },
      after,
      limit,
    );
  }

  export<Result>(wanted: ExportWanted, use: (taken: Export) => Promise<Result>): Promise<Result> {
    return withExport(this.store, this.scope.audience, wanted, use);
  }

  collection(wanted: Wanted): Promise<CollectionPage> {
    return collectionPage(this.scope, wanted, this.horizon);
  }

  /** When this changes, a TAXII follower must read the collection from its start. */
  get generation(): string {
    return `${this.scope.replica.state.epoch}-${this.scope.audience}-${this.horizon.cursorsFrom}`;
  }

  mispManifest(kind: KindName): AsyncGenerator<string> {
    return manifest(this.scope, kind);
  }

  mispHashes(kind: KindName): AsyncGenerator<string> {
    return hashes(this.scope, kind);
  }

  mispEvent(kind: KindName, uuid: string): Promise<object | undefined> {
    return eventFile(this.scope, kind, uuid, this.horizon);
  }

  /** The names under which this audience knows the sources. */
  sourceNames(): string[] {
    const { sources, audience } = this.scope;
    return [...sources.values()].filter((source) => isShown(source, audience)).map(({ publicName }) => publicName);
  }

  /** Returns the profile that the caller's token belongs to, or undefined if the profile has been removed. */
  async profile(id: string): Promise<{ profile: OwnedProfile; view: ProfileView } | undefined> {
    const { replica } = this.scope;
    // Fall back to the store, because another node may have made the profile so recently that the replica lacks it.
    const profile = replica.known.profiles.get(id) ?? (await findProfile(this.store, id));
    if (!profile) return undefined;
    const { minConfidence, revision, editStamp, seq } = profile;
    const overlay = await replica.overlays.at(id, seq);
    return { profile, view: { types: typesOf(profile), minConfidence, revision, editStamp, overlay } };
  }

  allowTimes(profileId: string): Promise<Record<string, number>> {
    return allowTimes(this.store, profileId);
  }

  /** Notes that a resolver has downloaded a profile's list, which can lag the profile's zone by a second. */
  noteFetch(profile: OwnedProfile, cursor: Cursor, address: string): void {
    const { state } = this.scope.replica;
    const isCurrent = Math.max(cursor.seq, profile.seq) >= positionOfProfile(profile, state);
    this.fetches.note({
      profileId: profile.id,
      address,
      way: 'list',
      serial: isCurrent ? contentSerialOf(profile, state) : 0,
    });
  }
}
