import { crc32 } from 'node:zlib';
import type { RangeSet } from './address.js';
import { AddressRanges, unionOf, without } from './address.js';
import type { AddressLabel } from './address-labels.js';
import { ADDRESS_LABELS } from './address-labels.js';
import { builtInKnowledge } from './known/index.js';

/** Some ranges that have the same label, or none. */
export interface RangeGroup {
  label: AddressLabel | undefined;
  /** Many unrelated people use these addresses, so none of them is ever listed. */
  isShared: boolean;
  ranges: readonly string[];
}

let builtIn: KnownRanges | undefined;

/** Which addresses are shared, and which labels they have. This isn't evidence. An instance is never changed. */
export class KnownRanges {
  readonly shared: RangeSet;
  /** A checksum of the shared ranges. A change to labels alone doesn't affect it. */
  readonly sharedKey: number;

  private constructor(
    private readonly groups: readonly (Omit<RangeGroup, 'ranges'> & { set: RangeSet; key: number })[],
  ) {
    const shared = groups.filter(({ isShared }) => isShared);
    this.shared = unionOf(shared.map(({ set }) => set));
    this.sharedKey = crc32(shared.map(({ key }) => key).join());
  }

  static builtIn(): KnownRanges {
    builtIn ??= builtInKnowledge().ranges.reduce((known, group) => known.with(group), new KnownRanges([]));
    return builtIn;
  }

  with({ label, isShared, ranges }: RangeGroup): KnownRanges {
    return new KnownRanges([
      ...this.groups,
      { label, isShared, set: new AddressRanges(ranges), key: crc32(ranges.join()) },
    ]);
  }

  /** Whether an address, or all of a range, is shared. */
  isShared(range: string): boolean {
    return without(range, this.shared).length === 0;
  }

  hasLabel(range: string, wanted: AddressLabel): boolean {
    return this.groups.some(({ label, set }) => label === wanted && set.covers(range));
  }

  labelsOf(range: string): AddressLabel[] {
    return ADDRESS_LABELS.filter((label) => this.hasLabel(range, label));
  }
}
