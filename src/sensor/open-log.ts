import { type FileHandle, open } from 'node:fs/promises';
import { spool } from '../formats/input/file.js';
import { unpack } from '../formats/input/unpack.js';
import { bytesAt } from './checkpoint.js';

/** The signatures of gzip, bzip2, xz and zstd. `unpack` reads gzip, and refuses the others with a clear message. */
const PACKED = /^(?:1f8b|425a68..314159|fd377a585a00|28b52ffd)/;

/** Opens a log. A gzipped one is unpacked to a temporary file, so that offsets mean the same as before rotation. */
export async function openLog(path: string): Promise<FileHandle> {
  const file = await open(path);
  if (!PACKED.test(bytesAt(file.fd, 0, 8).toString('hex'))) return file;
  try {
    return await spool(await unpack(file));
  } finally {
    await file.close();
  }
}
