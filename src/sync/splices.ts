import { open } from 'node:fs/promises';

export const PIECE_SIZE: number = 2 ** 20;

/** Puts `text` in place of a file's bytes from `start` up to `end`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/**
 * Yields a file's bytes with the splices applied. The splices must be in order. The pieces share one buffer, so each is
 * valid only until the next is asked for.
 */
export async function* spliced(path: string, splices: readonly Splice[]): AsyncGenerator<Buffer> {
  const handle = await open(path, 'r');
  const scratch = Buffer.allocUnsafe(PIECE_SIZE);
  // `scratch` holds the file's bytes from `from` up to `to`, so that many small splices share one read.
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

/** Returns the first 1,000 bytes of a file, which hold a list's header. */
export async function topOf(path: string): Promise<string> {
  for await (const piece of spliced(path, [])) return piece.toString('latin1', 0, 1000);
  return '';
}
