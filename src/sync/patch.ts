import { open } from 'node:fs/promises';
import { PIECE_SIZE, type Splice } from './splices.js';

const LINE_FEED: number = 10;
const SIEVE_BITS: number = 22;
const MIXER: number = 0x9e3779b1;

/** Maps a line, including its line feed, to whether the file should hold that line. */
export type Lines = ReadonlyMap<string, boolean>;

/** Returns the splices that make a file agree with `lines`. New lines go at the end, as in the server's lists. */
export async function splicesFor(path: string, lines: Lines): Promise<Splice[]> {
  if (lines.size === 0) return [];
  const splices: Splice[] = [];
  const present = new Set<string>();
  const size = await findLines(path, sieveOf(lines), (line, start) => {
    const wanted = lines.get(line);
    if (wanted) present.add(line);
    else if (wanted === false) splices.push({ start, end: start + line.length, text: '' });
  });
  let text = '';
  for (const [line, wanted] of lines) if (wanted && !present.has(line)) text += line;
  if (text) splices.push({ start: size, end: size, text });
  return splices;
}

/** Builds a table of the lines' hashes, so that the file's millions of other lines needn't be turned into strings. */
function sieveOf(lines: Lines): Uint8Array {
  const sieve = new Uint8Array(2 ** SIEVE_BITS);
  for (const line of lines.keys()) {
    let hash = 0;
    for (let index = 0; index < line.length - 1; index++) hash = mix(hash, line.charCodeAt(index));
    sieve[slotOf(hash)] = 1;
  }
  return sieve;
}

function mix(hash: number, byte: number): number {
  return ((hash << 5) + hash + byte) | 0;
}

function slotOf(hash: number): number {
  return Math.imul(hash, MIXER) >>> (32 - SIEVE_BITS);
}

type Visit = (line: string, start: number) => void;

/** Visits each line of the file whose hash is in the sieve. Returns the file's size. */
async function findLines(path: string, sieve: Uint8Array, visit: Visit): Promise<number> {
  const handle = await open(path, 'r');
  const scratch = Buffer.allocUnsafe(PIECE_SIZE);
  try {
    for (let position = 0; ; ) {
      const { bytesRead } = await handle.read(scratch, 0, PIECE_SIZE, position);
      if (bytesRead === 0) return position;
      position += sift(scratch.subarray(0, bytesRead), position, sieve, visit) || bytesRead;
    }
  } finally {
    await handle.close();
  }
}

/** Returns the number of bytes in complete lines, so that the next read can start at the line that was cut off. */
function sift(bytes: Buffer, position: number, sieve: Uint8Array, visit: Visit): number {
  let start = 0;
  for (let index = 0, hash = 0, { length } = bytes; index < length; index++) {
    const byte = bytes[index] ?? 0;
    if (byte !== LINE_FEED) hash = mix(hash, byte);
    else {
      if (sieve[slotOf(hash)]) visit(bytes.toString('latin1', start, index + 1), position + start);
      start = index + 1;
      hash = 0;
    }
  }
  return start;
}
