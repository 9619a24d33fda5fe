import { request as plainRequest, type RequestOptions, STATUS_CODES } from 'node:http';
import { request as secureRequest } from 'node:https';
import { isIP, type LookupFunction } from 'node:net';
import { Failure } from '../../core/failure.js';
import { isOperators } from '../../core/principal.js';
import { formatDuration, SECOND } from '../../core/time.js';
import { explainFetch } from '../../feeds/fetch-fault.js';
import type { WebhookAttempt } from '../../store/tables/webhooks.js';
import type { OwnedWebhook } from '../../store/webhooks.js';
import { contentTypeOf } from './chat.js';
import { network, publicAddressesOf } from './destination.js';
import type { Message } from './message.js';

/**
 * Only the response's status matters. Some of the body is read and discarded, so that an ordinary server can finish.
 */
const MOST_READ = 64 * 1024;
const LONGEST_READ: number = SECOND;

interface Answer {
  status: number;
  retryAfter: string;
}

export interface Sent {
  attempt: Omit<WebhookAttempt, 'number'>;
  retryAfter: string;
}

async function headersFor(webhook: OwnedWebhook, { id, body }: Message, now: number): Promise<Record<string, string>> {
  const { Webhook } = await import('standardwebhooks');
  const secrets = [webhook.secret, ...(webhook.oldSecret && webhook.oldUntil > now ? [webhook.oldSecret] : [])];
  return {
    'content-type': contentTypeOf(webhook.style),
    'user-agent': 'Reefbell',
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now / SECOND)),
    'webhook-signature': secrets.map((secret) => new Webhook(secret).sign(id, new Date(now), body)).join(' '),
  };
}

/**
 * Returns a lookup function that gives only the addresses which were checked. A second DNS query could be answered with
 * a private address (DNS rebinding).
 */
async function checkedLookup(url: URL, signal: AbortSignal): Promise<LookupFunction> {
  const found = (await publicAddressesOf(url, signal)).map((address) => ({ address, family: isIP(address) }));
  const [first] = found;
  if (!first) throw new Failure(`Could not reach ${url.host}: its name could not be resolved.`);
  return (_host, { all }, done) => setImmediate(() => done(null, all ? found : first.address, first.family));
}

/** Uses a new connection, so that no proxy setting applies and no connection from another webhook is reused. */
function post(url: URL, options: RequestOptions, body: string): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const request = (url.protocol === 'https:' ? secureRequest : plainRequest)(url, {
      ...options,
      method: 'POST',
      agent: false,
    });
    let answer: Answer | undefined;
    let fault: unknown = new Failure(`${url.host} closed the connection without an answer.`);
    let reading: NodeJS.Timeout | undefined;
    request.on('response', (response) => {
      answer = { status: response.statusCode ?? 0, retryAfter: response.headers['retry-after'] ?? '' };
      reading = setTimeout(() => request.destroy(), LONGEST_READ);
      let size = 0;
      response.on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size > MOST_READ) request.destroy();
      });
    });
    request.on('error', (error) => {
      fault = error;
    });
    request.on('close', () => {
      clearTimeout(reading);
      if (answer) resolve(answer);
      else reject(fault);
    });
    request.end(body);
  });
}

function errorFor(status: number): string | null {
  if (status >= 200 && status < 300) return null;
  const remedy = status >= 300 && status < 400 ? '; redirects are not followed, so add the final URL' : '';
  return `It answered ${`${status} ${STATUS_CODES[status] ?? ''}`.trim()}${remedy}.`;
}

/** Makes one delivery attempt and returns its outcome. It throws only if `stop` is aborted. */
export async function send(webhook: OwnedWebhook, message: Message, now: number, stop?: AbortSignal): Promise<Sent> {
  stop?.throwIfAborted();
  const url = new URL(webhook.url);
  const ending = new AbortController();
  const { signal } = ending;
  const end = (): void => ending.abort();
  const timer = setTimeout(end, network.timeout);
  stop?.addEventListener('abort', end);
  const started = performance.now();
  const sent = (status: number | null, error: string | null, retryAfter: string = ''): Sent => {
    const duration = Math.round(performance.now() - started);
    return {
      attempt: { webhookId: webhook.id, messageId: message.id, type: message.type, at: now, status, duration, error },
      retryAfter,
    };
  };
  try {
    const lookup = isOperators(webhook) ? undefined : await checkedLookup(url, signal);
    const headers = await headersFor(webhook, message, now);
    const { status, retryAfter } = await post(url, { headers, lookup, signal }, message.body);
    return sent(status, errorFor(status), retryAfter);
  } catch (error) {
    stop?.throwIfAborted();
    if (signal.aborted) return sent(null, `${url.host} did not answer within ${formatDuration(network.timeout)}.`);
    return sent(null, explainFetch(error, url.host, false).message);
  } finally {
    clearTimeout(timer);
    stop?.removeEventListener('abort', end);
  }
}
