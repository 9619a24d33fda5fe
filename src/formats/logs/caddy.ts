import { isObject, listOf, textOf } from '../documents/json/values.js';
import { clientOf } from './client.js';
import type { JsonLine, LogFormat, Site } from './events.js';
import { visitJudge } from './web.js';
import { type RequestContext, timeOf } from './web-lines.js';

const NAME = 'Caddy';
const LOGGER = /^(?:http|tls|admin|pki)\b/;
/** The `console` format: the time, the level, the logger and the message, and then JSON. */
const CONSOLE = /^(?:[^"\t]{0,200}: )?([^"\t]{0,40})\t[A-Za-z]{4,5}\t(?:http|tls|admin|pki)\b[^{]*/;

function visitIn(record: JsonLine, site: Site): RequestContext | undefined {
  const { request } = record;
  // Caddy's error and proxy lines repeat the request of the access line, and would count it twice.
  if (!isObject(request) || typeof request.uri !== 'string' || 'err_id' in record || 'upstream' in record)
    return undefined;
  const header = (name: string): string => (isObject(request.headers) && listOf(request.headers[name])[0]) || '';
  return {
    // client_ip differs from remote_ip only behind a proxy that Caddy trusts. Before 2.5 there was remote_addr.
    client: clientOf(textOf(request.client_ip ?? request.remote_ip ?? request.remote_addr)) ?? '',
    virtualHost: textOf(request.host).replace(/:\d+$/, '') || undefined,
    request: `${textOf(request.method)} ${request.uri} `,
    status: textOf(record.status),
    referrer: header('Referer'),
    agent: header('User-Agent'),
    time: () => timeOf(inUtc(record.ts), site),
  };
}

/** The wall-clock formats have no zone, and are UTC by default. */
function inUtc(stamp: unknown): unknown {
  return typeof stamp === 'string' && /^[\d/]{10} [\d:.]+$/.test(stamp) ? `${stamp} UTC` : stamp;
}

export const caddyJson: LogFormat = {
  name: NAME,
  json(sink, site) {
    const judge = visitJudge(sink, site);
    return (record) => judge(visitIn(record, site)) || ('ts' in record && LOGGER.test(textOf(record.logger)));
  },
};

export const caddy: LogFormat = {
  name: NAME,
  text(sink, site) {
    const judge = visitJudge(sink, site);
    return (line) => {
      const [start, ts] = CONSOLE.exec(line) ?? [];
      if (start && start !== line) judge(visitIn({ ...JSON.parse(line.slice(start.length)), ts }, site));
      return start !== undefined;
    };
  },
};
