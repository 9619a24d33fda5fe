import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { formatCursor } from '../../core/cursor.js';
import { SECOND } from '../../core/time.js';
import type { ListBody, ListOptions } from '../../views/lists/lists.js';
import { drained } from './drained.js';
import { type Answer, type Call, NO_BODY } from './route.js';

const TEXT_TYPE = 'text/plain; charset=utf-8';
/** About the most that a slow reader can make the server hold. */
const WINDOW = 2 ** 19;

/** A list with its validators: whole, gzipped only when asked, and 304 only to a conditional request. */
export async function listAnswer({ views, request }: Call<unknown>, options: ListOptions): Promise<Answer> {
  const list = await views.lists.current(options);
  const gzip = acceptsGzip(request.headers['accept-encoding']);
  const tag = formatCursor(list.cursor);
  const headers = [
    'ETag',
    `"${tag}${gzip ? '-gzip' : ''}"`,
    'Last-Modified',
    new Date(list.modified * SECOND).toUTCString(),
  ];
  headers.push('X-Reefbell-Cursor', tag, 'Vary', 'Accept-Encoding, Authorization');
  if (isUnchanged(request.headers, tag, list.modified)) return { status: 304, type: TEXT_TYPE, headers, body: NO_BODY };

  const body = await list.body(gzip);
  headers.push(
    'Content-Length',
    `${body.size}`,
    'X-Reefbell-Size',
    `${body.plainSize}`,
    'X-Reefbell-Left-Out',
    `${body.leftOut}`,
  );
  if (gzip) headers.push('Content-Encoding', 'gzip');
  const pieces = request.method === 'HEAD' ? [] : body.pieces;
  return { type: TEXT_TYPE, headers, body: (response) => void send(pieces, response).catch(() => response.destroy()) };
}

async function send(pieces: ListBody['pieces'], response: ServerResponse): Promise<void> {
  for (const piece of pieces) {
    if (response.destroyed) return;
    const bytes = Buffer.isBuffer(piece) ? piece : piece();
    response.write(Buffer.isBuffer(bytes) ? bytes : await bytes);
    if (response.writableLength > WINDOW) await drained(response);
  }
  response.end();
}

function isUnchanged(request: IncomingHttpHeaders, tag: string, modified: number): boolean {
  const tags = request['if-none-match'];
  if (!tags) return Date.parse(request['if-modified-since'] ?? '') >= modified * SECOND;
  return tags.split(',').some((given) => [tag, '*'].includes(given.trim().replace(/^(?:W\/)?"|(?:-gzip)?"$/g, '')));
}

export function acceptsGzip(header: string | undefined): boolean {
  const codings = (header ?? '').split(',').map((coding) => coding.trim());
  const gzip =
    codings.find((coding) => /^(?:x-)?gzip\b/i.test(coding)) ?? codings.find((coding) => coding.startsWith('*'));
  return gzip !== undefined && !/;\s*q=0(?:\.0*)?$/i.test(gzip);
}
