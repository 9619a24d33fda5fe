import { appendFileSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import type { SensorProfile } from '../contract/sensor.js';
import { bytesOf } from '../core/bytes.js';
import { gradeOf, Listings } from '../core/listings.js';
import { isThreatType, THREAT_TYPES } from '../core/threat.js';
import { replaceFile } from '../formats/writers/replace-file.js';
import type { ListStep } from './list-copy.js';

export const LIST_FILE = 'list-2.bin';
/** A resolver appends each step of its list here, so that a crash loses no block and the whole list is seldom written. */
const JOURNAL_FILE = 'list-2.journal';

export interface SavedList {
  cursor: string;
  /** When the copy was last known to be current, in Unix seconds by the sensor's clock. */
  checkedAt: number;
  /** Identifies the types and the minimum confidence by which the names were chosen. */
  filter?: string;
  profile?: SensorProfile;
  listings: Listings;
}

/** Everything in a sensor's copy has passed the profile's filter already, so only the type is kept. */
export function gradeOfType(type: string | undefined): number {
  return gradeOf(THREAT_TYPES.indexOf(type && isThreatType(type) ? type : 'malware'), 100);
}

/** The file is a checksum of the rest, the length of a JSON header, that header, and the table's shards. */
export function writeListFile(directory: string, { listings, ...about }: SavedList): void {
  const { shards, ...table } = listings.data.table;
  const layout = { table, prefixes: listings.data.prefixes, lengths: shards.map(({ length }) => length) };
  const header = Buffer.from(JSON.stringify({ ...about, layout }));
  const parts = [bytesOf(Uint32Array.of(header.length)), header, ...shards.map(bytesOf)];
  const checksum = parts.reduce((sum, part) => crc32(part, sum), 0);
  replaceFile(join(directory, LIST_FILE), [bytesOf(Uint32Array.of(checksum)), ...parts]);
}

/** Gives nothing for a file that is missing or damaged, since the list can be fetched again. */
export function readListFile(directory: string): SavedList | undefined {
  const path = join(directory, LIST_FILE);
  if (!existsSync(path)) return undefined;
  const bytes = readFileSync(path);
  const wordsAt = (start: number, count: number): Uint32Array =>
    new Uint32Array(bytes.buffer.slice(bytes.byteOffset + start, bytes.byteOffset + start + 4 * count));
  const [checksum, headerSize] = bytes.length >= 8 ? wordsAt(0, 2) : [];
  if (!headerSize || checksum !== crc32(bytes.subarray(4))) return undefined;
  const { layout, ...about } = JSON.parse(bytes.toString('utf8', 8, 8 + headerSize));
  let end = 8 + headerSize;
  const shards = layout.lengths.map((length: number) => {
    end += 4 * length;
    return wordsAt(end - 4 * length, length);
  });
  return { ...about, listings: new Listings({ table: { ...layout.table, shards }, prefixes: layout.prefixes }) };
}

/** Returns the number of bytes that were appended. */
export function appendToListJournal(directory: string, step: ListStep): number {
  // Each line starts with its line feed, so that a line that a crash cut short doesn't spoil the next.
  const line = `\n${JSON.stringify(step)}`;
  appendFileSync(join(directory, JOURNAL_FILE), line, { mode: 0o600 });
  return line.length;
}

export function* readListJournal(directory: string): Generator<ListStep> {
  const path = join(directory, JOURNAL_FILE);
  for (const line of existsSync(path) ? readFileSync(path, 'utf8').split('\n') : []) {
    try {
      yield JSON.parse(line);
    } catch {
      // The damaged line is skipped. Later steps won't follow on from the copy's cursor, so they are fetched again.
    }
  }
}

export function removeListJournal(directory: string): void {
  rmSync(join(directory, JOURNAL_FILE), { force: true });
}
