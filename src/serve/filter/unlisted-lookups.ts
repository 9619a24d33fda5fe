import { remember } from '../../core/collections.js';
import { HOUR, SECOND } from '../../core/time.js';
import type { Lookups } from '../../sensor/history/lookups.js';
import { BUCKETS, bucketOf, UNSORTED } from '../../sensor/history/pairs.js';

/**
 * The most names that are collected between two saves, which happen twice a second. Any further names are found later
 * by searching the history.
 */
const MOST_UNSAVED = 500;
const REMEMBERED = 5000;
/** A name that is asked for all day long is saved again only this often. */
const RENEWED_AFTER: number = HOUR;

export type AskedLookup = [domain: string, lastAt: number];

/**
 * Finds one site's lookups of names that are reported but not listed. It checks each new lookup, and searches the
 * history when a name becomes unlisted. Only the server's own resolver has this: a sensor never tells of such lookups.
 */
export class UnlistedLookups {
  /** The site's history, while its agent has the history open. */
  history: Lookups | undefined;
  private readonly unsaved = new Map<string, number>();
  /** Maps each name that was handed over for saving to the time of its lookup. */
  private readonly saved = new Map<string, number>();
  private readonly toSearch = new Set<number>();

  /** `mayBeUnlisted` can give false positives, so each name is checked against the store before it is saved. */
  constructor(private readonly mayBeUnlisted: (name: string) => boolean) {
    for (let bucket = UNSORTED; bucket < BUCKETS; bucket++) this.toSearch.add(bucket);
  }

  /** Listing a name would block its subdomains too, so a lookup also counts for each parent. */
  note(name: string, time: number): void {
    for (let at = 0, dot = name.indexOf('.'); dot >= 0; at = dot + 1, dot = name.indexOf('.', at)) {
      const domain = name.slice(at);
      if (!this.mayBeUnlisted(domain)) continue;
      if (time < (this.saved.get(domain) ?? Number.NEGATIVE_INFINITY) + RENEWED_AFTER) continue;
      if (this.unsaved.size < MOST_UNSAVED || this.unsaved.has(domain))
        this.unsaved.set(domain, Math.max(time, this.unsaved.get(domain) ?? 0));
      else this.toSearch.add(UNSORTED).add(bucketOf(domain));
    }
  }

  /** `buckets` are the parts of the history that could hold lookups of the names. */
  searchFor(names: ReadonlySet<string>, buckets: ReadonlySet<number>): void {
    for (const name of this.saved.keys()) if (names.has(name)) this.saved.delete(name);
    for (const bucket of [UNSORTED, ...buckets]) this.toSearch.add(bucket);
  }

  /** Searches one bucket of the history. Returns false if there was nothing that it could search. */
  searchSome(): boolean {
    // The unsorted part comes first, because its lookups can move to any bucket later.
    const [bucket] = this.toSearch.has(UNSORTED) ? [UNSORTED] : this.toSearch;
    if (bucket === undefined || !this.history || this.unsaved.size >= MOST_UNSAVED) return false;
    const lookups = this.history.askedIn(bucket);
    this.toSearch.delete(bucket);
    for (const [name, second] of lookups) this.note(name, second * SECOND);
    return true;
  }

  /** Hands the found lookups to `save`, and keeps them for the next time if that fails. */
  async saveWith(save: (lookups: AskedLookup[]) => Promise<void>): Promise<void> {
    const lookups = [...this.unsaved];
    if (lookups.length === 0) return;
    this.unsaved.clear();
    for (const [domain, time] of lookups) remember(this.saved, domain, time, REMEMBERED);
    await save(lookups).catch(() => {
      for (const [domain] of lookups) this.saved.delete(domain);
      for (const [domain, time] of lookups) this.note(domain, time);
    });
  }
}
