import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { firstPosition } from './collections.js';

/** Returns an address in canonical form: RFC 5952 for IPv6, and plain IPv4 for an IPv4-mapped address. */
export function canonicalAddress(text: string): string | undefined {
  const family = isIP(text);
  if (family === 4) return text;
  if (family === 0 || text.includes('%')) return undefined;
  // The URL parser writes RFC 5952; ipaddr.js alone would take ::1.2.3.4 for a mapped address.
  const canonical = new URL(`http://[${text}]`).hostname.slice(1, -1);
  return canonical.startsWith('::ffff:') ? unmapped(canonical) : canonical;
}

function unmapped(address: string): string {
  const parsed = ipaddr.IPv6.parse(address);
  return parsed.isIPv4MappedAddress() ? parsed.toIPv4Address().toString() : address;
}

/** Tells a normalised address or range from a normalised domain, whose last label is never a number. */
export function isAddress(subject: string): boolean {
  const last = subject.charCodeAt(subject.length - 1);
  return subject.includes(':') || (last >= 48 && last <= 57 && (subject.includes('/') || isIP(subject) === 4));
}

const IPV4_MAPPED = 0xffff_0000_0000n;

export function ipv4NumberOf(address: string): number {
  let [number, part] = [0, 0];
  for (let at = 0; at < address.length; at++) {
    if (address[at] === '.') [number, part] = [number * 256 + part, 0];
    else part = part * 10 + address.charCodeAt(at) - 48;
  }
  return number * 256 + part;
}

export function ipv4Of(number: number): string {
  return `${number >>> 24}.${(number >>> 16) & 255}.${(number >>> 8) & 255}.${number & 255}`;
}

/** Returns an address as a 128-bit number. IPv4 addresses are mapped into `::ffff:0:0/96`. */
export function numberOf(address: string): bigint {
  if (!address.includes(':')) return IPV4_MAPPED + BigInt(ipv4NumberOf(address));
  return ipaddr.IPv6.parse(address).parts.reduce((sum, part) => (sum << 16n) + BigInt(part), 0n);
}

/** Returns a range as `address/bits` in canonical form. A bare address gets /32, or /128 for IPv6. */
export function canonicalRange(text: string): string | undefined {
  const [, given = '', bits] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const address = canonicalAddress(given);
  if (!address) return undefined;
  const width = address.includes(':') ? 128 : 32;
  return Number(bits ?? width) <= width ? `${address}/${Number(bits ?? width)}` : undefined;
}

export function addressOf(number: bigint, isSix: boolean): string {
  if (!isSix) return ipv4Of(Number(BigInt.asUintN(32, number)));
  const parts = Array.from({ length: 8 }, (_, at) => Number(BigInt.asUintN(16, number >> BigInt(16 * (7 - at)))));
  return canonicalAddress(new ipaddr.IPv6(parts).toNormalizedString()) ?? '';
}

interface Span {
  readonly first: bigint;
  readonly end: bigint;
}

/** The last result of `spanOf` is cached, because one lookup asks many sets about the same address. */
let lastSpan: Span & { range: string } = { range: '', first: 0n, end: 0n };

/** Returns the numbers that a range spans. A bare address counts as a range that holds only that address. */
function spanOf(range: string): Span {
  if (range === lastSpan.range) return lastSpan;
  const [address = '', bits] = range.split('/');
  const size = bits === undefined ? 1n : 1n << BigInt((address.includes(':') ? 128 : 32) - Number(bits));
  const first = numberOf(address) & -size;
  lastSpan = { range, first, end: first + size };
  return lastSpan;
}

/** Returns the range with this prefix length that contains the address, such as `192.0.2.0/24` for `192.0.2.7`. */
export function rangeAround(address: string, bits: number): string {
  if (address.includes(':')) return `${addressOf(spanOf(`${address}/${bits}`).first, true)}/${bits}`;
  const number = ipv4NumberOf(address);
  return `${ipv4Of(number - (number % 2 ** (32 - bits)))}/${bits}`;
}

/** The fewest ranges that hold exactly the addresses from `first` to `last`. The list is empty if `last` is lower. */
export function blocksBetween(first: string, last: string): string[] {
  const isSix = first.includes(':');
  const width = isSix ? 128 : 32;
  const end = numberOf(last) + 1n;
  const blocks: string[] = [];
  for (let start = numberOf(first); start < end; ) {
    let bits = 0;
    while (bits < width && start % (2n << BigInt(bits)) === 0n && start + (2n << BigInt(bits)) <= end) bits++;
    blocks.push(`${addressOf(start, isSix)}/${width - bits}`);
    start += 1n << BigInt(bits);
  }
  return blocks;
}

/** Subtracts a set of ranges from an address or range, and returns what is left as the fewest ranges. */
export function without(range: string, set: RangeSet): string[] {
  if (!set.overlaps(range)) return [range];
  if (set.covers(range)) return [];
  return halvesOf(range).flatMap((half) => without(half, set));
}

/**
 * Returns a range if it overlaps the set, and then does the same for each half, unless the set covers the whole range.
 * These are the ranges that `without` has to split or drop.
 */
export function splitBy(range: string, set: RangeSet): string[] {
  if (!set.overlaps(range)) return [];
  return [range, ...(set.covers(range) ? [] : halvesOf(range).flatMap((half) => splitBy(half, set)))];
}

function halvesOf(range: string): string[] {
  const { first, end } = spanOf(range);
  const suffix = end - first > 2n ? `/${Number(range.split('/')[1]) + 1}` : '';
  return [first, (first + end) / 2n].map((start) => addressOf(start, range.includes(':')) + suffix);
}

export interface RangeSet {
  has(address: string): boolean;
  covers(range: string): boolean;
  overlaps(range: string): boolean;
}

export function unionOf(sets: readonly RangeSet[]): RangeSet {
  return {
    has: (address) => sets.some((set) => set.has(address)),
    covers: (range) => sets.some((set) => set.covers(range)),
    overlaps: (range) => sets.some((set) => set.overlaps(range)),
  };
}

/** A set of canonical ranges, kept sorted and without overlaps for a binary search. */
export class AddressRanges implements RangeSet {
  private readonly spans: Span[] = [];

  constructor(ranges: Iterable<string>) {
    for (const span of [...ranges].map(spanOf).sort((a, b) => Number(a.first - b.first))) {
      const last = this.spans.at(-1);
      if (!last || span.first > last.end) this.spans.push({ first: span.first, end: span.end });
      else if (span.end > last.end) this.spans[this.spans.length - 1] = { first: last.first, end: span.end };
    }
  }

  has(address: string): boolean {
    return this.covers(address);
  }

  covers(range: string): boolean {
    const { first, end } = spanOf(range);
    return end <= this.endOfSpanBy(first);
  }

  overlaps(range: string): boolean {
    const { first, end } = spanOf(range);
    return first < this.endOfSpanBy(end - 1n);
  }

  /** The end of the last span that starts at or before a number. */
  private endOfSpanBy(number: bigint): bigint {
    const next = firstPosition(this.spans.length, (at) => (this.spans[at]?.first ?? 0n) > number);
    return this.spans[next - 1]?.end ?? 0n;
  }
}

const NOT_PUBLIC = new AddressRanges([
  ...['0.0.0.0/8', '10.0.0.0/8', '100.64.0.0/10', '127.0.0.0/8', '169.254.0.0/16', '172.16.0.0/12'],
  ...['192.0.0.0/24', '192.168.0.0/16', '198.18.0.0/15', '224.0.0.0/3'],
  ...['::/96', '100::/64', 'fc00::/7', 'fe80::/9', 'ff00::/8'],
]);

/** False for private, loopback, link-local, multicast and unspecified addresses. Documentation ranges pass. */
export function isPublicAddress(address: string): boolean {
  return !NOT_PUBLIC.has(address);
}

export function isPrivateRange(range: string): boolean {
  return NOT_PUBLIC.covers(range);
}

export function isPublicRange(range: string): boolean {
  return !NOT_PUBLIC.overlaps(range);
}

/** The addresses that one client can be assumed to control: a single IPv4 address, or an IPv6 /64. */
export function clientNetwork(address: string): string {
  return address.includes(':') ? `${(numberOf(address) >> 64n).toString(16)}/64` : address;
}

const LOOPBACK = new AddressRanges(['127.0.0.0/8', '::1/128']);

export function isLoopback(address: string): boolean {
  return LOOPBACK.has(address);
}

/** Whether a server that listens on this host listens on all of the machine's addresses. */
export function isWildcard(host: string): boolean {
  return host === '0.0.0.0' || host === '::';
}
