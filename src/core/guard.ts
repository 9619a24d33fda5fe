import type { Hold } from './hold.js';
import { canBeReleased } from './hold.js';
import { coversOf, kindOf } from './kinds/index.js';
import type { Protections, Ruling } from './kinds/kind.js';
import { KnownRanges } from './known-ranges.js';
import { ProtectedNames } from './protected-names.js';
import { Prefixes } from './range.js';
import { words } from './text.js';

export type Protection = 'site' | 'platform' | 'address';
export const PROTECTION_KINDS = { sites: 'site', platforms: 'platform', addresses: 'address' } as const;

/**
 * One of the operator's rules. A release lets one value past the protections, but never past an allow. An `address`
 * rule keeps a range off the list, and a `label` rule only describes one.
 */
export interface GuardRule {
  kind: 'allow' | 'release' | 'label' | Protection;
  value: string;
  /** A site's rank in a popularity list. It is 0 or undefined if the list has no ranks. */
  rank?: number;
  /** For a release, the ids of the sources whose evidence was reviewed, with spaces between. For a range, its label. */
  note?: string | null;
}

/**
 * The rules that keep innocent values off the list: the built-in ones, and some of the operator's.
 * Those can be millions, so a guard is given only the rules that bear on the values that it will check.
 */
export class Guard implements Protections {
  readonly names: ProtectedNames;
  private readonly allowed = new Set<string>();
  /** Maps each parent, folder or range around an allowed value to the allowed value, which listing the wider one would block. */
  private readonly aboveAllowed = new Map<string, string>();
  private readonly allowedPrefixes = new Prefixes();
  private readonly released = new Map<string, number[]>();

  constructor(
    rules: readonly GuardRule[],
    readonly ranges: KnownRanges = KnownRanges.builtIn(),
  ) {
    this.names = new ProtectedNames(rules);
    for (const { kind, value, note } of rules) {
      if (kind === 'release') this.released.set(value, words(note ?? '').map(Number));
      if (kind !== 'allow') continue;
      this.allowed.add(value);
      this.allowedPrefixes.note(value);
      for (const wider of coversOf(value)) if (!this.aboveAllowed.has(wider)) this.aboveAllowed.set(wider, value);
    }
  }

  /** Whether the operator has let a value past the guard. With `evidence`, some of it must be from a source that the operator reviewed. */
  isReleased(value: string, evidence?: readonly { sourceId: number }[]): boolean {
    const reviewed = this.released.get(value);
    return reviewed !== undefined && (evidence?.some(({ sourceId }) => reviewed.includes(sourceId)) ?? true);
  }

  allowOver(value: string): string | undefined {
    if (this.allowed.size === 0) return undefined;
    const covers = kindOf(value).covering(value, this.allowedPrefixes);
    return covers.find((wider) => this.allowed.has(wider)) ?? this.aboveAllowed.get(value);
  }

  /** Whether a value may be listed, and with what proviso. */
  rule(value: string, evidence?: readonly { sourceId: number }[]): Ruling {
    const allowed = this.allowOver(value);
    if (allowed) return { hold: { reason: 'allowed', because: allowed }, proviso: '' };
    const ruling = kindOf(value).rule(value, this);
    const isLifted = ruling.hold && canBeReleased(ruling.hold) && this.isReleased(value, evidence);
    return isLifted ? { proviso: ruling.proviso } : ruling;
  }

  /** Why a value must stay off the list, or undefined if it may be listed. */
  check(value: string, evidence?: readonly { sourceId: number }[]): Hold | undefined {
    return this.rule(value, evidence).hold;
  }
}
