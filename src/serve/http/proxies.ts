import type { IncomingMessage } from 'node:http';
import type { Logger } from 'pino';
import { AddressRanges, canonicalAddress, clientNetwork } from '../../core/address.js';
import { spelledHost } from '../../core/normalise.js';

/** The trusted proxies. X-Forwarded-For is believed only when it comes from one of them. */
export class Proxies {
  private readonly trusted: AddressRanges;
  private warned: boolean = false;

  constructor(
    ranges: readonly string[],
    private readonly log: Logger,
  ) {
    this.trusted = new AddressRanges(ranges);
  }

  networkOf(request: IncomingMessage): string {
    return clientNetwork(this.addressOf(request));
  }

  /** Returns the caller's IP address, which is the nearest hop that is not a trusted proxy. */
  addressOf({ headers, socket }: IncomingMessage): string {
    const peer = peerOf(socket);
    const hops = valuesOf(headers['x-forwarded-for']);
    let caller = peer;
    while (hops.length > 0 && this.trusts(caller)) {
      const hop = hops.pop() ?? '';
      // Some proxies add a port.
      caller = canonicalAddress(hop) ?? canonicalAddress(spelledHost(hop) ?? '');
    }
    // If a hop isn't a valid address, the request is treated as coming from the proxy itself.
    return caller ?? peer ?? '0.0.0.0';
  }

  cameByHttps({ headers, socket }: IncomingMessage): boolean {
    return valuesOf(headers['x-forwarded-proto']).at(-1) === 'https' && this.trusts(peerOf(socket));
  }

  /** Behind a proxy that isn't in --trust-proxy, all callers share one quota. This warns the operator once. */
  warnIfUnnamed(request: IncomingMessage): void {
    if (this.warned || !this.isBehindUnnamed(request)) return;
    this.warned = true;
    this.log.warn(
      `Ignoring forwarded headers from ${request.socket.remoteAddress}; if that is your proxy, name it in --trust-proxy.`,
    );
  }

  /**
   * Whether the request seems to have come through an untrusted proxy, in which case the caller's address is unknown.
   */
  isBehindUnnamed({ headers, socket }: IncomingMessage): boolean {
    return (
      Boolean(headers['x-forwarded-for'] || headers.forwarded || headers['x-real-ip']) && !this.trusts(peerOf(socket))
    );
  }

  private trusts(address: string | undefined): boolean {
    return address !== undefined && this.trusted.has(address);
  }
}

function peerOf({ remoteAddress }: IncomingMessage['socket']): string | undefined {
  return canonicalAddress(remoteAddress?.split('%', 1)[0] ?? '');
}

function valuesOf(header: string | string[] | undefined): string[] {
  return `${header ?? ''}`.split(/[\s,]+/).filter(Boolean);
}
