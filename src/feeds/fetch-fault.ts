import { STATUS_CODES } from 'node:http';
import { codeOf, Failure, messageOf } from '../core/failure.js';
import { excerpt } from '../core/text.js';
import { DAY, SECOND } from '../core/time.js';

export const GIVE_COLLECTION = "give one collection's address, which ends in /collections/ID/";

export const SPEAKS_TAXII_20 =
  'it speaks TAXII 2.0, and Reefbell needs TAXII 2.1, so ask its operator for a 2.1 address';

export function isTaxii20(contentType: string | null): boolean {
  return /vnd\.oasis\.(?:taxii|stix)\+json/.test(contentType ?? '');
}

export function isGone(error: unknown): boolean {
  return error instanceof StatusFailure && (error.status === 404 || error.status === 410);
}

/** An HTTP error status, with the wait in milliseconds that the server's Retry-After header asked for. */
export class StatusFailure extends Failure {
  readonly retryAfter: number | undefined;

  constructor(
    readonly status: number,
    retryAfter: string,
    now: number,
    contentType: string,
  ) {
    const remedy = {
      401: "check the feed's header or key",
      403: "check the feed's header or key",
      404: 'check its address',
      406: isTaxii20(contentType) ? SPEAKS_TAXII_20 : `if it is a TAXII 2.1 server, ${GIVE_COLLECTION}`,
      410: 'check its address',
    }[status];
    super(`The server answered ${status} ${STATUS_CODES[status] ?? ''}${remedy ? `; ${remedy}` : ''}.`);
    const wait = /^\d+$/.test(retryAfter) ? Number(retryAfter) * SECOND : Date.parse(retryAfter) - now;
    this.retryAfter = Number.isNaN(wait) ? undefined : Math.min(Math.max(wait, 0), 7 * DAY);
  }
}

const CAUSES: [RegExp, string][] = [
  [/^(?:ENOTFOUND|EAI_)/, 'its name could not be resolved'],
  [/^ECONNREFUSED/, 'the connection was refused'],
  [/^E(?:HOST|NET)UNREACH/, 'there is no route to it'],
  [/TIMEOUT|TIMEDOUT/, 'it timed out'],
  [/^UND_ERR_(?:SOCKET|RES_CONTENT_LENGTH)|^ECONNRESET|^EPIPE/, 'the connection was cut off'],
];

/** Turns a network error into a sentence for the user. The URL is left out, since it may hold a key. */
export function explainFetch(error: unknown, host: string, inBody: boolean): Failure {
  if (error instanceof Failure) return error;
  const code = error instanceof Error && error.name === 'TimeoutError' ? 'TIMEOUT' : codeOf(error);
  const cause = CAUSES.find(([pattern]) => pattern.test(code))?.[1] ?? excerpt(messageOf(error), 150);
  return new Failure(
    inBody ? `The download from ${host} did not finish: ${cause}.` : `Could not reach ${host}: ${cause}.`,
  );
}

/** Adds advice to the error if the URL looks like a MISP feed's folder, which is the address that MISP users know. */
export function withMispHint(error: unknown, url: string): unknown {
  const { host, pathname } = new URL(url);
  const isFolder =
    /misp|feed-osint/i.test(host + pathname) && /\/[^./]*$/.test(pathname) && !pathname.includes('/collections/');
  if (isFolder && error instanceof Failure && /answered 40[34]|web page/.test(error.message))
    error.message += ' For a MISP feed, add /manifest.json to the address.';
  return error;
}
