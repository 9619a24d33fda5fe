// A backup is gzipped JSON lines: a heading, pages of rows, and a trailer. Gzip's checksum covers every byte.
import { createReadStream, createWriteStream } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { causeOf, codeOf, Failure } from '../../core/failure.js';

export const BACKUP_VERSION = 1;
const LONGEST_LINE = 64 * 2 ** 20;

export interface Heading {
  reefbell_backup: number;
  /** How many migrations had been applied to the store when it was backed up. */
  format: number;
  created_at: string;
}

export interface Page {
  table: string;
  columns: string[];
  rows: unknown[][];
}

export interface Trailer {
  total_rows: number;
}

/** The file appears whole or not at all, and only its owner can read it. */
export async function writeLines(path: string, values: AsyncIterable<Heading | Page | Trailer>): Promise<void> {
  const draft = `${path}.${process.pid}.draft`;
  async function* lines(): AsyncGenerator<string> {
    for await (const value of values) yield `${JSON.stringify(value)}\n`;
  }
  try {
    await refuseOtherFile(path);
    await pipeline(lines, createGzip({ level: 3 }), createWriteStream(draft, { mode: 0o600, flush: true }));
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => undefined);
    throw error instanceof Failure ? error : new Failure(`The backup ${path} can't be written (${causeOf(error)}).`);
  }
}

/** Refuses to overwrite any file but a backup, so that a mistyped path can't destroy the store itself. */
async function refuseOtherFile(path: string): Promise<void> {
  const file = await open(path, 'r+').catch((error: unknown) =>
    codeOf(error) === 'ENOENT' ? undefined : Promise.reject(error),
  );
  if (!file) return;
  try {
    const stats = await file.stat();
    const isGzip =
      stats.isFile() &&
      (stats.size === 0 || (await file.read(Buffer.alloc(2), 0, 2, 0)).buffer.readUInt16BE() === 0x1f8b);
    if (!isGzip) throw new Failure(`${path} exists and is not a backup file; choose another name.`);
  } finally {
    await file.close();
  }
}

export async function* readLines(path: string): AsyncGenerator<unknown> {
  const text = createGunzip({ chunkSize: 2 ** 18 }).setEncoding('utf8');
  pipeline(createReadStream(path), text).catch(() => undefined);
  let rest = '';
  try {
    for await (const chunk of text) {
      const lines: string[] = chunk.split('\n');
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? '';
      if (rest.length > LONGEST_LINE) throw new SyntaxError();
      for (const line of lines) yield JSON.parse(line);
    }
  } catch (error) {
    if (error instanceof SyntaxError || codeOf(error).startsWith('Z_')) throw damaged(path);
    throw new Failure(`The backup ${path} can't be read (${causeOf(error)}).`);
  }
}

export function damaged(path: string): Failure {
  return new Failure(`${path} is damaged, cut off or not a Reefbell backup, so nothing was changed; use another copy.`);
}
