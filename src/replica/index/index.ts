import { type Audience, type Audiences, isFor } from '../../core/audience.js';
import { Prefixes } from '../../core/range.js';
import type { IndexChange } from '../../store/index-rows.js';
import type { LinkNote } from '../../store/journal.js';
import { BloomFilter } from './bloom-filter.js';
import { checkOf, hashOf } from './hash.js';
import { HashTable } from './hash-table.js';
import { LinkIndex } from './link-index.js';
import { Nesting } from './nesting.js';
import type { Pin } from './pin.js';
import { ThreatIndex } from './threat-index.js';

/** What a node keeps in memory, so that it can answer without the store. */
export class Index {
  readonly threats: ThreatIndex;
  readonly nesting: Nesting;
  readonly links = new LinkIndex();
  /** Names with ended threats, names with links, and addresses that evidence is about. */
  readonly withHistory = new BloomFilter();
  readonly withLinks = new BloomFilter();
  private readonly withEvidence = new BloomFilter();
  private readonly prefixes = new Prefixes();
  /** A held name's check, with the audiences that it is held for in its lowest two bits. */
  private readonly held = new HashTable();
  /** Add a pin while a long read needs it, and delete it afterwards. */
  readonly pins = new Set<Pin>();
  /** Rises with every change. */
  version: number = 0;

  constructor(expectedThreats: number = 0) {
    this.threats = new ThreatIndex(expectedThreats);
    this.nesting = new Nesting(this.threats);
  }

  applyChanges(changes: readonly IndexChange[]): void {
    for (const change of changes) {
      for (const pin of this.pins) pin.beforeChangeOf(change.value);
      this.threats.apply(change);
      this.nesting.note(change);
      if (change.action === 'removed') this.withHistory.add(change.value);
    }
    this.version++;
  }

  applyLinks(links: readonly LinkNote[]): void {
    for (const link of links) {
      this.links.apply(link);
      this.withLinks.add(link[0]);
    }
    this.version++;
  }

  applyHolds(holds: readonly [domain: string, heldFor: Audiences | 0][]): void {
    for (const [domain, heldFor] of holds) {
      const [hash, check] = [hashOf(domain), checkOf(domain)];
      this.held.delete(hash, this.holdOf(hash, check));
      if (heldFor) this.held.add(hash, (check >>> 2) * 4 + heldFor);
    }
    this.version++;
  }

  applyAddresses(subjects: readonly string[]): void {
    this.withEvidence.addAll(subjects);
    for (const subject of subjects) this.prefixes.note(subject);
  }

  /** The address and the ranges around it, as far as there may be evidence about them. */
  subjectsFor(address: string): string[] {
    return this.prefixes.subjectsFor(address).filter((subject) => this.withEvidence.mayHave(subject));
  }

  isHeld(hash: number, check: number, audience: Audience): boolean {
    return isFor((this.holdOf(hash, check) & 3) as Audiences, audience);
  }

  private holdOf(hash: number, check: number): number {
    return this.held.find(hash, (hold) => hold >>> 2 === check >>> 2);
  }
}
