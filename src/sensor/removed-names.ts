import { NameSet } from '../core/name-table.js';

const MOST_REMEMBERED = 100_000;

/** A name on the site's list. The time is in Unix seconds, and 0 where it isn't known. */
export interface ListedName {
  domain: string;
  listedAt: number;
}

/** The names that left the list lately. A log can be read long after it was written, and its lookups still count. */
export class RemovedNames {
  /** No lookup from this second on can have met a removed name. */
  latest: number = 0;
  private readonly spans = new Map<string, { listedAt: number; until: number }>();
  /** The names of `spans`, in a form that is quick to search for a name's parents. */
  private index: NameSet = new NameSet();
  private replaced: { names: NameSet; until: number } | undefined;

  add({ domain, listedAt }: ListedName, until: number): void {
    if (this.spans.size >= MOST_REMEMBERED) {
      this.spans.clear();
      this.index = new NameSet();
    }
    this.spans.set(domain, { listedAt, until });
    this.index.add(domain);
    this.latest = Math.max(this.latest, until);
  }

  /** A download doesn't say when each missing name left, so the server is left to judge the lookups up to `until`. */
  addReplacedList(names: NameSet, until: number): void {
    this.replaced = { names, until };
    this.latest = Math.max(this.latest, until);
  }

  /** Frees a whole list's memory. Call it once the logs have been read to their end. */
  dropReplacedList(): void {
    this.replaced = undefined;
  }

  covers(name: string): boolean {
    return (this.index.nearest(name) ?? this.replaced?.names.nearest(name)) !== undefined;
  }

  /** The name's last listing, if that had not yet ended at the given second. */
  listingOf(domain: string, second: number): ListedName | undefined {
    const span = this.spans.get(domain);
    if (span && second < span.until) return { domain, listedAt: span.listedAt };
    const { names, until = 0 } = this.replaced ?? {};
    return second < until && names?.has(domain) ? { domain, listedAt: names.listedAt(domain) } : undefined;
  }
}
