import { isIPv6 } from 'node:net';
import { canonicalAddress } from '../../core/address.js';
import { endpoint } from '../../core/endpoint.js';

/** Where queries are forwarded to. It crosses threads, so it is plain data. */
export interface UpstreamAddress {
  protocol: 'plain' | 'tls' | 'https';
  /** The address or name to connect to. */
  host: string;
  port: number;
  /** The name that the server's certificate must have. */
  name: string;
  /** Only DoH has this part of the address. Messages omit it, because it can hold an account's id at the upstream. */
  path: string;
}

const DEFAULT_PORTS = { plain: 53, tls: 853, https: 443 } as const;

/**
 * Reads `ADDRESS`, `ADDRESS:PORT`, `tls://HOST` or `https://URL`. An encrypted upstream that is given by its address may
 * end in `#NAME`, the name in its certificate.
 */
export function parseUpstream(text: string): UpstreamAddress | undefined {
  const protocol = /^tls:\/\//i.test(text) ? 'tls' : /^https:\/\//i.test(text) ? 'https' : 'plain';
  const plain = `dns://${isIPv6(text) ? `[${text}]` : text.replace(/#(\d+)$/, ':$1')}`;
  const url = URL.parse(protocol === 'plain' ? plain : text);
  if (!url?.hostname || url.username || url.password || url.port === '0') return undefined;
  const given = url.hostname.replace(/^\[|\]$/g, '').toLowerCase();
  const host = canonicalAddress(given) ?? (protocol === 'plain' ? undefined : given);
  const path = url.pathname + url.search;
  if (!host || (protocol !== 'https' && path.length > 1) || (protocol === 'plain' && url.hash)) return undefined;
  return {
    protocol,
    host,
    port: Number(url.port || DEFAULT_PORTS[protocol]),
    name: url.hash.slice(1) || host,
    path: path.length > 1 ? path : '/dns-query',
  };
}

export function labelOfUpstream({ protocol, host, port }: UpstreamAddress): string {
  return `${protocol === 'plain' ? '' : `${protocol}://`}${port === DEFAULT_PORTS[protocol] ? host : endpoint(host, port)}`;
}
