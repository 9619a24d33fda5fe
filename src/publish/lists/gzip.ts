import { promisify } from 'node:util';
import { constants, crc32, deflateRaw } from 'node:zlib';

const deflate = promisify(deflateRaw);
const POLYNOMIAL = 0xedb88320;

export const GZIP_HEADER: Buffer = Buffer.from('1f8b0800000000000003', 'hex');

export interface Checked {
  size: number;
  crc: number;
}

export function check(bytes: Buffer): Checked {
  return { size: bytes.length, crc: crc32(bytes) };
}

/**
 * Compresses one piece. A sync flush ends on a byte boundary without ending the stream, so pieces that were compressed
 * separately can be concatenated.
 */
export async function deflatePiece(bytes: Buffer): Promise<Buffer> {
  return Buffer.from(await deflate(bytes, { finishFlush: constants.Z_SYNC_FLUSH, chunkSize: 2 ** 18 }));
}

/** Works out the size and checksum of concatenated pieces from the size and checksum of each, without their bytes. */
export function joined(pieces: readonly Checked[]): Checked {
  return {
    size: pieces.reduce((sum, { size }) => sum + size, 0),
    crc: pieces.reduce((sum, { size, crc }) => (multiply(shiftBy(size), sum) ^ crc) >>> 0, 0),
  };
}

export function gzipTrailer({ size, crc }: Checked): Buffer {
  const trailer = Buffer.from('03000000000000000000', 'hex');
  trailer.writeUInt32LE(crc, 2);
  trailer.writeUInt32LE(size % 2 ** 32, 6);
  return trailer;
}

// Node can't combine two CRCs. To move a CRC past n bytes, multiply it by x^(8n) modulo CRC-32's polynomial. This
// function returns x^(8n), in CRC-32's bit order, where the highest bit stands for x^0.

function shiftBy(bytes: number): number {
  let power = 0x80000000;
  for (let rest = bytes, square = 0x00800000; rest > 0; rest >>>= 1, square = multiply(square, square)) {
    if (rest & 1) power = multiply(power, square);
  }
  return power;
}

function multiply(left: number, right: number): number {
  let product = 0;
  for (let bits = left, term = right; bits !== 0; bits <<= 1, term = (term >>> 1) ^ (term & 1 ? POLYNOMIAL : 0)) {
    if (bits & 0x80000000) product ^= term;
  }
  return product;
}
