import { createHash } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from './harness.js';

export const MILLION: number = 1_000_000;

/** A repeatable name of varied length and depth. Consecutive ones are in no order, as in a real feed. */
export function nameAt(index: number, seed: string = ''): string {
  const bytes = createHash('md5').update(`${seed}${index}`).digest();
  const letters = (from: number, count: number): string =>
    Array.from(bytes.subarray(from, from + count), (byte) => 'abcdefghijklmnopqrstuvwxyz'[byte % 26]).join('');
  const host = ['', '', 'www.', `${letters(12, 3)}.`][bytes.readUInt8(15) % 4];
  return `${host}${letters(0, 3 + (bytes.readUInt8(14) % 9))}${index.toString(36)}.${index % 3 ? 'test' : 'example'}`;
}

/** Distinct, in no order, and only ever data. Documentation ranges are too small for a million. */
export function addressAt(index: number): string {
  const scattered = (index * 7_368_787) % 2 ** 24;
  return `44.${scattered >> 16}.${(scattered >> 8) & 255}.${scattered & 255}`;
}

/** Every other one is a user's file on a protected host, and the rest are on the names that `nameAt` gives. */
export function urlAt(index: number): string {
  const word = createHash('md5').update(`url${index}`).digest('hex');
  return index % 2
    ? `https://${nameAt(index)}/${word.slice(0, 8)}/index.php?id=${word.slice(8, 20)}`
    : `https://github.com/u${word.slice(0, 9)}/tool/raw/main/${word.slice(9, 17)}.exe`;
}

let fresh = 0;
export function freshName(): string {
  return nameAt(++fresh, 'fresh');
}

/** A file of lines, written once. */
export function fileOf(name: string, count: number, line: (index: number) => string, heading: string = ''): string {
  const path = join(scratch, name);
  if (!existsSync(path))
    writeFileSync(path, heading + Array.from({ length: count }, (_, index) => `${line(index)}\n`).join(''));
  return path;
}

export function namesFile(count: number): string {
  return fileOf(`names-${count}.txt`, count, (index) => nameAt(index));
}

/** The CrUX million from the corpus, or else as many made-up sites. */
export function popularSites(): string {
  const real = join(process.env.REEFBELL_CORPUS ?? '', 'protection', 'crux-202607.csv.gz');
  if (existsSync(real)) return real;
  console.log('  REEFBELL_CORPUS has no CrUX list, so made-up sites stand in for it.');
  return fileOf('sites.txt', MILLION, (index) => `www.${nameAt(index, 'site')}`);
}
