import { canonicalRange, isPublicRange, rangeAround } from './address.js';
import { refang } from './defang.js';
import { blocksOfRange } from './range-notation.js';

/** The shortest prefixes that can be listed. They allow for the widest ranges in Spamhaus DROP. */
const WIDEST_PREFIX = { ipv4: 10, ipv6: 20 } as const;

type Normalised = { kind: 'range'; subject: string } | { kind: 'rejected'; reason: string };

/** Normalises a text that `normalise` has found to be an address range, or says why the range can't be listed. */
export function normaliseRange(text: string): Normalised {
  const range = canonicalRange(refang(text.trim()));
  if (!range) return { kind: 'rejected', reason: 'not a name or address' };
  const [address = '', bits] = range.split('/');
  const widest = WIDEST_PREFIX[address.includes(':') ? 'ipv6' : 'ipv4'];
  if (Number(bits) < widest) return { kind: 'rejected', reason: `range wider than /${widest}` };
  if (!isPublicRange(range)) return { kind: 'rejected', reason: 'private address' };
  // 203.0.113.7/24 may be one machine and its mask, or a URL with the path /24.
  if (rangeAround(address, Number(bits)) !== range) return { kind: 'rejected', reason: 'range with host bits set' };
  return { kind: 'range', subject: range };
}

/** Returns the CIDR blocks of a range in another notation, or why it can't be listed. Other text gives undefined. */
export function splitRange(text: string): string[] | { reason: string } | undefined {
  const blocks = blocksOfRange(refang(text.trim()));
  if (blocks?.length === 0) return { reason: 'range with a wrong end or mask' };
  // If one block is refused, so is the whole range. Listing only the small blocks at its edges would be arbitrary.
  const refusal = blocks?.map(normaliseRange).find((block) => block.kind === 'rejected');
  return refusal ?? blocks;
}

function lengthsBetween(widest: number, width: number): number[] {
  return Array.from({ length: width - widest }, (_, at) => width - 1 - at);
}

/** The prefix lengths that a set of ranges uses, so that a lookup needs to try only those lengths. */
export class Prefixes {
  /** Every length that can be listed, for callers that don't know which are in use. */
  static readonly ALL: Prefixes = new Prefixes(
    lengthsBetween(WIDEST_PREFIX.ipv4, 32),
    lengthsBetween(WIDEST_PREFIX.ipv6, 128),
  );

  /** Each array is sorted with the longest prefix first. */
  constructor(
    private readonly ipv4: number[] = [],
    private readonly ipv6: number[] = [],
  ) {}

  /** Takes a value of any kind, and notes its length if it is a range. */
  note(value: string): void {
    const bits = Number(/^[^/]+\/(\d+)$/.exec(value)?.[1]);
    const lengths = this.lengthsFor(value);
    if (!bits || lengths.includes(bits)) return;
    lengths.push(bits);
    lengths.sort((a, b) => b - a);
  }

  /** The address or range, and then each wider range around it, the narrowest first. */
  subjectsFor(range: string): string[] {
    const [address = '', own = 128] = range.split('/');
    const subjects = [range];
    for (const bits of this.lengthsFor(range)) if (bits < Number(own)) subjects.push(rangeAround(address, bits));
    return subjects;
  }

  private lengthsFor(subject: string): number[] {
    return subject.includes(':') ? this.ipv6 : this.ipv4;
  }
}

/** Maps ranges that don't overlap to values, and finds the value for an address. */
export class RangeMap<Value> {
  private readonly prefixes = new Prefixes();
  private readonly values = new Map<string, Value>();

  /** Each range must be canonical, with no host bits set. */
  constructor(entries: readonly (readonly [range: string, value: Value])[]) {
    for (const [range, value] of entries) {
      this.prefixes.note(range);
      this.values.set(range.replace(/\/128$/, ''), value);
    }
  }

  get(address: string): Value | undefined {
    return this.values.get(this.prefixes.subjectsFor(address).find((range) => this.values.has(range)) ?? '');
  }
}
