import { copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { Listings } from '../core/listings.js';
import type { HashSeeds } from '../core/name-table.js';
import { emptyTable, NameTable } from '../core/name-table.js';
import { gradeOfType, writeListFile } from './list-file.js';
import { newState, readStateFile, STATE_FILE, saveState } from './state.js';

/** Releases 0.1 and 0.2 both wrote version 1 of the state, with the list in this file. */
const OLD_LIST_FILE = 'list-1.bin';
const OLD_HEADER_SIZE = 128;
const OLD_SEEDS: HashSeeds = [0x811c9dc5, 0x2545f491];

/** Brings the state that an earlier release wrote up to date. It is safe to stop at any point and run again. */
export function migrateState(directory: string): void {
  const saved = readStateFile(directory);
  if (saved?.version !== 1 || !Array.isArray(saved.marks)) return;
  migrateList(directory);
  const { version: _version, marks: checkpoints, ...rest } = saved;
  saveState(directory, { ...newState(0), ...rest, checkpoints, blocksKeptFrom: Number(rest.readAt) });
}

/**
 * Calls `read` with an up-to-date copy of the state and the list. A dry run uses this, because it must leave the
 * directory as it is.
 */
export function withMigratedCopy<Result>(directory: string, read: (copy: string) => Result): Result {
  if (readStateFile(directory)?.version !== 1) return read(directory);
  const copy = mkdtempSync(join(tmpdir(), 'reefbell-state-'));
  try {
    for (const name of [STATE_FILE, OLD_LIST_FILE])
      if (existsSync(join(directory, name))) copyFileSync(join(directory, name), join(copy, name));
    migrateState(copy);
    return read(copy);
  } finally {
    rmSync(copy, { recursive: true });
  }
}

/** Converts the saved list, which lets the sensor start while the server is down. A damaged list is fetched again. */
function migrateList(directory: string): void {
  const path = join(directory, OLD_LIST_FILE);
  if (!existsSync(path)) return;
  const bytes = readFileSync(path);
  const [cursor = '', checksum, madeFor, checkedAt = 0] = bytes
    .toString('latin1', 0, OLD_HEADER_SIZE)
    .trim()
    .split(' ');
  const tables = bytes.subarray(OLD_HEADER_SIZE);
  if (tables.length > 0 && Number(checksum) === crc32(tables)) {
    const words = new Uint32Array(tables.buffer, tables.byteOffset, tables.length / 4);
    // Release 0.1 wrote no profile in the header, and no listing times after the hashes.
    const hashes = madeFor ? (2 * words.length) / 3 : words.length;
    const table = new NameTable(emptyTable(2, OLD_SEEDS));
    for (let slot = 0; slot < hashes; slot += 2) {
      const [first, second = 0] = words.subarray(slot, slot + 2);
      // The old list has no types. Its names count as malware until the list has been fetched again.
      if (first) table.rowForHash(first, second).set([gradeOfType(undefined), words[hashes + slot / 2] ?? 0]);
    }
    const listings = new Listings({ table: table.data, prefixes: [[], []] });
    // Leaving out `filter` forces one new download, which adds the names that the profile's own entries cover.
    writeListFile(directory, { cursor, checkedAt: Number(checkedAt), listings });
  }
  rmSync(path);
}
