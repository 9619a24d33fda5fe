import type { Campaigns } from '../core/campaigns/campaigns.js';
import { lineageOf } from '../core/domain.js';
import type { EntryKind } from '../core/overlay.js';
import { Overlay } from '../core/overlay.js';

const LONGEST_NAME = 253;

/** A name on the site's list. The time is in Unix seconds, and 0 where it isn't known. */
export interface ListedName {
  domain: string;
  listedAt: number;
}

/** One of a profile's own allows or blocks. `since` is in Unix seconds. */
export interface DatedEntry {
  domain: string;
  kind: EntryKind;
  since: number;
}

/** The list that a site's lookups are matched against. It applies the profile's entries as `decide` does. */
export abstract class MatchedList {
  /** Called when a name becomes listed for this site. A call without a name means that any name may have. */
  onListed: (name?: string) => void = () => undefined;
  protected overlay: Overlay = Overlay.NONE;
  private since: ReadonlyMap<string, number> = new Map();

  /** A text that changes whenever the listed names or the profile's entries change. */
  abstract get version(): string;
  /** When the list was last known to be current, in Unix seconds. */
  abstract get checkedAt(): number;
  /** The patterns that the site looks for. */
  abstract get campaigns(): Campaigns;

  /** A quick test. If it returns false, `listingFor` would find nothing. */
  abstract mayHaveListed(name: string): boolean;
  /** The listings of exactly this name that pass the profile's filter, and had not ended at that second. */
  protected abstract listingsOf(domain: string, second: number): ListedName[];

  /** Whether a name or a parent is on the list now, whatever the site's own entries say. */
  isListed(name: string): boolean {
    const isOn = (domain: string): boolean => this.listingsOf(domain, Number.POSITIVE_INFINITY).length > 0;
    return this.mayHaveListed(name) && lineageOf(name.slice(-LONGEST_NAME)).some(isOn);
  }

  /** Whether the site has itself allowed or blocked a name. */
  hasEntry(name: string): boolean {
    return this.overlay.entryFor(name) !== undefined;
  }

  /** When the site began to allow a name, in Unix seconds. Returns undefined if the site doesn't allow the name. */
  allowedSince(name: string): number | undefined {
    const entry = this.overlay.entryFor(name.slice(-LONGEST_NAME));
    return entry?.kind === 'allow' ? this.since.get(entry.name) : undefined;
  }

  /**
   * Finds the listing that covers `name`, which is the name's own or a parent domain's. The nearest listing that
   * already existed at the Unix time `second` is preferred to a listing that was made later.
   */
  listingFor(name: string, second: number): ListedName | undefined {
    if (!this.mayHaveListed(name)) return undefined;
    const listings = lineageOf(name.slice(-LONGEST_NAME)).flatMap((domain) => this.listingsOf(domain, second));
    const listing = listings.find(({ listedAt }) => listedAt <= second) ?? listings[0];
    const allowedSince = listing && this.allowedSince(name);
    if (!listing || allowedSince === undefined) return listing;
    // A lookup that was made after the listing but before the allow still counts as a hit.
    return listing.listedAt <= second && second < allowedSince ? listing : undefined;
  }

  /** `key` identifies the set of entries, and must change whenever they do. */
  protected setEntries(key: string, entries: readonly DatedEntry[]): void {
    const before = this.overlay;
    this.overlay = new Overlay(key, entries);
    this.since = new Map(entries.map(({ domain, since }) => [domain, since]));
    for (const name of before.allows) if (!this.overlay.allows.has(name)) this.onListed(name);
  }
}
