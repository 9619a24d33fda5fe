// The ways in which people write a range of addresses, other than CIDR.
import { blocksBetween, canonicalAddress } from './address.js';

const IPV4 = String.raw`\d{1,3}(?:\.\d{1,3}){3}`;
const IPV6 = String.raw`[\da-f]{1,4}:[\da-f:]{1,35}`;
/** Such as 203.0.113.16-203.0.113.31, 203.0.113.16-31, 192.0.2.0/255.255.255.128 and 192.0.2.*, with no spaces. */
export const RANGE_NOTATION: string = String.raw`(?:${IPV4}(?:-${IPV4}|-\d{1,3}|\/${IPV4})|\d{1,3}\.\d{1,3}(?:\.\d{1,3}|\.[*x])\.[*x]|${IPV6}-${IPV6})`;
const WHOLE = new RegExp(`^${RANGE_NOTATION}$`, 'i');
/** Two addresses and what stands between them. The second address isn't consumed, since it may start the next pair. */
const PAIR = new RegExp(
  String.raw`(?<![\w.:/-])(${IPV4}|${IPV6})( {0,9}(?:[-–—~/]|\.{2,3}|to|and|through|thru|(?:net)?mask) {0,9}|[ \t,;]{1,9})(?=(${IPV4}|${IPV6})(?![\w:]|\.\w))`,
  'gi',
);
/** An address, a gap, and then a prefix length or the last part of the range's last address. */
const SHORT_END = new RegExp(
  String.raw`(?<![\w.:/-])(${IPV4}) +(?:\(?\/ ?(\d\d?)(?![\w.])\)?|[-–] +(\d{1,3})(?![\w.]))`,
  'g',
);
/** Two addresses in a row are taken for the ends of a block only if the block has at least 8 addresses. */
const LONGEST_IMPLIED_PREFIX = 29;

/** The prefix length of a netmask such as 255.255.255.0, or of a wildcard mask such as 0.0.0.255. */
function prefixOfMask(mask: string): number | undefined {
  if (!canonicalAddress(mask) || mask.includes(':') || mask === '0.0.0.0') return undefined;
  const bits = mask
    .split('.')
    .map((part) => Number(part).toString(2).padStart(8, '0'))
    .join('');
  return (/^(1{8,})0*$/.exec(bits) ?? /^(0{8,})1+$/.exec(bits))?.[1]?.length;
}

/** Returns a range's CIDR blocks: an empty list if its end or mask is wrong, and undefined if the text is no range. */
function blocksIn(text: string): string[] | undefined {
  if (!WHOLE.test(text)) return undefined;
  const [start = '', end] = text.split(/[-/]/);
  const first = canonicalAddress(start.replace(/[*x]/gi, '0'));
  if (!first) return undefined;
  if (end === undefined) return [`${first}/${32 - 8 * (start.match(/[*x]/gi)?.length ?? 0)}`];
  if (text.includes('/')) {
    const bits = prefixOfMask(end);
    return bits ? [`${first}/${bits}`] : [];
  }
  const last = canonicalAddress(/^\d+$/.test(end) ? start.replace(/\d+$/, end) : end);
  return last && last.includes(':') === first.includes(':') ? blocksBetween(first, last) : [];
}

/**
 * Whether two addresses with a dash or a word such as "to" between them are the ends of a range. Reports also write
 * "source - destination" this way, so the two must share their first two groups, or end in .0 and .255.
 */
function areRangeEnds(first: string, last: string): boolean {
  const network = (address: string): string => address.split(/[.:]/, 2).join();
  const isRound = first.endsWith('.0') && last.endsWith('.255');
  return (isRound || network(first) === network(last)) && Boolean(blocksIn(`${first}-${last}`)?.length);
}

/** Whether two addresses with nothing but a gap or a comma between them are the ends of a range. */
export function areBlockEnds(first: string, last: string): boolean {
  const [block = '', ...others] = blocksIn(`${first}-${last}`) ?? [];
  const isOneBlock = others.length === 0 && Number(block.split('/')[1]) <= LONGEST_IMPLIED_PREFIX;
  return isOneBlock || (first.endsWith('.0') && last.endsWith('.255') && block !== '');
}

/** Respells each range in a text as one word in `RANGE_NOTATION`, so that splitting the text at spaces keeps it whole. */
export function joinRanges(text: string): string {
  const shortened = text.replace(SHORT_END, (written, first: string, bits?: string, lastPart?: string) => {
    if (bits) return `${first}/${bits}`;
    // A number after a dash may be a port or a count instead.
    return areBlockEnds(first, first.replace(/\d+$/, lastPart ?? '')) ? `${first}-${lastPart}` : written;
  });
  return shortened.replace(PAIR, (written, first: string, between: string, last: string) => {
    if (between.includes('and') && !areBlockEnds(first, last)) return written;
    if (prefixOfMask(last)) return `${first}/`;
    const isAllText = written + last === text && /[^ \t,;/]/.test(between);
    if (isAllText || /^[–—~]$|^\.+$/.test(between)) return `${first}-`;
    const isRange = /^[ \t,;/]+$/.test(between) ? areBlockEnds(first, last) : areRangeEnds(first, last);
    return isRange ? `${first}-` : written;
  });
}

/** The blocks of a text that is one range in any notation but CIDR, with or without spaces. See `blocksIn`. */
export function blocksOfRange(text: string): string[] | undefined {
  // Every URL and name passes through here, and hardly any of them starts as an address does.
  return /^(?:\d|[\da-f]{1,4}:)/i.test(text) ? blocksIn(joinRanges(text)) : undefined;
}
