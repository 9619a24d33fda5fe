import { readClientQuery } from '../resolver/client-query.js';
import type { DnsReply } from '../resolver/resolver.js';
import { DOH_TYPE, isRequest, MOST_QUERY_BYTES } from '../wire.js';

// DNS over HTTPS (RFC 8484), for the resolver's own port and for the service's HTTP port alike.

export interface DohRequest {
  method: string | undefined;
  /** The `dns` parameter of a GET. */
  encoded: string | undefined;
  contentType: string | undefined;
  /** The reader may stop once the body is longer than MOST_QUERY_BYTES. */
  body: Buffer;
}

/** Either a DNS reply, or an HTTP error. */
export type DohResult = { reply: Uint8Array } | { status: number; message: string };

export const UNKNOWN_RESOLVER: DohResult = { status: 404, message: 'There is no such resolver; check the id' };

export async function answerDoh(request: DohRequest, answer: (query: Buffer) => DnsReply): Promise<DohResult> {
  const { method, encoded, contentType, body } = request;
  if (method !== 'GET' && method !== 'POST') return { status: 405, message: 'Use GET or POST' };
  if (method === 'POST' && contentType?.split(';', 1)[0]?.trim().toLowerCase() !== DOH_TYPE)
    return { status: 415, message: `The Content-Type must be ${DOH_TYPE}` };
  const query = method === 'POST' ? body : Buffer.from(encoded ?? '', 'base64url');
  if (query.length > MOST_QUERY_BYTES)
    return { status: 413, message: `A query may be ${MOST_QUERY_BYTES} bytes at most` };
  if (!isRequest(query) || !readClientQuery(query))
    return { status: 400, message: 'Send a DNS query as the body of a POST, or in base64url as ?dns=' };
  // The reply is copied, because a small Buffer is a slice of a pool, and the whole pool would go to the other thread.
  return { reply: Uint8Array.from(await answer(query)) };
}
