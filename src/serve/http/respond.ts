import type { ServerResponse } from 'node:http';
import { SECOND } from '../../core/time.js';
import type { Refusal } from './refusal.js';
import type { Request } from './request.js';
import { type Answer, JSON_TYPE, type Reply } from './route.js';
import type { Services } from './services.js';

const EXPOSED =
  'X-RateLimit-Limit, X-RateLimit-Remaining, X-RateLimit-Reset, Retry-After, ETag, X-Reefbell-Cursor, X-Reefbell-Size, X-Reefbell-Left-Out, X-Request-Id';

export function respond(request: Request, response: ServerResponse, answer: Reply, { traffic }: Services): void {
  const {
    status = 200,
    type,
    headers: own,
    ownCaching,
    body,
  }: Answer = typeof answer === 'string' || Buffer.isBuffer(answer) ? { type: JSON_TYPE, body: answer } : answer;
  const headers = ownCaching ? [] : ['Access-Control-Allow-Origin', '*'];
  // Only browsers need this long header, and they send an Origin.
  if (request.headers.origin) headers.push('Access-Control-Expose-Headers', EXPOSED);
  // Answers are marked `private`, so that no shared cache gives one caller's answer to another.
  headers.push(
    'Cache-Control',
    ownCaching ?? (typeof body === 'function' ? 'private, no-cache, no-transform' : 'private, no-cache'),
  );
  const { allowance } = request;
  if (allowance) {
    headers.push('X-RateLimit-Limit', `${allowance.limit}`, 'X-RateLimit-Remaining', `${allowance.remaining}`);
    headers.push('X-RateLimit-Reset', `${allowance.resetAt / SECOND}`);
  }
  headers.push('X-Request-Id', request.id);
  if (own) headers.push(...own);
  traffic.answered(request, status);

  if (status === 204 || status === 304) {
    response.writeHead(status, headers).end();
  } else if (typeof body === 'function') {
    body(response.writeHead(status, [...headers, 'Content-Type', type]));
  } else {
    headers.push('Content-Type', type, 'Content-Length', `${Buffer.byteLength(body)}`);
    response.writeHead(status, headers).end(body);
  }
}

export function answerOf(refusal: Refusal): Answer {
  return { status: refusal.status, type: JSON_TYPE, headers: refusal.headers, body: JSON.stringify(refusal.body()) };
}
