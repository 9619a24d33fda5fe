import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import type { SensorProfile } from '../contract/sensor.js';
import { NameSet } from '../core/name-table.js';

export const LIST_FILE = 'list-2.bin';

export interface SavedList {
  cursor: string;
  /** When the copy was last known to be current, in Unix seconds by the sensor's clock. */
  checkedAt: number;
  /** Stands for the types and least confidence that the names were chosen by. */
  filter?: string;
  profile?: SensorProfile;
  names: NameSet;
}

/** The file is a checksum of the rest, the length of a JSON header, that header, the names' hashes and their times. */
export function listFileOf({ names, ...about }: SavedList): Uint8Array[] {
  const json = Buffer.from(JSON.stringify(about));
  // Padded, because the tables are read in place as 32-bit words.
  const header = Buffer.concat([json, Buffer.alloc(-json.length & 3, ' ')]);
  const parts = [bytesOf(Uint32Array.of(header.length)), header, bytesOf(names.slots), bytesOf(names.times)];
  return [bytesOf(Uint32Array.of(parts.reduce((sum, part) => crc32(part, sum), 0))), ...parts];
}

/** Gives nothing for a file that is missing or damaged, since the list can be fetched again. */
export function readListFile(directory: string): SavedList | undefined {
  const path = join(directory, LIST_FILE);
  if (!existsSync(path)) return undefined;
  const bytes = readFileSync(path);
  const words = new Uint32Array(bytes.buffer, bytes.byteOffset, Math.floor(bytes.length / 4));
  const [checksum, headerSize] = words;
  if (!headerSize || checksum !== crc32(bytes.subarray(4))) return undefined;
  const tables = words.subarray(2 + headerSize / 4);
  const hashes = (2 * tables.length) / 3;
  return {
    ...JSON.parse(bytes.toString('utf8', 8, 8 + headerSize)),
    names: new NameSet(tables.subarray(0, hashes), tables.subarray(hashes)),
  };
}

function bytesOf(words: Uint32Array): Uint8Array {
  return new Uint8Array(words.buffer, words.byteOffset, words.byteLength);
}
