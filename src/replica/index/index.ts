import { type Audience, type Audiences, isFor } from '../../core/audience.js';
import { KINDS, kindOf } from '../../core/kinds/index.js';
import type { KindName } from '../../core/kinds/names.js';
import { perKind } from '../../core/kinds/names.js';
import { Prefixes } from '../../core/range.js';
import type { IndexChange } from '../../store/index-rows.js';
import type { IndexedEvidence } from '../../store/indexed-evidence.js';
import type { LinkNote } from '../../store/journal.js';
import { BloomFilter } from './bloom-filter.js';
import { EvidenceIndex } from './evidence-index.js';
import { checkOf, hashOf, keepSeeds } from './hash.js';
import { HashTable } from './hash-table.js';
import { LinkIndex } from './link-index.js';
import { Nesting } from './nesting.js';
import type { Pin } from './pin.js';
import type { Indexed } from './threat-index.js';
import { ThreatIndex } from './threat-index.js';

/** What a node keeps in memory, so that it can answer without the store. */
export class Index {
  readonly threats: Record<KindName, ThreatIndex>;
  readonly nesting: Nesting;
  readonly links = new LinkIndex();
  readonly evidence = new EvidenceIndex();
  /** These filters hold the values that have ended threats, and the names that have links to addresses. */
  readonly withHistory = new BloomFilter();
  readonly withLinks = new BloomFilter();
  /** The prefix lengths of the address ranges that have threats or evidence. */
  readonly prefixes = new Prefixes();
  /** The values that the guard holds. Each entry is a value's `checkOf`, with its audiences in the lowest two bits. */
  private readonly held = new HashTable();
  /** A long read adds a pin here to keep a fixed view of the list, and deletes the pin when it is done. */
  readonly pins = new Set<Pin>();
  /** Rises with every change. */
  version: number = 0;

  constructor(expectedThreats: (kind: KindName) => number = () => 0) {
    keepSeeds();
    this.threats = perKind((kind) => new ThreatIndex(expectedThreats(kind)));
    this.nesting = new Nesting(this.threats.domain);
  }

  applyChanges(changes: readonly IndexChange[]): void {
    for (const change of changes) {
      const { isInZones } = KINDS[change.kind];
      if (isInZones) for (const pin of this.pins) pin.beforeChangeOf(change.value);
      this.threats[change.kind].apply(change);
      if (isInZones) this.nesting.note(change);
      else this.prefixes.note(change.value);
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

  applyHolds(holds: readonly [value: string, heldFor: Audiences | 0][]): void {
    for (const [value, heldFor] of holds) {
      const [hash, check] = [hashOf(value), checkOf(value)];
      this.held.delete(hash, this.holdOf(hash, check));
      if (heldFor) this.held.add(hash, (check >>> 2) * 4 + heldFor);
    }
    this.version++;
  }

  /** Forgets the evidence about the subjects in `changed`, and then adds `evidence`. */
  applyEvidence(evidence: readonly IndexedEvidence[], changed: readonly string[] = []): void {
    for (const subject of changed) this.evidence.forget(subject);
    for (const item of evidence) {
      this.evidence.add(item);
      this.prefixes.note(item.subject);
    }
    this.version++;
  }

  /** The active threat of exactly this value. */
  listingOf(value: string, audience: Audience): Indexed | undefined {
    const threats = this.threats[kindOf(value).name];
    const position = threats.named(value, audience);
    return position && threats.read(position, audience);
  }

  isHeld(hash: number, check: number, audience: Audience): boolean {
    return isFor((this.holdOf(hash, check) & 3) as Audiences, audience);
  }

  private holdOf(hash: number, check: number): number {
    return this.held.find(hash, (hold) => hold >>> 2 === check >>> 2);
  }
}
