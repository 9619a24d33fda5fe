import { deflateRawSync, inflateRawSync } from 'node:zlib';

/** The bucket number for blocks that have not yet been sorted into buckets or compressed. */
export const UNSORTED: number = -1;
export const BUCKETS: number = 256;
const DOT = 46;

/** Some lookups of one name by one client. Times are in Unix seconds. */
export interface Tally {
  first: number;
  last: number;
  count: number;
}

/**
 * `allowed` is a query made while the site allowed the name. `blocked` records a block, and the query that was blocked
 * is recorded separately.
 */
export type LookupKind = 'asked' | 'allowed' | 'blocked';

export interface Pair extends Tally {
  client: string;
  name: string;
  kind: LookupKind;
}

/** The kind follows the client after a tab. Plain queries, which are nearly all lines, leave it out. */
export function keyOf(client: string, name: string, kind: LookupKind): string {
  return kind === 'asked' ? `${client} ${name}` : `${client}\t${kind} ${name}`;
}

/** Hashes the last two labels, so a domain and its subdomains share a bucket. It also accepts a whole stored line. */
export function bucketOf(name: string): number {
  let hash = 0;
  for (let at = name.length - 1, dots = 0; at >= 0; at--) {
    const code = name.charCodeAt(at);
    if (code <= 32 || (code === DOT && ++dots === 2)) break;
    hash = Math.imul(hash ^ code, 0x01000193);
  }
  return (hash ^ (hash >>> 16) ^ (hash >>> 8)) & (BUCKETS - 1);
}

/** `key` comes from `keyOf`. */
export function lineOf(key: string, { first, last, count }: Tally): string {
  return `${last} ${last - first} ${count} ${key}`;
}

export function nameIn(line: string): string {
  return line.slice(line.lastIndexOf(' ') + 1);
}

export function pairIn(line: string): Pair {
  const [last, span, count, asker = '', name = ''] = line.split(' ');
  const [client = '', kind = 'asked'] = asker.split('\t');
  return {
    client,
    name,
    kind: kind as LookupKind,
    first: Number(last) - Number(span),
    last: Number(last),
    count: Number(count),
  };
}

export function addTally<Key>(tallies: Map<Key, Tally>, key: Key, first: number, last: number, count: number): void {
  const tally = tallies.get(key);
  if (!tally) tallies.set(key, { first, last, count });
  else {
    tally.first = Math.min(tally.first, first);
    tally.last = Math.max(tally.last, last);
    tally.count += count;
  }
}

export function pack(bucket: number, lines: readonly string[]): Buffer {
  const bytes = Buffer.from(lines.join('\n'), 'latin1');
  return bucket === UNSORTED ? bytes : deflateRawSync(bytes, { level: 1 });
}

export function unpack(bucket: number, bytes: Buffer): string[] {
  return (bucket === UNSORTED ? bytes : inflateRawSync(bytes)).toString('latin1').split('\n');
}

/** Replaces everything but visible ASCII, because a log can hold any text and stored lines are split at spaces. */
export function oneWord(text: string): string {
  return /[^!-~]/.test(text) ? text.replace(/[^!-~]/g, '?') : text;
}
