import type { Audience } from '../../core/audience.js';
import type { Campaigns } from '../../core/campaigns/campaigns.js';
import { passesFilter } from '../../core/decide.js';
import type { MirroredListings } from '../../core/listings.js';
import { mergeInherited } from '../../core/overlay.js';
import type { Clock } from '../../core/time.js';
import { SECOND } from '../../core/time.js';
import type { NetworkRules } from '../../dns/resolver/networks.js';
import type { DatedEntry, ListedName } from '../../sensor/matched-list.js';
import { MatchedList } from '../../sensor/matched-list.js';

/** What the history's thread needs to know of one profile. */
export interface SiteRules extends Pick<NetworkRules, 'id' | 'isHome' | 'audience' | 'types' | 'minConfidence'> {
  entryLayers: DatedEntry[][];
  /** A text that changes whenever the profile's entries or filter change. */
  key: string;
  /** How long the profile's lookups are kept, in milliseconds. */
  history: number;
}

/** The listed names and addresses. The history thread has one copy, which all profiles share. */
export interface SharedListings {
  listings: MirroredListings;
  /** The position in the change log up to which the listings are current. */
  cursor: string;
  campaigns: Record<Audience, Campaigns>;
}

/** One profile's view of the server's listings. */
export class ServerSiteList extends MatchedList {
  constructor(
    private readonly shared: SharedListings,
    public rules: SiteRules,
    private readonly clock: Clock,
  ) {
    super();
    this.setEntries(rules.key, mergeInherited(rules.entryLayers));
  }

  get version(): string {
    return `${this.shared.cursor} ${this.rules.key}`;
  }

  get checkedAt(): number {
    return Math.floor(this.clock() / SECOND);
  }

  get campaigns(): Campaigns {
    return this.shared.campaigns[this.rules.audience];
  }

  mayHaveListed(name: string): boolean {
    return this.shared.listings.current?.mayCover(name) === true;
  }

  follow(rules: SiteRules): void {
    const filterOf = ({ audience, types, minConfidence }: SiteRules): string => `${audience} ${types} ${minConfidence}`;
    if (filterOf(rules) !== filterOf(this.rules)) this.onListed();
    this.rules = rules;
    this.setEntries(rules.key, mergeInherited(rules.entryLayers));
  }

  protected listingsOf(domain: string): ListedName[] {
    const { current } = this.shared.listings;
    const { audience } = this.rules;
    const rated = current?.rated(domain, audience);
    return current && rated && passesFilter(this.rules, rated)
      ? [{ domain, listedAt: current.listedAt(domain, audience) }]
      : [];
  }
}
