import type { Request, Transport } from './transport.js';

const LONGEST_SILENCE = 60_000;

export interface Exported<Piece> extends AsyncIterable<Piece> {
  /** The cursor to pass to the stream or to `changes`, to get the changes made after this export. */
  cursor: string;
}

/**
 * Opens an export. If the download is cut off, iterating the export throws, so that a part can't pass for the whole.
 */
export async function openExport(transport: Transport, request: Request): Promise<Exported<string>> {
  let cursor = '';
  const chunks = transport.chunks('/v1/export', request, LONGEST_SILENCE, ({ headers }) => {
    cursor = headers.get('x-reefbell-cursor') ?? transport.lost(new SyntaxError());
  });
  const first = await chunks.next();
  return {
    cursor,
    async *[Symbol.asyncIterator](): AsyncGenerator<string> {
      try {
        if (!first.done) yield first.value;
        yield* chunks;
      } finally {
        await chunks.return(undefined);
      }
    },
  };
}

export async function* parsedLines<Value>(texts: AsyncIterable<string>): AsyncGenerator<Value> {
  let rest = '';
  for await (const text of texts) {
    const lines = (rest + text).split('\n');
    rest = lines.pop() ?? '';
    for (const line of lines) yield JSON.parse(line);
  }
}
