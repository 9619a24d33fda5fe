import type { ServerResponse } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { drained } from './drained.js';
import { type Answer, JSON_TYPE } from './route.js';

/** Roughly the most bytes that the server buffers for a slow client. */
const WINDOW = 2 ** 19;

type Piece = () => string | Buffer | Promise<string | Buffer>;
type Pieces = AsyncIterable<string | Buffer> | readonly string[];

/** Makes a response body from pieces. Each piece is built only when the client is ready to receive it. */
export function inPieces(pieces: readonly Piece[]): Answer['body'] {
  return streamed(madeInTurn(pieces));
}

/** Like `inPieces`, for pieces whose number isn't known in advance. */
export function streamed(pieces: Pieces): Answer['body'] {
  return (response) => void writeAll(pieces, response).catch(() => response.destroy());
}

async function* madeInTurn(pieces: readonly Piece[]): AsyncGenerator<string | Buffer> {
  for (const piece of pieces) yield piece();
}

/** Settles when everything has been written, or the client has gone. */
export async function writeAll(pieces: Pieces, response: ServerResponse): Promise<void> {
  let sent = 0;
  for await (const bytes of pieces) {
    response.write(bytes);
    sent += bytes.length;
    if (response.writableLength > WINDOW) await drained(response);
    // Yield now and then, or a fast client would keep the event loop to itself.
    if (sent > 16 * WINDOW) sent = await nextTurn(0);
    if (response.destroyed) return;
  }
  response.end();
}

/** Joins pieces of JSON. If the result grows too long for memory, the rest is built only as the client reads it. */
export async function longJson(pieces: readonly (() => string | Promise<string>)[]): Promise<Answer | string> {
  let start = '';
  for (const [at, piece] of pieces.entries()) {
    if (start.length > 2 * WINDOW) return { type: JSON_TYPE, body: inPieces([() => start, ...pieces.slice(at)]) };
    start += await piece();
  }
  return start;
}
