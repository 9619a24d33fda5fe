import { canonicalAddress } from '../../core/address.js';
import { remember } from '../../core/collections.js';

const SPELLINGS_KEPT = 5000;
/** Matches `[IPv6]`, `[IPv6]:port`, `IPv4:port` or a bare address. An IPv6 address may have a zone, such as `%eth0`. */
const ENDPOINT = /^(?:\[([^\]%]+)[^\]]*\](?::\d+)?|([\d.]+):\d+|([^%]+).*)$/;
/** Caches canonical addresses, because canonicalising IPv6 is slow and a site has few clients. */
const spellings = new Map<string, string>();

/** A client's address in its canonical spelling, with no port or zone. */
export function clientOf(text: string | undefined): string | undefined {
  if (!text?.includes(':')) return text && text !== '-' ? text : undefined;
  const known = spellings.get(text);
  if (known) return known;
  const [, bracketed, four, bare = ''] = ENDPOINT.exec(text) ?? [];
  const address = canonicalAddress(bracketed ?? four ?? bare);
  if (address) remember(spellings, text, address, SPELLINGS_KEPT);
  return address;
}
