import type { Duplex } from 'node:stream';
import type { Logger } from 'pino';
import { BadParameter } from '../../contract/query.js';
import { Abandoned, codeOf, Loading, Unavailable } from '../../core/failure.js';
import { Refusal } from './refusal.js';
import type { Request } from './request.js';
import { JSON_TYPE } from './route.js';

/** Turns an error into what the caller may be told. The details of an unexpected error go only to the log. */
export function refusalFor(error: unknown, request: Request, log: Logger): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof BadParameter) return new Refusal(400, error.message);
  // The caller has gone and won't read this answer, but the metrics count it. 499 is nginx's status for that case.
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

/** Answers input that Node's HTTP parser has rejected, for which there is no request to route. */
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
