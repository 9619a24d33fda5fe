import type { LinkNote } from '../../store/journal.js';
import { checkOf, hashOf, scrambled } from './hash.js';
import { HashTable } from './hash-table.js';
import { secondsOf, WordRows } from './word-rows.js';

/** A link is this many 32-bit words. */
const WORDS = 9;
const [ADDRESS, ADDRESS_CHECK, DOMAIN, DOMAIN_CHECK, ORIGIN, LAST_SEEN, EXPIRES, NEXT, PREVIOUS] = [
  0, 1, 2, 3, 4, 5, 6, 7, 8,
];
const [TIED, INTERNAL] = [1, 2];

export interface IndexedLink {
  domainHash: number;
  domainCheck: number;
  sourceId: number;
  internal: 0 | 1;
  tied: boolean;
  /** Both times are rounded down to seconds. */
  lastSeen: number;
  expiresAt: number;
}

/**
 * Every link, by address, in about 65 bytes each. Addresses and domains are kept as 64-bit hashes, and an address's
 * links are a doubly linked list.
 */
export class LinkIndex {
  private readonly rows = new WordRows(WORDS, NEXT);
  private readonly firstByAddress = new HashTable();
  private readonly byKey = new HashTable();

  apply([domain, address, sourceId, internal, tied, lastSeen, expiresAt]: LinkNote): void {
    const own = [hashOf(address), checkOf(address), hashOf(domain), checkOf(domain)] as const;
    const origin = sourceId * 4 + internal * INTERNAL;
    const key = scrambled(own[0] + own[3] + origin);
    const known = this.byKey.find(
      key,
      (link) =>
        (this.rows.get(link, ORIGIN) | TIED) === (origin | TIED) &&
        own.every((word, at) => this.rows.get(link, at) === word),
    );
    if (expiresAt === 0) {
      if (known) this.delete(known, key);
      return;
    }
    const link = known || this.add(own, key);
    this.rows.set(link, ORIGIN, origin + tied * TIED);
    this.rows.set(link, LAST_SEEN, secondsOf(lastSeen));
    this.rows.set(link, EXPIRES, secondsOf(expiresAt));
  }

  /** Returns the numbers of the links to an address. Pass each number to `read`. */
  linksTo(address: string): number[] {
    const links: number[] = [];
    for (let link = this.firstOf(hashOf(address), checkOf(address)); link; link = this.rows.get(link, NEXT))
      links.push(link);
    return links;
  }

  /** Returns undefined if the number has been reused for another address's link since `linksTo` returned it. */
  read(link: number, addressCheck: number): IndexedLink | undefined {
    if (this.rows.get(link, ADDRESS_CHECK) !== addressCheck) return undefined;
    const origin = this.rows.get(link, ORIGIN);
    return {
      domainHash: this.rows.get(link, DOMAIN),
      domainCheck: this.rows.get(link, DOMAIN_CHECK),
      sourceId: origin >>> 2,
      internal: origin & INTERNAL ? 1 : 0,
      tied: (origin & TIED) !== 0,
      lastSeen: this.rows.get(link, LAST_SEEN) * 1000,
      expiresAt: this.rows.get(link, EXPIRES) * 1000,
    };
  }

  private firstOf(hash: number, check: number): number {
    return this.firstByAddress.find(hash, (link) => this.rows.get(link, ADDRESS_CHECK) === check);
  }

  private add(own: readonly [number, number, number, number], key: number): number {
    const link = this.rows.take();
    for (const [at, word] of own.entries()) this.rows.set(link, at, word);
    // The new link goes second in its address's list, so that `firstByAddress` needn't change.
    const first = this.firstOf(own[0], own[1]);
    const next = first && this.rows.get(first, NEXT);
    this.rows.set(link, PREVIOUS, first);
    this.rows.set(link, NEXT, next);
    if (first) this.rows.set(first, NEXT, link);
    else this.firstByAddress.add(own[0], link);
    if (next) this.rows.set(next, PREVIOUS, link);
    this.byKey.add(key, link);
    return link;
  }

  private delete(link: number, key: number): void {
    const [previous, next, hash] = [
      this.rows.get(link, PREVIOUS),
      this.rows.get(link, NEXT),
      this.rows.get(link, ADDRESS),
    ];
    if (next) this.rows.set(next, PREVIOUS, previous);
    if (previous) this.rows.set(previous, NEXT, next);
    else {
      this.firstByAddress.delete(hash, link);
      if (next) this.firstByAddress.add(hash, next);
    }
    this.byKey.delete(key, link);
    this.rows.set(link, EXPIRES, 0);
    this.rows.free(link);
  }
}
