import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { causeOf, Failure } from '../../core/failure.js';
import { LARGEST_FILE, tooLarge } from './limits.js';

const CHUNK_SIZE = 256 * 1024;

/** Opens a path, or standard input for `-`, as a file that can be read more than once. */
export async function openFile(path: string): Promise<FileHandle> {
  if (path === '-') return spool(process.stdin);
  try {
    const file = await open(path);
    if ((await file.stat()).isFile()) return file;
    return await spool(file.createReadStream());
  } catch (error) {
    throw error instanceof Failure ? error : new Failure(`It can't be read: ${causeOf(error)}.`);
  }
}

/** Copies a stream to a temporary file. The file is unlinked at once, so a killed process leaves nothing behind. */
export async function spool(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<FileHandle> {
  const path = join(tmpdir(), `reefbell-${randomUUID()}`);
  const noRoom = (error: unknown): never => {
    throw new Failure(
      `A temporary file can't be written in ${tmpdir()} (${causeOf(error)}); set TMPDIR to another place.`,
    );
  };
  const file = await open(path, 'wx+', 0o600).catch(noRoom);
  try {
    await unlink(path);
    let size = 0;
    for await (const chunk of chunks) {
      size += chunk.length;
      if (size > LARGEST_FILE) throw tooLarge();
      await file.appendFile(chunk).catch(noRoom);
    }
    return file;
  } catch (error) {
    await file.close();
    throw error;
  }
}

export async function* chunksOf(file: FileHandle): AsyncGenerator<Buffer> {
  for (let position = 0; ; ) {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(CHUNK_SIZE), 0, CHUNK_SIZE, position);
    if (bytesRead === 0) return;
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}
