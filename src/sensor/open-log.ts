import { type FileHandle, open } from 'node:fs/promises';
import { spool } from '../formats/input/file.js';
import { unpack } from '../formats/input/unpack.js';
import { bytesAt } from './mark.js';

/** Opens a log. A gzipped one is unpacked to a temporary file, so that offsets mean the same as before rotation. */
export async function openLog(path: string): Promise<FileHandle> {
  const file = await open(path);
  if (bytesAt(file.fd, 0, 2).toString('hex') !== '1f8b') return file;
  try {
    return await spool(await unpack(file));
  } finally {
    await file.close();
  }
}
