import { setImmediate as nextTurn } from 'node:timers/promises';
import { AUDIENCES, type Audience, perAudience } from '../../core/audience.js';
import { lineageOf } from '../../core/domain.js';
import { farParentsOf } from '../../core/holes.js';
import type { IndexChange } from '../../store/index-rows.js';
import { hashOf } from './hash.js';
import { HashTable } from './hash-table.js';
import { SEGMENT_SIZE } from './segment.js';
import type { Graded, ThreatIndex } from './threat-index.js';

const AT_ONCE = 5000;

/**
 * The listed names that are two or more labels below another listed name, and all their listed parents. Such a map
 * never changes once it is built.
 */
export type Nested = ReadonlyMap<string, Graded>;

/** Knows which listed names could make holes in a zone's wildcards. See core/holes.ts. */
export class Nesting {
  /** Maps each name to the segments that have had a listed name two or more labels below it. */
  private readonly segmentsBelow = new HashTable();
  private readonly deepNames = new Set<string>();
  /** The names in `deepNames` and all their parents. A change to any other name leaves the cache `known` valid. */
  private involved = new Set<string>();
  private known: Record<Audience, Nested> | undefined;

  constructor(private readonly threats: ThreatIndex) {}

  /** Call this after the change has been applied to the threat index. */
  note({ action, value: domain, id }: IndexChange): void {
    if (this.known && this.involved.has(domain)) this.known = undefined;
    if (action !== 'added') return;
    const segment = Math.floor(id / SEGMENT_SIZE) + 1;
    for (const parent of farParentsOf(domain)) {
      const hash = hashOf(parent);
      if (!this.segmentsBelow.find(hash, (own) => own === segment)) this.segmentsBelow.add(hash, segment);
      if (this.isListed(parent)) this.addDeep(domain);
    }
    if (this.segmentsBelow.find(hashOf(domain), Boolean)) for (const name of this.deepBelow(domain)) this.addDeep(name);
  }

  /** All listed names two labels or more below a name, and perhaps some that are nearer. */
  deepBelow(name: string): string[] {
    const firstIds: number[] = [];
    this.segmentsBelow.find(hashOf(name), (segment) => firstIds.push((segment - 1) * SEGMENT_SIZE) < 0);
    return firstIds.flatMap((firstId) => this.threats.segmentAt(firstId)?.namesBelow(name) ?? []);
  }

  /** Returns each audience's nested names. The index must not change until the promise settles. */
  async nested(): Promise<Record<Audience, Nested>> {
    if (this.known) return this.known;
    const known = perAudience(() => new Map<string, Graded>());
    this.involved = new Set();
    for (const [at, name] of [...this.deepNames].entries()) {
      if (at % AT_ONCE === AT_ONCE - 1) await nextTurn();
      if (!this.isListed(name) || !farParentsOf(name).some((parent) => this.isListed(parent))) {
        this.deepNames.delete(name);
        continue;
      }
      for (const own of lineageOf(name)) {
        if (this.involved.size === this.involved.add(own).size) break;
        for (const audience of AUDIENCES) {
          const graded = this.threats.graded(own, audience);
          if (graded) known[audience].set(own, graded);
        }
      }
    }
    this.known = known;
    return known;
  }

  private addDeep(name: string): void {
    this.deepNames.add(name);
    this.known = undefined;
  }

  private isListed(name: string): boolean {
    return AUDIENCES.some((audience) => this.threats.named(name, audience));
  }
}
