import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

/** The one spelling of an address: RFC 5952, or IPv4 for a mapped address. */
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

/** Tells a normalised address from a normalised domain, whose last label is never a number. */
export function isAddress(subject: string): boolean {
  const last = subject.charCodeAt(subject.length - 1);
  return subject.includes(':') || (last >= 48 && last <= 57 && isIP(subject) === 4);
}

const IPV4_MAPPED = 0xffff_0000_0000n;

/** Both families on one 128-bit line. */
function numberOf(address: string): bigint {
  if (!address.includes(':')) {
    return IPV4_MAPPED + BigInt(address.split('.').reduce((sum, part) => sum * 256 + Number(part), 0));
  }
  return ipaddr.IPv6.parse(address).parts.reduce((sum, part) => (sum << 16n) + BigInt(part), 0n);
}

/** `address/bits` in canonical spelling; a bare address is a range of one. */
export function canonicalRange(text: string): string | undefined {
  const [, given = '', bits] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const address = canonicalAddress(given);
  if (!address) return undefined;
  const width = address.includes(':') ? 128 : 32;
  return Number(bits ?? width) <= width ? `${address}/${Number(bits ?? width)}` : undefined;
}

/** A set of canonical ranges, kept sorted and without overlaps for a binary search. */
export class AddressRanges {
  private readonly spans: { first: bigint; end: bigint }[] = [];

  constructor(ranges: Iterable<string>) {
    const spans = [...ranges].map((range) => {
      const [address = '', bits] = range.split('/');
      const size = 1n << BigInt((address.includes(':') ? 128 : 32) - Number(bits));
      const first = numberOf(address) & -size;
      return { first, end: first + size };
    });
    for (const span of spans.sort((a, b) => Number(a.first - b.first))) {
      const last = this.spans.at(-1);
      if (!last || span.first > last.end) this.spans.push(span);
      else if (span.end > last.end) last.end = span.end;
    }
  }

  has(address: string): boolean {
    const number = numberOf(address);
    let [low, high] = [0, this.spans.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.spans[middle]?.first ?? 0n) <= number) low = middle + 1;
      else high = middle;
    }
    return number < (this.spans[low - 1]?.end ?? 0n);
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

/** What one client can be assumed to hold: an IPv4 address, or an IPv6 /64. */
export function clientNetwork(address: string): string {
  return address.includes(':') ? `${(numberOf(address) >> 64n).toString(16)}/64` : address;
}
