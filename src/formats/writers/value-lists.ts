import { hash } from 'node:crypto';
import { isAddress, without } from '../../core/address.js';
import type { ListedValue } from '../../core/kinds/kind.js';
import type { KindName } from '../../core/kinds/names.js';
import type { KnownRanges } from '../../core/known-ranges.js';
import type { ValueListFormat } from '../../core/list-formats.js';
import { CHECK_NAME } from '../../core/test-names.js';
import { escapeRegExp } from '../../core/text.js';
import { frontPageOf, partsOfUrl, URL_START } from '../../core/url.js';

export interface ValueWriter {
  kind: KindName;
  opening: string;
  /** Whether a profile's filter and allows apply to the list that its token fetches. */
  followsProfile: boolean;
  /** The list's line for one threat. Returns undefined if the client can't read such a line, or would block other people's pages too. */
  line(listed: ListedValue, ranges: KnownRanges): string | undefined;
}

/** A harmless URL that keeps a client's list from being empty, and lets users test their blocking. */
const CHECK: ListedValue = { value: frontPageOf(CHECK_NAME), type: 'malware', proviso: '' };
/** Up to this length, a path that differs only in letter case is likely to be another user's short link. */
const SHORT_PATH = 14;
/** Squid cuts a longer line in two, and each half would match far more. */
const LONGEST_FOR_SQUID = 1000;

/** A regular expression for the URLs that a listing covers. `spelling` says how the client sees an escaped byte. */
function expressionFor({ value, proviso }: ListedValue, spelling: (escaped: string) => string = String): string {
  const { origin, path, query } = partsOfUrl(value);
  const rest = escapeRegExp(value.slice(origin.length)).replace(/%[\dA-F]{2}/g, spelling);
  const end = proviso || query ? '(#|$)' : path.endsWith('/') ? '' : '([?#]|$)';
  return `^[a-z]+://([^/]*@)?${escapeRegExp(origin.slice(URL_START.length))}\\.?(:[0-9]+)?${rest}${end}`;
}

function betweenSlashes(expression: string): string {
  return `/${expression.replaceAll('/', '\\/')}/`;
}

/** Only a regular expression can hold a filter's special characters, heed letter case, or leave out subdomains. */
function ublockLines(listed: ListedValue): string {
  const { value, proviso } = listed;
  const { origin, host, path, query } = partsOfUrl(value);
  const [site, rest] = [origin.slice(URL_START.length), value.slice(origin.length)];
  if (/[\^*$|]/.test(rest) || proviso === 'literal' || (proviso && rest.length <= SHORT_PATH))
    return `${betweenSlashes(expressionFor(listed))}$all,match-case\n`;
  if (rest === '/') return `||${site}^$all\n`;
  const end = proviso || query ? '|' : path.endsWith('/') ? '' : '^';
  // A filter with a path matches no URL that has a port, and malware on a bare address mostly has one.
  return `||${site}${rest}${end}$all\n${isAddress(host) ? `||${site}:*${rest}${end}$all\n` : ''}`;
}

/** Squid unescapes a URL before it matches it, and reads an expression only up to its first space. */
function squidLine(listed: ListedValue): string | undefined {
  const expression = expressionFor(listed, (escaped) => (escaped === '%25' ? '%' : '[^!"$-~]'));
  return expression.length <= LONGEST_FOR_SQUID ? `${expression}\n` : undefined;
}

/** rspamd decodes some escapes and keeps others, and may read a plus sign as a space. */
function rspamdLine(listed: ListedValue): string {
  const expression = expressionFor(listed, (escaped) => `(${escaped}|\\x${escaped.slice(1)})`);
  return `${betweenSlashes(expression.replaceAll('\\+', '[+\\x20]'))}\n`;
}

function urlWriter(line: (listed: ListedValue) => string | undefined, heading: string = ''): ValueWriter {
  return { kind: 'url', followsProfile: true, opening: heading + line(CHECK), line };
}

export const VALUE_WRITERS: Record<ValueListFormat | 'firefox' | 'sensor', ValueWriter> = {
  // Uses the same line format as a sensor's list of names. The time is 0, since no history is searched for addresses.
  sensor: { kind: 'address', followsProfile: true, opening: '', line: ({ value, type }) => `${value} 0 ${type}\n` },
  urls: { ...urlWriter(({ value }) => `${value}\n`), opening: '' },
  ublock: urlWriter(ublockLines, '! Title: Reefbell\n! Expires: 4 hours\n'),
  squid: urlWriter(squidLine),
  rspamd: urlWriter(rspamdLine),
  // Firefox takes hashes, and always tries a URL's folders and its host's parents too.
  firefox: urlWriter(({ value, proviso }) =>
    proviso === 'literal' ? undefined : hash('sha256', value.slice(URL_START.length), 'buffer').toString('latin1'),
  ),
  addresses: {
    kind: 'address',
    followsProfile: false,
    opening: '',
    line: ({ value }, { shared }) =>
      without(value, shared)
        .map((range) => `${range}\n`)
        .join(''),
  },
};
