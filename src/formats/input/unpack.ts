import type { FileHandle } from 'node:fs/promises';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { codeOf, Failure } from '../../core/failure.js';
import { chunksOf } from './file.js';
import { LARGEST_FILE, tooLarge } from './limits.js';
import { peek } from './peek.js';
import { isZip, unzip } from './zip.js';

/** A server may gzip a file that is already gzipped. More layers than that suggest a decompression bomb. */
const DEEPEST_PACKING = 2;

const OTHER_FILES: [magic: string, what: string][] = [
  ['425a68', 'a bzip2 archive; unpack it first'],
  ['fd377a585a00', 'an xz archive; unpack it first'],
  ['28b52ffd', 'a zstd archive; unpack it first'],
  ['377abcaf271c', 'a 7-Zip archive; unpack it first'],
  ['504b0304', 'a zip archive inside another archive; unpack it first'],
  ['526172211a07', 'a RAR archive; unpack it first'],
  ['d0cf11e0', 'an old Office file, or one with a password; save it as xlsx, CSV or eml'],

  ['7b5c727466', 'a rich-text document; save it as plain text'],
];

/**
 * A file's bytes after decompression. A packed file is unpacked once just to be measured, which is far quicker than
 * reading it, so that a bomb or a cut-off archive is refused at once.
 */
export async function unpack(file: FileHandle, isMeasured: boolean = false): Promise<AsyncIterable<Buffer>> {
  if ((await file.stat()).size > LARGEST_FILE) throw tooLarge();
  const isArchive = await isZip(file);
  const open = () => (isArchive ? unwrap(unzip(file), 1) : unwrap(chunksOf(file), 0));
  const trial = await open();
  if (trial.layers === 0 || isMeasured) return trial.bytes;
  for await (const _chunk of trial.bytes);
  return (await open()).bytes;
}

async function unwrap(
  chunks: AsyncIterable<Buffer>,
  layers: number,
): Promise<{ bytes: AsyncIterable<Buffer>; layers: number }> {
  const { head, all } = await peek(chunks, 8);
  const magic = Buffer.concat(head).toString('hex', 0, 8);
  if (magic.startsWith('1f8b')) {
    if (layers === DEEPEST_PACKING) throw new Failure('It is compressed more than twice over; unpack it first.');
    return unwrap(bounded(gunzip(all)), layers + 1);
  }
  const other = OTHER_FILES.find(([start]) => magic.startsWith(start));
  if (other) throw new Failure(`This is ${other[1]}.`);
  return { bytes: all, layers };
}

export async function* gunzip(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  try {
    yield* pipeline(Readable.from(chunks), createGunzip({ chunkSize: 256 * 1024 }), () => undefined);
  } catch (error) {
    if (!codeOf(error).startsWith('Z_')) throw error;
    throw new Failure(
      `The gzip data is ${codeOf(error) === 'Z_BUF_ERROR' ? 'cut off' : 'damaged'}; fetch the file again.`,
    );
  }
}

async function* bounded(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > LARGEST_FILE) throw tooLarge();
    yield chunk;
  }
}
