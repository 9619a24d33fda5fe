import type { IncomingMessage } from 'node:http';
import { LARGEST_BODY } from '../../contract/reports.js';
import { Refusal } from './refusal.js';

/** Reads a request's whole body. Data past the limit is read and discarded, so that the client still gets the error. */
export function readBody(request: IncomingMessage, limit: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const refuse = (): void => reject(new Refusal(413, `The body may be ${limit / 2 ** 20} MB at most; split it`));
    if (Number(request.headers['content-length']) > limit) return refuse();
    const cutOff = (): void => reject(new Refusal(400, 'The body was cut off'));
    if (request.destroyed) return cutOff();
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > limit) refuse();
      else chunks.push(chunk);
    });
    request.on('end', () => resolve(Buffer.concat(chunks)));
    request.on('close', () => request.readableEnded || cutOff());
  });
}

export async function readJson(
  request: IncomingMessage,
  limit: number = LARGEST_BODY,
  ifEmpty?: object,
): Promise<unknown> {
  const text = (await readBody(request, limit)).toString();
  if (text === '' && ifEmpty) return ifEmpty;
  try {
    return JSON.parse(text.replace(/^\ufeff/, ''));
  } catch {
    throw new Refusal(400, 'The body must be JSON, not compressed');
  }
}
