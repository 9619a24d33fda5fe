import { LONGEST_ITEM } from '../../contract/lookups.js';
import { canonicalRange, rangeAround } from '../../core/address.js';
import { refang } from '../../core/defang.js';
import { normalise, oddHost, spelledHost } from '../../core/normalise.js';
import { canonicalUrl } from '../../core/url.js';
import { Refusal } from './refusal.js';

/** Parses a domain for a lookup. A name that can never be listed, such as a public suffix, is accepted too. */
export function readDomain(text: string, name: string): string {
  const result = normalise(text);
  if (result.kind === 'domain') return result.subject;
  const reason = result.kind === 'rejected' ? result.reason : 'an address';
  const host = reason === 'public suffix' || reason === 'unknown top-level name' ? spelledHost(text) : oddHost(text);
  if (host) return host;
  throw new Refusal(
    400,
    `${name} must be a domain name, such as bad.example (${result.kind === 'address' ? 'not an address' : reason})`,
  );
}

/** Parses a URL for a lookup. A URL that can never be listed is accepted too. */
export function readUrl(text: string, name: string): string {
  if (text.length > LONGEST_ITEM) throw new Refusal(400, `${name} may be ${LONGEST_ITEM} characters at most`);
  const url = canonicalUrl(text);
  // Without a scheme, any word would parse as a host, so the host must then contain a dot or a colon.
  if (url && (/^\s*(?:https?|ftp):/i.test(text) || spelledHost(url)?.match(/[.:]/))) return url;
  throw new Refusal(400, `${name} must be an http or https URL, such as https://bad.example/page`);
}

/** Parses an IP address or a range. A range's host bits are cleared, so `192.0.2.7/24` becomes `192.0.2.0/24`. */
export function readRange(text: string, name: string): string {
  const [address, bits] = canonicalRange(refang(text.trim()))?.split('/') ?? [];
  if (!address) throw new Refusal(400, `${name} must be an address or a range, such as 203.0.113.7 or 203.0.113.0/24`);
  return Number(bits) === (address.includes(':') ? 128 : 32) ? address : rangeAround(address, Number(bits));
}
