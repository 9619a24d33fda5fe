/** Writes an address and a port as HOST:PORT, with IPv6 in brackets. */
export function endpoint(address: string, port: number | string): string {
  return `${urlHostOf(address)}:${port}`;
}

/** Splits HOST:PORT, and takes the brackets off an IPv6 address. */
export function hostAndPort(text: string): [host: string, port: string] {
  const colon = text.lastIndexOf(':');
  return [text.slice(0, colon).replace(/^\[|\]$/g, ''), text.slice(colon + 1)];
}

/** A name or an address as a URL writes it, with IPv6 in brackets. */
export function urlHostOf(host: string): string {
  return host.includes(':') ? `[${host}]` : host;
}

/** Where devices reach the server's resolver. */
export interface ResolverEndpoints {
  /** Plain DNS, as HOST:PORT. */
  plain: string;
  /** The name that a resolver id is put in front of, with a port if that isn't 853. */
  tls: string | null;
  /** The start of a DoH URL, to which a resolver id is appended. Null means that the service has no HTTPS address. */
  https: string | null;
}
