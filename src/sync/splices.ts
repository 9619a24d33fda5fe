import { open } from 'node:fs/promises';

export const PIECE_SIZE: number = 2 ** 20;

/** Puts `text` in place of a file's bytes from `start` up to `end`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** A file's bytes with some splices, which are in order. Each piece is good only until the next is asked for. */
export async function* spliced(path: string, splices: readonly Splice[]): AsyncGenerator<Buffer> {
  const handle = await open(path, 'r');
  const scratch = Buffer.allocUnsafe(PIECE_SIZE);
  // The scratch holds the bytes from `from` up to `to`, so that many small cuts share one read.
  let [from, to, position] = [0, 0, 0];
  try {
    for (const { start, end, text } of [...splices, { start: Infinity, end: Infinity, text: '' }]) {
      while (position < start) {
        if (position >= to) {
          const { bytesRead } = await handle.read(scratch, 0, PIECE_SIZE, position);
          if (bytesRead === 0) break;
          [from, to] = [position, position + bytesRead];
        }
        const until = Math.min(start, to);
        yield scratch.subarray(position - from, until - from);
        position = until;
      }
      if (text) yield Buffer.from(text, 'latin1');
      position = end;
    }
  } finally {
    await handle.close();
  }
}

/** The first bytes of a file, which hold a list's head. */
export async function topOf(path: string): Promise<string> {
  for await (const piece of spliced(path, [])) return piece.toString('latin1', 0, 1000);
  return '';
}
