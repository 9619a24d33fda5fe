import { AddressRanges } from './address.js';
import type { Audience } from './audience.js';

/** The shortest prefixes of the public ranges that may be allowed to transfer a zone without a TSIG key. */
export const WIDEST_FROM = { public: { ipv4: 16, ipv6: 32 }, internal: { ipv4: 24, ipv6: 48 } } as const;

const PRIVATE = new AddressRanges(['10.0.0.0/8', '127.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', 'fc00::/7']);

export function isTooWide(range: string, audience: Audience): boolean {
  return (
    Number(range.split('/')[1]) < WIDEST_FROM[audience][range.includes(':') ? 'ipv6' : 'ipv4'] && !PRIVATE.covers(range)
  );
}
