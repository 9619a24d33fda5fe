import type { Request, Transport } from './transport.js';

const LONGEST_SILENCE = 30_000;

export interface ListInfo {
  /** The cursor to pass to the stream or to `changes`, to get the changes made after this list. */
  cursor: string;
  etag: string;
  /** How many names were left out because they would break this format. */
  leftOut: number;
}

export interface ListAnswer extends ListInfo {
  /** False for a 304, which has no text and no count of names left out. */
  changed: boolean;
}

/** Downloads a list, and gives its text to `onText` as it arrives. Fails unless the whole list arrived. */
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
    // The size comes from Reefbell's own header, because a proxy that compresses the list changes Content-Length.
    if (changed && request.method !== 'HEAD') missing = Number(headers.get('x-reefbell-size'));
  };
  for await (const text of transport.chunks(path, request, LONGEST_SILENCE, opened)) {
    missing -= text.length;
    onText(text);
  }
  return info && missing === 0 ? info : transport.lost(new Error('the list was cut off'));
}
