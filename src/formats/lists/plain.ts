import { isDefanged, refang } from '../../core/defang.js';
import { normalise, spelledHost } from '../../core/normalise.js';
import { joinRanges } from '../../core/range-notation.js';
import { candidatesIn } from '../documents/report/candidates.js';
import { judgeLine } from '../documents/report/judge-line.js';
import { callsInnocent } from '../documents/report/marks.js';
import type { Format } from '../format.js';
import {
  contentOf,
  type Findings,
  inAnySyntax,
  readLines,
  type Said,
  type Syntax,
  withoutComment,
} from './line-list.js';

/** PeerGuardian's lists have the owner's name before each range. */
export const NAMED_RANGE: RegExp = /^[^:]*\p{L}[^:]*:([\d.]{7,15}-[\d.]{7,15})$/u;
const BULLET = /^(?:> ?)*(?:(?:[-*•·–]|\d{1,7}[.)])\s+)?/;
export const COLOUR_CODE: RegExp = /\p{Cc}\[[\d;]{0,20}m/gu;
const URL_START = /^[a-z]+:\/\//i;
/** Matches an ordinary wildcard or URL, which needs no cleaning. */
const UNADORNED = /^(?:\*\.[\w.-]+|https?:\/\/[\w.:/?=&%~+-]*[\w/=])$/;
/**
 * Matches a label or date before a single entry. `URL:` is left out, since a list's header uses it for its own address.
 */
export const LEAD: RegExp =
  /^(?:(?:domain|hostname|fqdn|ip|ip address|c2|ioc) ?: +|\d{4}-\d\d-\d\d(?:[T ][\d:]{5,8}Z?)?\s+)(?=\S+$)/i;
/** A tab, a dash or a date sets a remark apart, however long it is. */
const SET_APART = /^\S+(?:\t| +[-–—] | +\d{4}-\d\d-\d\d)/;
/** A name may be followed by a short remark, such as a date or a label. More words than this make a sentence. */
const LONGEST_REMARK = 3;

/** Drops the quotes, brackets and punctuation that stand around a name in a text. */
export function unwrapped(word: string): string {
  const bare = word.replace(/^["'`“‘«<({]{1,4}|["'`”’»>)},;:!]{1,4}\.?$/g, '');
  return /^\[.*\]$/.test(bare) && !bare.includes(':') ? bare.slice(1, -1) : bare;
}

/** Whether a word is, or was meant as, a name or address. */
export function isHostLike(word: string): boolean {
  const result = normalise(word);
  return result.kind !== 'rejected' || ['private address', 'public suffix', 'address range'].includes(result.reason);
}

/** Reads a line with one or more names, URLs or addresses, which may be defanged, quoted or bulleted. */
export function readPlainLine(line: string): Said {
  if (UNADORNED.test(line)) return [line];
  const text = joinRanges(withoutComment(refang(line.replace(COLOUR_CODE, '')).replace(BULLET, '')))
    .replace(/\s\(.*/, '')
    .replace(LEAD, '');
  const range = NAMED_RANGE.exec(text)?.[1];
  if (range) return [range];
  if (text.startsWith('/') && !text.startsWith('//')) return { skip: 'path with no host' };
  const [first = '', ...rest] = text
    .split(/\s+|(?<=^[\w.-]{1,253})[,;|](?=https?:)/)
    // Inside a URL a comma is part of the path, and what follows it could be any site's name.
    .flatMap((word) => (URL_START.test(unwrapped(word)) || word.includes('/') ? [word] : word.split(/[,;|]/)))
    .map(unwrapped)
    .filter(Boolean);
  // What follows a URL is the rest of its path, or a reference.
  if (rest.length === 0 || URL_START.test(first)) return [first];

  const names = [first, ...rest].filter((word) => word.includes('.') && isHostLike(word));
  // A link after a name is where the name was reported.
  if (
    names[0] === first &&
    !first.includes('/') &&
    rest.every((word) => word.includes('/')) &&
    !isDefanged(line.slice(line.search(/\s/)))
  )
    return [first];
  const isRowOfNames = names.length > 1 && [first, ...rest].every((word) => /[.:]\S/.test(word));
  if (isRowOfNames) return [first, ...rest];
  return names[0] === first && (rest.length <= LONGEST_REMARK || SET_APART.test(text))
    ? [first]
    : { skip: 'not a name or address' };
}

/**
 * Like `readPlainLine`, but also returns the other names on the line, so that none is dropped without being counted.
 */
function readWholeLine(line: string): Said | Findings {
  const said = readPlainLine(line);
  const text = withoutComment(line);
  const gap = text.search(/[\s,;|]/);
  if (gap < 0 || (!('skip' in said) && NAMED_RANGE.test(text))) return said;
  // The usual remark is a date or a word, and searching it for names would slow a long list.
  const remark = text.slice(gap);
  if (!('skip' in said) && !/[.。]|::|dot/i.test(remark) && !callsInnocent(remark)) return said;
  const candidates = candidatesIn(text);
  const read = 'skip' in said ? [] : said;
  const hostOf = (value: string): string => spelledHost(value) ?? value;
  const hosts = new Set(read.map(hostOf));
  const isRead = ({ value }: { value: string }): boolean => hosts.has(hostOf(value));
  if (candidates.every(isRead) && !candidates.some(({ after }) => callsInnocent(after))) return said;
  const isLinks = candidates.every(({ kind, before }) => kind === 'url' && !/\p{L}/u.test(before));
  const findings = judgeLine(text, candidates, { marks: [], isList: isLinks });
  const innocent = new Set(
    findings.filter(({ skip }) => skip === 'marked as innocent').map(({ value }) => spelledHost(value)),
  );
  const own = read.filter((value) => !innocent.has(spelledHost(value))).map((value) => ({ value }));
  return {
    findings: [...own, ...findings.filter((finding) => !isRead(finding) || innocent.has(spelledHost(finding.value)))],
  };
}

/** Makes four formats that share one reader. They differ in name so that the summary can say what was recognised. */
export function plainFormats(syntaxes: readonly Syntax[]): Format[] {
  const kinds: [name: string, fits: (line: string) => boolean][] = [
    ['wildcard', (line) => line.startsWith('*.')],
    ['defanged', isDefanged],
    ['urls', (line) => URL_START.test(line)],
    ['domains', () => true],
  ];
  return kinds.map(([name, fits]) => ({
    name,
    unit: 'line',
    detect: (sample) => name === 'domains' || contentOf(sample).filter(fits).length * 2 > contentOf(sample).length,
    // A feed's comments describe the feed, and its type is the one that it was subscribed with.
    read: (text, sample) => readLines(text, inAnySyntax(syntaxes, readWholeLine), undefined, !sample.isList),
  }));
}
