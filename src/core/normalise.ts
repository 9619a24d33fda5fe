import { domainToASCII } from 'node:url';
import { canonicalAddress, isPublicAddress } from './address.js';
import { refang } from './defang.js';
import { suffixOf } from './domain.js';
import { Failure } from './failure.js';
import { blocksOfRange } from './range-notation.js';
import { excerpt } from './text.js';

export type Rejection =
  | 'not a name or address'
  | 'single label'
  | 'unknown top-level name'
  | 'public suffix'
  | 'name too long'
  | 'private address'
  | 'address range'
  | 'e-mail address';

export type Normalised = { kind: 'domain' | 'address'; subject: string } | { kind: 'rejected'; reason: Rejection };

const LONGEST_NAME = 253;
const LONG_LABEL = /[^.]{64}/;
const CLEAN_NAME = /^(?:[a-z0-9_-]+\.)+[a-z]+$/;
const LABELS = /^[a-z0-9_-]+(?:\.[a-z0-9_-]+)*$/;
const SCHEME = /^(?:[a-z][a-z0-9+.-]*:)?[/\\]{2,}|^https?:[/\\]?(?!\d+$)/i;
const INVISIBLE = /[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]/g;
const NUMERIC_HOST = /^(?:(?:0x[0-9a-f]+|\d+)\.?){1,4}$/i;
const WEBDAV = /^[^@]+@ssl(?:@\d+)?$/i;
const RANGE = /^([0-9a-f.:]+)\/(\d{1,3})$/i;

function rejected(reason: Rejection): Normalised {
  return { kind: 'rejected', reason };
}

/** Turns a name, URL or address, however it is spelled, into the one form that Reefbell stores. */
export function normalise(text: string): Normalised {
  const host = hostOf(text);
  if (typeof host !== 'string') return host;
  const address = CLEAN_NAME.test(host) ? undefined : canonicalAddress(host);
  if (address) return isPublicAddress(address) ? { kind: 'address', subject: address } : rejected('private address');
  if (!host.includes('.')) return rejected('single label');
  if (host.length > LONGEST_NAME || (host.length > 64 && LONG_LABEL.test(host))) return rejected('name too long');
  const suffix = suffixOf(host);
  if (!suffix) return rejected('unknown top-level name');
  return suffix === host ? rejected('public suffix') : { kind: 'domain', subject: host };
}

/** The host in a text, even where it could never be listed: a public suffix, a LAN name, a private address. */
export function spelledHost(text: string): string | undefined {
  const host = hostOf(text);
  return typeof host === 'string' ? (canonicalAddress(host) ?? host) : undefined;
}

/**
 * Returns a URL's host if a browser would visit the host but its characters are invalid in a list, as in
 * `!z!.bad.test`. Such a host still matters, because one of its parents may be listed.
 */
export function oddHost(text: string): string | undefined {
  const url = refang(asBrowserReads(text.trim()));
  const host = URL.parse(/^https?:/i.test(url) ? url : `http://${url}`)?.hostname.replace(/\.$/, '') ?? '';
  const parent = /(?<=[^.]\.)[\w.-]+$/.exec(host.slice(-LONGEST_NAME))?.[0] ?? '';
  return /[^\w.-]/.test(host) && host.length <= LONGEST_NAME && normalise(parent).kind === 'domain' ? host : undefined;
}

/** A domain that the operator typed, or a failure that says why it isn't one. */
export function usableDomain(text: string): string {
  const result = normalise(text);
  if (result.kind === 'domain') return result.subject;
  const reason = result.kind === 'rejected' ? result.reason : 'an address';
  const example = reason === 'public suffix' ? `site.${spelledHost(text)}` : 'example.org';
  throw new Failure(`"${excerpt(text)}" can't be used as a domain (${reason}); give a name such as ${example}.`);
}

/** The public addresses among these texts, each once. */
export function normaliseAddresses(texts: readonly string[]): string[] {
  const addresses = new Set<string>();
  for (const text of texts) {
    const result = normalise(text);
    if (result.kind === 'address') addresses.add(result.subject);
  }
  return [...addresses];
}

function hostOf(given: string): string | Normalised {
  if (given.length <= LONGEST_NAME && CLEAN_NAME.test(given)) return given;
  if (given.startsWith('*.') && given.length <= LONGEST_NAME && CLEAN_NAME.test(given.slice(2))) return given.slice(2);
  const text = refang(asBrowserReads(given.replace(INVISIBLE, '').trim()));
  if (canonicalAddress(text)) return text;

  if (blocksOfRange(text)) return rejected('address range');
  const [, network = '', bits] = RANGE.exec(text) ?? [];
  if (canonicalAddress(network)) {
    return Number(bits) === (network.includes(':') ? 128 : 32) ? network : rejected('address range');
  }

  const scheme = SCHEME.exec(text)?.[0] ?? '';
  const authority = text.slice(scheme.length).split(/[/\\?#]/, 1)[0] ?? '';
  // A Windows network path has its host first: \\host@SSL@443\share.
  if (scheme.startsWith('\\') || (!/^http/i.test(scheme) && WEBDAV.test(authority)))
    return hostIn(authority.split('@', 1)[0] ?? '', scheme);
  const at = authority.lastIndexOf('@');
  if (at >= 0 && !scheme) return rejected(at > 0 && !/\s/.test(text) ? 'e-mail address' : 'not a name or address');
  return hostIn(authority.slice(at + 1), scheme);
}

/** Browsers ignore tabs and line breaks in a URL. */
function asBrowserReads(text: string): string {
  return /^https?:/i.test(text) ? text.replace(/[\t\r\n]/g, '') : text;
}

function hostIn(authority: string, scheme: string): string | Normalised {
  const host = authority.replace(/:\d{0,5}$/, '');
  if (host.startsWith('[') && host.endsWith(']')) {
    return canonicalAddress(host.slice(1, -1)) ?? rejected('not a name or address');
  }
  // Only in a URL is 3232235777 or 0x7f.1 an address, since that is where a browser reads it as one.
  if (scheme && host.length < 50 && NUMERIC_HOST.test(host)) {
    return domainToASCII(host) || rejected('not a name or address');
  }
  return asciiName(host);
}

function asciiName(host: string): string | Normalised {
  if (host.length > 4 * LONGEST_NAME) return rejected('name too long');
  const bare = host.replace(/^\*?\./, '');
  // ASCII names skip IDNA, which would refuse the broken punycode that real threats use.
  const ascii = /^[ -$&-~]*$/.test(bare) ? bare.toLowerCase() : domainToASCII(bare);
  const name = ascii.replace(/\.$/, '');
  const numeric = /(?:^|\.)\d+$/.test(name) && !canonicalAddress(name);
  return LABELS.test(name) && !numeric ? name : rejected('not a name or address');
}
