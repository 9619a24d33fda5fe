import { isIP } from 'node:net';
import { fieldTime, parseDate } from '../../core/dates.js';
import { textOf } from '../documents/json/values.js';
import { clientOf } from './client.js';
import type { JsonLine, Site } from './events.js';

/** One request to a web server. */
export interface RequestContext {
  /** The client's address, or an empty string if the log is ambiguous about it. */
  client: string;
  virtualHost: string | undefined;
  /** The method, the path and perhaps the protocol. */
  request: string;
  status: string;
  referrer: string;
  agent: string;
  /** Parses the time on demand, because few requests need it. */
  time(): number;
}

const REQUEST_KEYS = ['request', 'request_uri', 'path', 'uri'];
const QUOTED = String.raw`"([^"\\]*(?:\\.[^"\\]*)*)"`;
const TIME = String.raw`\[(\d\d/\w{3}/\d{4}:[\d:.]{8,15} [+-]\d{4}|\d{4}-\d\d-\d\d[T ][^\]]{8,30})\]`;
/**
 * Matches the bracketed text that may come before the time: a syslog tag's process id, or the client's address, which
 * old versions of ingress-nginx repeat.
 */
const BRACKETED = String.raw`\[\d+\]: |(?<= - )\[[\da-f.:, ]+\] `;
const COMBINED = new RegExp(
  String.raw`^([^"[]{0,400}(?:(?:${BRACKETED})[^"[]{0,400})?)${TIME} ${QUOTED} (\d{3}) \S+(?: ${QUOTED} ${QUOTED})?`,
);
const PROXY_MANAGER = new RegExp(
  String.raw`^${TIME} [^"]{0,80}?(\d{3}) (?:- )?(\S+) https? (\S+) ${QUOTED} \[Client ([^\]]+)\][^"]{0,400}${QUOTED} ${QUOTED}`,
);

/**
 * Reads the common and combined log formats, with or without a virtual host in front, and Nginx Proxy Manager's format.
 */
export function visitInLine(line: string, site: Site): RequestContext | undefined {
  const combined = COMBINED.exec(line);
  if (combined) {
    const [, start = '', stamp, request = '', status = '', referrer = '', agent = ''] = combined;
    return { ...partiesIn(start, site), request, status, referrer, agent, time: () => timeOf(stamp, site) };
  }
  const proxied = PROXY_MANAGER.exec(line);
  if (!proxied) return undefined;
  const [, stamp, status = '', method, virtualHost, path, client = '', agent = '', referrer = ''] = proxied;
  const request = `${method} ${path} `;
  return { client, virtualHost, request, status, referrer, agent, time: () => timeOf(stamp, site) };
}

/** nginx's JSON has no fixed form, but its keys are usually its variables' names, or those in ingress-nginx's docs. */
export function visitInRecord(record: JsonLine, site: Site): RequestContext | undefined {
  if (typeof record.remote_addr !== 'string' || !REQUEST_KEYS.some((key) => key in record)) return undefined;
  const query = textOf(record.request_query ?? record.args ?? record.query_string).replace(/^-$/, '');
  const path = textOf(record.request_uri) || textOf(record.path ?? record.uri) + (query && `?${query}`);
  const request =
    textOf(record.request) || (path && `${textOf(record.request_method ?? record.method) || 'GET'} ${path} `);
  // ingress-nginx's remote_addr is empty without the PROXY protocol, and it appends the peer to the header instead.
  const forwarded = textOf(record.x_forwarded_for ?? record.x_forward_for ?? record['x-forward-for']);
  return {
    client: clientOf(record.remote_addr) ?? lastForwarded(forwarded),
    virtualHost: textOf(record.host ?? record.vhost ?? record.http_host ?? record.server_name) || undefined,
    request,
    status: textOf(record.status),
    referrer: textOf(record.http_referer ?? record.http_referrer),
    agent: textOf(record.http_user_agent),
    time: () => timeOf(record.time_iso8601 ?? record.time_local ?? record.time ?? record.timestamp, site),
  };
}

/** Returns the last address of X-Forwarded-For, which the proxy added. The visitor could have forged the others. */
export function lastForwarded(header: string): string {
  return clientOf(header.split(',').at(-1)?.trim()) ?? '';
}

export function timeOf(stamp: unknown, site: Site): number {
  const [, day, month, year, clock] = /^(\d\d)\/(\w{3})\/(\d{4}):(.*)/.exec(textOf(stamp)) ?? [];
  return (day && parseDate(`${day} ${month} ${year} ${clock}`)) || fieldTime(stamp, site.clock);
}

function partiesIn(start: string, site: Site): Pick<RequestContext, 'client' | 'virtualHost'> {
  // The visitor chooses the user name, which follows the client and a dash, so nothing after the dash is trusted.
  const words = start
    .replace(/^.*?: /, (prefix) => (prefix.includes(' - ') ? prefix : ''))
    .split(' ')
    .map((word) => word.replace(/,$/, ''));
  const first = words.findIndex((word) => isIP(word));
  const dash = words.indexOf('-', first);
  const addresses = words.slice(first, dash < 0 ? first + 1 : dash).filter((word) => isIP(word));
  // Of two public addresses, one is a Host or X-Forwarded-For header, and the log doesn't say which.
  const outside = new Set(addresses.length > 1 ? addresses.filter((address) => !site.isHome(address)) : addresses);
  const [client = ''] = outside.size === 1 ? outside : [];
  return { client, virtualHost: first > 0 ? words[first - 1]?.replace(/:\d+$/, '') : undefined };
}
