import type { ServerResponse } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { drained } from './drained.js';
import { type Answer, JSON_TYPE } from './route.js';

/** About the most that a slow reader can make the server hold. */
const WINDOW = 2 ** 19;

type Piece = () => string | Buffer | Promise<string | Buffer>;
type Pieces = AsyncIterable<string | Buffer> | readonly string[];

/** An answer's body, written no faster than its reader takes it. */
export function inPieces(pieces: readonly Piece[]): Answer['body'] {
  return streamed(madeInTurn(pieces));
}

/** The same for pieces that aren't counted beforehand. */
export function streamed(pieces: Pieces): Answer['body'] {
  return (response) => void writeAll(pieces, response).catch(() => response.destroy());
}

async function* madeInTurn(pieces: readonly Piece[]): AsyncGenerator<string | Buffer> {
  for (const piece of pieces) yield piece();
}

/** Settles when all is written, or the reader has gone. */
export async function writeAll(pieces: Pieces, response: ServerResponse): Promise<void> {
  let sent = 0;
  for await (const bytes of pieces) {
    response.write(bytes);
    sent += bytes.length;
    if (response.writableLength > WINDOW) await drained(response);
    // A reader that keeps up must not keep the thread.
    if (sent > 16 * WINDOW) sent = await nextTurn(0);
    if (response.destroyed) return;
  }
  response.end();
}

/** JSON that may be too long to hold. What doesn't fit is made only as the reader takes it. */
export async function longJson(pieces: readonly (() => string | Promise<string>)[]): Promise<Answer | string> {
  let start = '';
  for (const [at, piece] of pieces.entries()) {
    if (start.length > 2 * WINDOW) return { type: JSON_TYPE, body: inPieces([() => start, ...pieces.slice(at)]) };
    start += await piece();
  }
  return start;
}
