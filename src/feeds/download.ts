import { createHash, type Hash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import type { LookupFunction } from 'node:net';
import { unescape as percentDecoded } from 'node:querystring';
import { type Dispatcher, EnvHttpProxyAgent, request } from 'undici';
import { Failure } from '../core/failure.js';
import { type Clock, MINUTE } from '../core/time.js';
import { spool } from '../formats/input/file.js';
import { LARGEST_FILE, tooLarge } from '../formats/input/limits.js';
import { gunzip } from '../formats/input/unpack.js';
import { explainFetch, StatusFailure } from './fetch-fault.js';
import { Hop } from './hop.js';

const MOST_REDIRECTS = 5;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const LONGEST_SILENCE: number = MINUTE / 2;

export interface Validators {
  etag: string | null;
  lastModified: string | null;
}

export interface Download extends Validators {
  file: FileHandle;
  digest: string;
  header(name: string): string | null;
  /** False if nothing but the closing of the connection marked the end of the body. */
  hasMarkedEnd: boolean;
}

export interface DownloadOptions {
  /** An extra header, as `Name: value`. It may be a secret, so it isn't sent after a redirect to another origin. */
  header: string | null;
  known: Validators | undefined;
  accept?: string;
  timeout: number;
  clock: Clock;
  signal?: AbortSignal;
  lookup?: LookupFunction;
}

/** Fetches a whole body into a temporary file. Returns undefined if the server answers "not modified". */
export async function download(url: string, options: DownloadOptions): Promise<Download | undefined> {
  const got = await fetchBody(url, options);
  if (!got || got.hasMarkedEnd) return got;
  try {
    await confirmWhole(got, () => fetchBody(url, { ...options, known: undefined }));
    return got;
  } catch (error) {
    await got.file.close();
    throw error;
  }
}

/**
 * Checks a body whose end was marked only by the connection closing, which is also how a broken download looks. The
 * body must end with a line end or a complete JSON value, and a second download must be identical.
 */
async function confirmWhole(
  { file, digest }: Download,
  fetchAgain: () => Promise<Download | undefined>,
): Promise<void> {
  const { size } = await file.stat();
  const { buffer: start } = await file.read(Buffer.alloc(2), 0, 2, 0);
  const { buffer: end } = await file.read(Buffer.alloc(2), 0, 2, Math.max(0, size - 2));
  // A truncated gzip or zip file is detected when it is unpacked.
  if (size === 0 || ['\x1f\x8b', 'PK'].includes(start.toString('latin1'))) return;
  const cause = "The feed's server doesn't state the body's length";
  if (!/(?:[\r\n]\0?|["}]\]|["\]}]\})$/.test(end.toString('latin1')))
    throw new Failure(`${cause}, and the body was cut off or its last line has no line end.`);
  const again = await fetchAgain();
  await again?.file.close();
  if (again?.digest !== digest) throw new Failure(`${cause}, and two downloads differ, so one may have been cut off.`);
}

async function fetchBody(url: string, options: DownloadOptions): Promise<Download | undefined> {
  const first = new URL(url);
  // AbortSignal.timeout isn't used, because inside AbortSignal.any Node 20 can garbage-collect it before it fires.
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(new DOMException('', 'TimeoutError')), options.timeout);
  const signal = AbortSignal.any([deadline.signal, ...(options.signal ? [options.signal] : [])]);
  try {
    let hop = new Hop(first, false, options.lookup);
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      const headers = {
        ...plainHeaders(options),
        ...(hop.url.origin === first.origin && secretHeaders(first, options.header)),
      };
      const outcome = await fetchHop(hop, headers, signal, options);
      if (typeof outcome !== 'string') return outcome;
      hop = hop.next(outcome);
    }
    throw new Failure(`The feed has too many redirects (more than ${MOST_REDIRECTS}); check its address.`);
  } finally {
    clearTimeout(timer);
  }
}

/** Makes one request. Returns the download, the target of a redirect as a string, or undefined for "not modified". */
async function fetchHop(
  hop: Hop,
  headers: Record<string, string>,
  signal: AbortSignal,
  { known, clock }: DownloadOptions,
): Promise<Download | string | undefined> {
  const { origin, pathname, search, host } = hop.url;
  let dispatcher: Dispatcher | undefined;
  let inBody = false;
  try {
    dispatcher = new EnvHttpProxyAgent({ proxyTunnel: false, connect: { lookup: hop.lookup } });
    const timeouts = { headersTimeout: LONGEST_SILENCE, bodyTimeout: LONGEST_SILENCE };
    const response = await request(origin + pathname + search, { dispatcher, headers, signal, ...timeouts });
    // The body is abandoned on most paths, and then fails when the connection is destroyed.
    response.body.on('error', () => undefined);
    const { statusCode: status } = response;
    const header = (name: string): string | null => [response.headers[name]].flat()[0] ?? null;

    if (REDIRECTS.has(status) && header('location')) return header('location') ?? '';
    if (status === 304 && (known?.etag || known?.lastModified)) return undefined;
    if (status !== 200)
      throw new StatusFailure(status, header('retry-after') ?? '', clock(), header('content-type') ?? '');
    if (Number(header('content-length')) > LARGEST_FILE) throw tooLarge();

    inBody = true;
    const hash = createHash('sha256');
    const isGzipped = /gzip/i.test(header('content-encoding') ?? '');
    const file = await spool(hashed(isGzipped ? gunzip(response.body) : response.body, hash));
    const hasMarkedEnd =
      isGzipped || header('content-length') !== null || /chunked/i.test(header('transfer-encoding') ?? '');
    return {
      file,
      digest: hash.digest('hex'),
      etag: header('etag'),
      lastModified: header('last-modified'),
      header,
      hasMarkedEnd,
    };
  } catch (error) {
    throw explainFetch(error, host, inBody);
  } finally {
    await dispatcher?.destroy();
  }
}

async function* hashed(chunks: AsyncIterable<Buffer>, hash: Hash): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) {
    hash.update(chunk);
    yield chunk;
  }
}

function plainHeaders({ known, accept = '*/*' }: DownloadOptions): Record<string, string> {
  return {
    'user-agent': 'Reefbell',
    accept,
    'accept-encoding': 'gzip',
    ...(known?.etag && { 'if-none-match': known.etag }),
    ...(known?.lastModified && { 'if-modified-since': known.lastModified }),
  };
}

function secretHeaders({ username, password }: URL, header: string | null): Record<string, string> {
  const [, name, value = ''] = /^([^:]+):\s*(.*)$/.exec(header ?? '') ?? [];
  const login = Buffer.from(percentDecoded(`${username}:${password}`)).toString('base64');
  return { ...(username && { authorization: `Basic ${login}` }), ...(name && { [name.toLowerCase()]: value }) };
}
