import type { IncomingHttpHeaders } from 'node:http';
import { formatCursor } from '../../core/cursor.js';
import { Overlay } from '../../core/overlay.js';
import { SECOND } from '../../core/time.js';
import type { PublishedList } from '../../publish/lists/assemble.js';
import type { Requester } from '../../publish/lists/fair-queue.js';
import type { Checked } from '../../publish/lists/gzip.js';
import type { ListOptions } from '../../publish/lists/lists.js';
import type { ValueListOptions } from '../../publish/lists/value-lists.js';
import type { Views } from '../../publish/views.js';
import { Refusal } from './refusal.js';
import type { Request } from './request.js';
import { type Answer, type Call, NO_BODY } from './route.js';
import { inPieces } from './send-pieces.js';

const TEXT_TYPE = 'text/plain; charset=utf-8';

export function requesterOf({ request, credential, node }: Call<unknown>): Requester {
  return { name: credential?.quota ?? node.proxies.networkOf(request), isGone: () => request.socket.destroyed };
}

/** The profile that the caller's token belongs to, if it belongs to one. */
export async function profileOfCaller({ views, credential }: Call<unknown>): ReturnType<Views['profile']> {
  const own = credential?.profileId ? await views.profile(credential.profileId) : undefined;
  if (credential?.profileId && !own) throw new Refusal(401, "This token's profile was removed");
  return own;
}

export async function listAnswer(call: Call<unknown>, options: ListOptions): Promise<Answer> {
  const { views, request, credential, node } = call;
  const gzip = acceptsGzip(request.headers['accept-encoding']);
  const own = await profileOfCaller(call);
  const profile = own && (options.withTimes ? { ...own.view, overlay: Overlay.NONE } : own.view);
  const list = await views.list({ ...options, gzip, profile }, requesterOf(call));
  if (own && credential?.kind === 'list' && !options.onlyAllows)
    views.noteFetch(own.profile, list.cursor, node.proxies.addressOf(request));
  return answerWithList(request, list, gzip);
}

export async function valueListAnswer(call: Call<unknown>, options: ValueListOptions): Promise<Answer> {
  const gzip = acceptsGzip(call.request.headers['accept-encoding']);
  const profile = (await profileOfCaller(call))?.view;
  return answerWithList(
    call.request,
    await call.views.valueList({ ...options, gzip, profile }, requesterOf(call)),
    gzip,
  );
}

/** Answers with a list and its ETag and Last-Modified. A conditional request gets 304 if the list hasn't changed. */
export function answerWithList(request: Request, list: PublishedList, gzip: boolean): Answer {
  const tag = tagOf(list.checked);
  const headers = ['ETag', `"${tag}${gzip ? '-gzip' : ''}"`];
  if (list.modified !== undefined) headers.push('Last-Modified', new Date(list.modified * SECOND).toUTCString());
  headers.push('X-Reefbell-Cursor', formatCursor(list.cursor), 'Vary', 'Accept-Encoding, Authorization');
  if (isUnchanged(request.headers, tag, list.modified)) return { status: 304, type: TEXT_TYPE, headers, body: NO_BODY };
  headers.push(
    'Content-Length',
    `${list.size}`,
    'X-Reefbell-Size',
    `${list.checked.size}`,
    'X-Reefbell-Left-Out',
    `${list.leftOut}`,
  );
  if (gzip) headers.push('Content-Encoding', 'gzip');
  return { type: TEXT_TYPE, headers, body: inPieces(request.method === 'HEAD' ? [] : list.pieces) };
}

function tagOf({ size, crc }: Checked): string {
  return `${size.toString(36)}-${crc.toString(16)}`;
}

function isUnchanged(request: IncomingHttpHeaders, tag: string, modified: number = Number.POSITIVE_INFINITY): boolean {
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
