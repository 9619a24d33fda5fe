import type { IncomingMessage } from 'node:http';
import type { Logger } from 'pino';
import { AddressRanges, canonicalAddress, clientNetwork } from '../../core/address.js';
import { spelledHost } from '../../core/normalise.js';

/** The proxies whose X-Forwarded-For counts. */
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

  /** The caller's: that of the nearest hop that is no named proxy. */
  addressOf({ headers, socket }: IncomingMessage): string {
    const peer = peerOf(socket);
    const hops = valuesOf(headers['x-forwarded-for']);
    let caller = peer;
    while (hops.length > 0 && this.trusts(caller)) {
      const hop = hops.pop() ?? '';
      // Some proxies add a port.
      caller = canonicalAddress(hop) ?? canonicalAddress(spelledHost(hop) ?? '');
    }
    // What is no address at all counts against the proxy.
    return caller ?? peer ?? '0.0.0.0';
  }

  cameByHttps({ headers, socket }: IncomingMessage): boolean {
    return valuesOf(headers['x-forwarded-proto']).at(-1) === 'https' && this.trusts(peerOf(socket));
  }

  /** Behind a proxy that isn't named, all callers share one quota. The operator is told once. */
  warnIfUnnamed(request: IncomingMessage): void {
    if (this.warned || !this.isBehindUnnamed(request)) return;
    this.warned = true;
    this.log.warn(
      `Ignoring forwarded headers from ${request.socket.remoteAddress}; if that is your proxy, name it in --trust-proxy.`,
    );
  }

  /** Whether the request seems to have come through a proxy that isn't named, so that its caller's address is unknown. */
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
