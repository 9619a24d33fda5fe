import type { Duplex } from 'node:stream';
import type { Logger } from 'pino';
import { BadParameter } from '../../contract/query.js';
import { Abandoned, codeOf, Loading, Unavailable } from '../../core/failure.js';
import { Refusal } from './refusal.js';
import type { Request } from './request.js';
import { JSON_TYPE } from './route.js';

/** Decides what the caller may know of an error. The rest goes to the log. */
export function refusalFor(error: unknown, request: Request, log: Logger): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof BadParameter) return new Refusal(400, error.message);
  // Nobody reads it, but the metrics count it, under the status that nginx gives such a request.
  if (error instanceof Abandoned) return new Refusal(499, 'The caller has gone');
  if (error instanceof Loading) return new Refusal(503, `${error.message}; try again shortly`, ['Retry-After', '5']);
  const context = { request: request.id, route: request.routePath };
  if (error instanceof Unavailable) {
    log.warn(context, error.message);
    return new Refusal(
      503,
      'The store cannot take this for now, as it is down or its disk is full; try again shortly',
      ['Retry-After', '5'],
    );
  }
  log.error({ ...context, err: error }, 'a request failed');
  return new Refusal(
    500,
    `Something went wrong on our side; the operator's log has the cause, under request ${request.id}`,
  );
}

/** For what Node's parser refuses before there is a request to route. */
export function refuseConnection(error: Error, socket: Duplex): void {
  const code = codeOf(error);
  const refusal =
    code === 'HPE_HEADER_OVERFLOW'
      ? new Refusal(431, 'The URL and headers together may be 16 KB at most')
      : code === 'ERR_HTTP_REQUEST_TIMEOUT'
        ? new Refusal(408, 'The request took too long to arrive')
        : new Refusal(
            400,
            'The request is not valid HTTP; spaces and other special characters must be percent-encoded',
          );
  if (socket.writable && code !== 'ECONNRESET') {
    const body = JSON.stringify(refusal.body());
    const headers = `Content-Type: ${JSON_TYPE}\r\nContent-Length: ${Buffer.byteLength(body)}\r\nAccess-Control-Allow-Origin: *\r\nConnection: close`;
    socket.write(`HTTP/1.1 ${refusal.status} ${refusal.body().error}\r\n${headers}\r\n\r\n${body}`);
  }
  socket.destroy();
}
