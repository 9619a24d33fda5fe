import type { Audience } from '../core/audience.js';
import type { Listings } from '../core/listings.js';
import { emptyTable, NameTable } from '../core/name-table.js';
import type { ListedName } from './matched-list.js';

const MOST_REMEMBERED = 100_000;

/** A sensor has only one list, and stores it under this audience. */
export const SITE_AUDIENCE: Audience = 'public';

/** The names that left the list lately. A log can be read long after it was written, and its lookups still count. */
export class RemovedNames {
  private readonly spans = new Map<string, { listedAt: number; until: number }>();
  /** The names of `spans`, in a form that is quick to search for a name's parents. */
  private index: NameTable = new NameTable(emptyTable(0));
  private replaced: { listings: Listings; until: number } | undefined;

  add({ domain, listedAt }: ListedName, until: number): void {
    if (this.spans.size >= MOST_REMEMBERED) {
      this.spans.clear();
      this.index = new NameTable(emptyTable(0));
    }
    this.spans.set(domain, { listedAt, until });
    this.index.rowFor(domain);
  }

  /**
   * Keeps the list that a download replaced. The download doesn't say when each missing name was removed, so all of
   * them count as listed up to `until`, and the server judges those lookups.
   */
  addReplacedList(listings: Listings, until: number): void {
    this.replaced = { listings, until };
  }

  /** Frees a whole list's memory. Call it once the logs have been read to their end. */
  dropReplacedList(): void {
    this.replaced = undefined;
  }

  covers(name: string): boolean {
    return (this.spans.size > 0 && this.index.covers(name)) || this.replaced?.listings.mayCover(name) === true;
  }

  /** The name's last listing, if that had not yet ended at the given second. */
  listingOf(domain: string, second: number): ListedName | undefined {
    const span = this.spans.get(domain);
    if (span && second < span.until) return { domain, listedAt: span.listedAt };
    return this.replaced && second < this.replaced.until ? listingIn(this.replaced.listings, domain) : undefined;
  }
}

export function listingIn(listings: Listings, domain: string): ListedName | undefined {
  return listings.rated(domain, SITE_AUDIENCE) && { domain, listedAt: listings.listedAt(domain, SITE_AUDIENCE) };
}
