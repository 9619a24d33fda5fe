import { LONGEST_ITEM } from '../../contract/lookups.js';
import { canonicalRange, rangeAround } from '../../core/address.js';
import { refang } from '../../core/defang.js';
import { normalise, oddHost, spelledHost } from '../../core/normalise.js';
import { canonicalUrl } from '../../core/url.js';
import { Refusal } from './refusal.js';

/** A name that could never be listed, such as a public suffix, still has an answer: it is not listed. */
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

/** Like a name, a URL that could never be listed still has an answer. */
export function readUrl(text: string, name: string): string {
  if (text.length > LONGEST_ITEM) throw new Refusal(400, `${name} may be ${LONGEST_ITEM} characters at most`);
  const url = canonicalUrl(text);
  // Without a scheme, any word would pass for a host.
  if (url && (/^\s*(?:https?|ftp):/i.test(text) || spelledHost(url)?.match(/[.:]/))) return url;
  throw new Refusal(400, `${name} must be an http or https URL, such as https://bad.example/page`);
}

/** An address, or a range without host bits. */
export function readRange(text: string, name: string): string {
  const [address, bits] = canonicalRange(refang(text.trim()))?.split('/') ?? [];
  if (!address) throw new Refusal(400, `${name} must be an address or a range, such as 203.0.113.7 or 203.0.113.0/24`);
  return Number(bits) === (address.includes(':') ? 128 : 32) ? address : rangeAround(address, Number(bits));
}
