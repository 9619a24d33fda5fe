import type { IncomingMessage } from 'node:http';
import type { Logger } from 'pino';
import { AddressRanges, canonicalAddress } from '../core/address.js';

/** The proxies whose X-Forwarded-For counts. */
export class Proxies {
  private readonly trusted: AddressRanges;
  private warned: boolean = false;

  readonly any: boolean;

  constructor(
    ranges: readonly string[],
    private readonly log: Logger,
  ) {
    this.any = ranges.length > 0;
    this.trusted = new AddressRanges(ranges);
  }

  trusts(peer: string | undefined): boolean {
    const address = canonicalAddress(peer ?? '');
    return address !== undefined && this.trusted.has(address);
  }

  /** Behind a proxy that isn't named, all callers share one quota. The operator is told once. */
  warnIfUnnamed({ headers, socket }: IncomingMessage): void {
    if (this.warned || !(headers['x-forwarded-for'] || headers.forwarded || headers['x-real-ip'])) return;
    if (this.trusts(socket.remoteAddress)) return;
    this.warned = true;
    this.log.warn(
      `Ignoring forwarded headers from ${socket.remoteAddress}; if that is your proxy, name it in --trust-proxy.`,
    );
  }
}
