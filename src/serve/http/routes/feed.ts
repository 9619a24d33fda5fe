import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { readKinds } from '../../../contract/query.js';
import { StreamQuery } from '../../../contract/stream.js';
import { KEEP_ALIVE } from '../../../publish/frames.js';
import type { Outlet } from '../../../publish/stream.js';
import { readCursor } from '../cursor.js';
import { drained } from '../drained.js';
import type { Answer, Route } from '../route.js';

export const feed: Route<typeof StreamQuery> = {
  method: 'GET',
  path: '/v1/threats/feed',
  access: 'stream',
  summary: 'Each newly listed threat, as a server-sent event',
  description: "An event's `data` is a threat record. Its `id` resumes the stream with no gap and no repeat.",
  query: StreamQuery,
  response: 'text/event-stream',

  async handle({ views, query, request, response: { socket }, isStillEntitled }): Promise<Answer> {
    const header = request.headers['last-event-id'];
    const cursor = header
      ? readCursor(String(header), 'Last-Event-ID')
      : query.after
        ? readCursor(query.after, 'after')
        : undefined;

    const events = query.events !== 'all' ? 'additions' : query.updates ? 'updates' : 'removals';
    const subscribe = await views.stream(cursor, { events, kinds: readKinds(query) });
    return {
      type: 'text/event-stream; charset=utf-8',
      headers: ['X-Accel-Buffering', 'no'],
      body(response: ServerResponse): void {
        // A response has no socket if its request was pipelined behind another. A stream can't wait in that queue, so
        // the response is ended at once.
        if (request.method === 'HEAD' || !socket || socket.destroyed) return void response.end();
        response.flushHeaders();
        probeOnceEnded(socket, response);
        response.once('close', subscribe(outletFor(response, socket, isStillEntitled)));
      },
    };
  },
};

/** Writes to the socket itself, so that all subscribers can be given the very same buffer. */
function outletFor(response: ServerResponse, socket: Socket, entitled: Outlet['isEntitled']): Outlet {
  const isCongested = (): boolean => socket.writableLength > socket.writableHighWaterMark;
  return {
    send: (frames) => void socket.write(response.chunkedEncoding ? frames.chunked : frames.bare),
    isCongested,
    isEntitled: entitled,
    end: () => void (isCongested() ? socket.destroy() : response.end()),
    drained: () => drained(socket),
  };
}

/** When to write a keep-alive, in milliseconds after the client has closed its sending half. */
const PROBES = [0, 5, 50, 500, 2000];

/** A client that has closed its sending half may still be reading, or may be gone. Only a write can show which. */
function probeOnceEnded(socket: Socket, response: ServerResponse): void {
  const probe = (): void => {
    for (const wait of PROBES)
      setTimeout(() => response.writableEnded || response.write(KEEP_ALIVE.bare), wait).unref();
  };
  if (socket.readableEnded) probe();
  else socket.once('end', probe);
}
