import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import type { Client } from '../client/client.js';
import { ApiError } from '../client/errors.js';
import { replaceFile } from '../formats/writers/replace-file.js';
import { NameSet } from './name-set.js';

const FILE = 'list-1.bin';
const HEADER_SIZE = 128;
const PAGE = 5000;
/** Further behind than this many pages, the whole list is the shorter way. */
const MOST_PAGES = 10;

/** The sensor's own copy of the list, so that matching needs no lookup to leave the site. */
export class ListCopy {
  names: NameSet = new NameSet();
  /** Nothing until there is a copy. */
  cursor: string | undefined;
  private savedCursor: string | undefined;

  /** A saved copy lets the sensor start while the server is down. One that is damaged is just fetched again. */
  static load(directory: string | undefined): ListCopy {
    const copy = new ListCopy();
    if (!directory || !existsSync(join(directory, FILE))) return copy;
    const bytes = readFileSync(join(directory, FILE));
    const [cursor, checksum] = bytes.toString('latin1', 0, HEADER_SIZE).split(' ');
    const table = bytes.subarray(HEADER_SIZE);
    if (table.length === 0 || Number(checksum) !== crc32(table)) return copy;
    copy.names = new NameSet(new Uint32Array(table.buffer, table.byteOffset, table.length / 4));
    copy.cursor = cursor;
    copy.savedCursor = cursor;
    return copy;
  }

  save(directory: string): void {
    if (this.cursor === this.savedCursor) return;
    const { buffer, byteOffset, byteLength } = this.names.slots;
    const table = new Uint8Array(buffer, byteOffset, byteLength);
    replaceFile(join(directory, FILE), [`${this.cursor} ${crc32(table)}`.padEnd(HEADER_SIZE), table]);
    this.savedCursor = this.cursor;
  }

  async refresh(client: Client, signal: AbortSignal): Promise<void> {
    if (this.cursor && (await this.follow(client, signal))) return;
    const names = new NameSet();
    this.cursor = await client.sensorList((some) => void some.forEach(names.add, names), { signal });
    this.names = names;
    await this.follow(client, signal);
  }

  /** Tells whether it caught up. */
  private async follow(client: Client, signal: AbortSignal): Promise<boolean> {
    try {
      for (let page = 0; page < MOST_PAGES; page++) {
        const { data, next, more } = await client.changes(this.cursor ?? '', { limit: PAGE, signal });
        for (const { action, threat } of data) this.names[action === 'added' ? 'add' : 'delete'](threat.domain);
        this.cursor = next;
        if (!more) return true;
      }
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 410)) throw error;
    }
    return false;
  }
}
