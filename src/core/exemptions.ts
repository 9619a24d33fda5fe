import { hash } from 'node:crypto';
import { canonicalRange, rangeAround } from './address.js';
import { bytesOf } from './bytes.js';
import { firstPosition } from './collections.js';
import { lineageOf, parentOf } from './domain.js';
import type { GuardRule } from './guard.js';
import { KnownRanges } from './known-ranges.js';
import { ProtectedNames } from './protected-names.js';

/**
 * The operator's rules that keep a resolver from blocking a name for what it resolves to. Allows change often and are
 * few. Protections can be millions and change seldom, so the two are sent apart.
 */
export const EXEMPTION_PARTS = ['allows', 'protections'] as const;
export type ExemptionPart = (typeof EXEMPTION_PARTS)[number];

/** `above` marks a parent of a protected name. `length` says that some range has that family and prefix length. */
type Fact = 'allow' | 'site' | 'platform' | 'above' | 'range' | 'length';

function hashOfFact(fact: Fact, value: string): number {
  return Number.parseInt(hash('sha1', `${fact} ${value}`).slice(0, 13), 16);
}

function lengthOf(address: string, bits: number): string {
  return `${address.includes(':') ? 6 : 4}/${bits}`;
}

/** The hashes that stand for one rule. An `address` or `label` rule must be for a shared or a cloud range. */
export function hashesOfRule({ kind, value }: GuardRule): number[] {
  if (kind === 'release') return [];
  if (kind === 'allow') return [hashOfFact(kind, value)];
  if (kind === 'site' || kind === 'platform')
    return [hashOfFact(kind, value), ...lineageOf(parentOf(value) ?? '').map((parent) => hashOfFact('above', parent))];
  const [address = '', bits] = (canonicalRange(value) ?? '').split('/');
  return [
    hashOfFact('range', rangeAround(address, Number(bits))),
    hashOfFact('length', lengthOf(address, Number(bits))),
  ];
}

/** Equal rules give an equal result on every node and on a sensor. */
export function versionOfExemptions(hashes: Float64Array): string {
  return hash('sha1', bytesOf(hashes)).slice(0, 16);
}

/** The rules as sorted hashes of 8 bytes each, so that a small machine can hold a million of them. */
export class Exemptions {
  readonly hashes: Record<ExemptionPart, Float64Array> = {
    allows: new Float64Array(),
    protections: new Float64Array(),
  };

  isAllowed(name: string): boolean {
    return this.hashes.allows.length > 0 && lineageOf(name).some((own) => has(this.hashes.allows, 'allow', own));
  }

  /** Whether the guard would keep this name off the list. */
  isProtected(name: string): boolean {
    const { protections } = this.hashes;
    if (has(protections, 'above', name)) return true;
    const rules = lineageOf(name).flatMap((value) =>
      (['site', 'platform'] as const).filter((kind) => has(protections, kind, value)).map((kind) => ({ kind, value })),
    );
    return new ProtectedNames(rules).holdOn(name) !== undefined;
  }

  /** Whether an address is shared or belongs to a cloud, so that innocent names resolve to it too. */
  isSpared(address: string): boolean {
    const { protections } = this.hashes;
    for (let bits = address.includes(':') ? 128 : 32; bits > 0; bits--)
      if (has(protections, 'length', lengthOf(address, bits)) && has(protections, 'range', rangeAround(address, bits)))
        return true;
    return KnownRanges.builtIn().isShared(address);
  }
}

function has(sorted: Float64Array, fact: Fact, value: string): boolean {
  const wanted = hashOfFact(fact, value);
  return sorted[firstPosition(sorted.length, (at) => (sorted[at] as number) >= wanted)] === wanted;
}
