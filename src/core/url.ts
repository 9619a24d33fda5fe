// The canonical form of a URL. It follows Google Safe Browsing's rules, so that browsers can match it, and also drops
// what could identify a person.
import { domainToASCII } from 'node:url';
import { canonicalAddress } from './address.js';
import { isDefanged, refang } from './defang.js';
import { suffixOf } from './domain.js';
import { urlHostOf } from './endpoint.js';

/** The scheme makes no difference to a verdict, so every canonical URL has this one. */
export const URL_START = 'http://';

/** Most URLs need nothing but their scheme replaced. */
const PLAIN = /^https?:\/\/((?:[a-z0-9_-]+\.)+[a-z]+\/(?:[\w~-][\w.~-]*(?:\/|$))*)$/;
const PARTS = /^((?:https?|ftp):[/\\]*|\/\/)?([^/\\?#]*)([^#]*)/i;
const OTHER_SCHEME = /^(?!(?:https?|ftp):)[a-z][a-z\d+.-]*:\/\//i;
const NUMERIC_HOST = /^(?:(?:0x[\da-f]*|\d+)(?:\.|$)){1,4}$/;
const LONGEST_HOST = 1024;
const MAIL_ADDRESS = /[^\s@=/:]@((?:[\w-]+\.)+[a-z]{2,})/gi;
const BASE64 = /^[\w+/-]{8,400}={0,2}$/;
const PERCENT_SIGN = 0x25;

export interface UrlParts {
  /** The scheme and the host, as the URL writes them. */
  origin: string;
  /** An IPv6 address has no brackets here. */
  host: string;
  path: string;
  /** Without its question mark. */
  query: string;
}

/** The canonical URL of the front page of a name or an address. */
export function frontPageOf(host: string): string {
  return `${URL_START}${urlHostOf(host)}/`;
}

/** Splits a canonical URL. */
export function partsOfUrl(url: string): UrlParts {
  const slash = url.indexOf('/', URL_START.length);
  const mark = url.indexOf('?', slash);
  const host = url.slice(URL_START.length, slash);
  return {
    origin: url.slice(0, slash),
    host: host.startsWith('[') ? host.slice(1, -1) : host,
    path: url.slice(slash, mark < 0 ? undefined : mark),
    query: mark < 0 ? '' : url.slice(mark + 1),
  };
}

/** Returns undefined for a text that is no http, https or ftp URL. The scheme may be left out. */
export function canonicalUrl(text: string): string | undefined {
  const plain = PLAIN.exec(text)?.[1];
  if (plain && !NUMERIC_HOST.test(plain.slice(0, plain.indexOf('/')))) return URL_START + plain;

  const trimmed = withoutEdges(text.replace(/[\t\r\n]/g, '').trim());
  const url = isDefanged(trimmed.split('/', 3).join('/')) ? refang(trimmed) : trimmed;
  // The host is cut out before anything is unescaped, as a browser does it. In `good.test%2F@bad.test` it is bad.test.
  const [, scheme, authority = '', rest = ''] = PARTS.exec(url) ?? [];
  if (OTHER_SCHEME.test(url) || (!scheme && authority.includes('@'))) return undefined;
  const host = canonicalHost(authority.slice(authority.lastIndexOf('@') + 1).replace(/:\d*$/, ''));
  if (!host) return undefined;

  const [path = '', query] = unescaped(rest).split(/\?(.*)/s);
  return URL_START + host + escaped(canonicalPath(path) + (query === undefined ? '' : canonicalQuery(query)));
}

/** A browser drops control characters at both ends, as it drops spaces. */
function withoutEdges(text: string): string {
  let [start, end] = [0, text.length];
  while (text.charCodeAt(start) <= 32) start++;
  while (text.charCodeAt(end - 1) <= 32) end--;
  return text.slice(start, end);
}

function canonicalHost(written: string): string | undefined {
  if (written.startsWith('[')) {
    const address = written.endsWith(']') ? canonicalAddress(written.slice(1, -1)) : undefined;
    return address?.includes(':') ? `[${address}]` : address;
  }
  if (written.includes(':') || written.length > LONGEST_HOST) return undefined;
  const bytes = unescaped(written);
  const ascii = /[\x80-\xff]/.test(bytes) ? domainToASCII(Buffer.from(bytes, 'latin1').toString()) || bytes : bytes;
  const host = ascii
    .replace(/[A-Z]+/g, (letters) => letters.toLowerCase())
    .split('.')
    .filter(Boolean)
    .join('.');
  // The URL parser reads an IPv4 address in every notation that a browser does.
  return (NUMERIC_HOST.test(host) && domainToASCII(host)) || escaped(host).replace(/[/\\?@:[]/g, escapeOf);
}

function canonicalPath(path: string): string {
  const parts = path.split(/[/\\]/);
  const kept: string[] = [];
  for (const part of parts) {
    if (part === '..') kept.pop();
    else if (part !== '' && part !== '.') kept.push(part);
  }
  const isFolder = kept.length > 0 && /^\.{0,2}$/.test(parts.at(-1) ?? '');
  return `/${kept.join('/')}${isFolder ? '/' : ''}`;
}

function canonicalQuery(query: string): string {
  // Feeds copy links out of HTML without decoding them.
  const parameters = query.split(/&(?:amp;)*/);
  const kept = parameters.filter((parameter) => !holdsMailAddress(parameter));
  return kept.length > 0 ? `?${kept.join('&')}` : '';
}

/** Phishing links carry their victim's address, either as it is or in base64. */
function holdsMailAddress(parameter: string): boolean {
  const encoded = [parameter, parameter.slice(parameter.indexOf('=') + 1)].filter((text) => BASE64.test(text));
  const decoded = encoded.map((text) => Buffer.from(text, 'base64').toString('latin1'));
  return [parameter, ...decoded.filter((text) => /^[!-~]+$/.test(text))].some(
    (text) =>
      text.includes('@') && [...text.matchAll(MAIL_ADDRESS)].some(([, domain = '']) => suffixOf(domain.toLowerCase())),
  );
}

/** Unescapes until nothing changes, in one pass. Each character of the result is one byte. */
function unescaped(text: string): string {
  if (/^[ -$&-~]*$/.test(text)) return text;
  const bytes = Buffer.from(text);
  let end = 0;
  for (const byte of bytes) {
    bytes[end++] = byte;
    while (bytes[end - 3] === PERCENT_SIGN && /^[\da-f]{2}$/i.test(bytes.toString('latin1', end - 2, end))) {
      end -= 2;
      bytes[end - 1] = Number.parseInt(bytes.toString('latin1', end, end + 2), 16);
    }
  }
  return bytes.toString('latin1', 0, end);
}

function escapeOf(byte: string): string {
  return `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
}

function escaped(bytes: string): string {
  return bytes.replace(/[^!"$&-~]/g, escapeOf);
}
