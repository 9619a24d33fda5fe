import type { Request, Transport } from './transport.js';

const LONGEST_SILENCE = 30_000;

export interface ListInfo {
  /** Where to follow the stream or `changes` from. */
  cursor: string;
  etag: string;
  /** Names that would break this format. */
  leftOut: number;
}

export interface ListAnswer extends ListInfo {
  /** False for a 304, which has no text and no count of names left out. */
  changed: boolean;
}

/** Downloads a list and hands over its text as it comes. It fails unless all of it came. */
export async function readList(
  transport: Transport,
  path: string,
  request: Request,
  onText: (text: string) => void,
): Promise<ListAnswer> {
  let info: ListAnswer | undefined;
  let missing = 0;
  const opened = ({ status, headers }: Response): void => {
    const cursor = headers.get('x-reefbell-cursor') ?? transport.lost(new SyntaxError());
    const changed = status !== 304;
    info = { changed, cursor, etag: headers.get('etag') ?? '', leftOut: Number(headers.get('x-reefbell-left-out')) };
    // Content-Length is no proof once a proxy has compressed the list again.
    if (changed && request.method !== 'HEAD') missing = Number(headers.get('x-reefbell-size'));
  };
  for await (const text of transport.chunks(path, request, LONGEST_SILENCE, opened)) {
    missing -= text.length;
    onText(text);
  }
  return info && missing === 0 ? info : transport.lost(new Error('the list was cut off'));
}
