import { type LookupAddress, lookup as systemLookup } from 'node:dns';
import type { LookupFunction } from 'node:net';
import { canonicalAddress, isPublicAddress } from '../core/address.js';
import { suffixOf } from '../core/domain.js';
import { Failure } from '../core/failure.js';

/**
 * One request in a chain of redirects. The operator's URL may be on the LAN, but a public host may not redirect to it.
 */
export class Hop {
  /**
   * Guessed from the host name, and corrected once the name is resolved. Through a proxy, only the guess is available.
   */
  isPublic: boolean;

  constructor(
    readonly url: URL,
    private readonly mustBePublic: boolean,
    private readonly resolve: LookupFunction = systemLookup as LookupFunction,
  ) {
    if (!/^https?:$/.test(url.protocol))
      throw new Failure('The feed redirects to an address that is not http or https.');
    const host = url.hostname.replace(/^\[|\]$|\.$/g, '');
    const address = canonicalAddress(host);
    this.isPublic = address ? isPublicAddress(address) : host.includes('.') && suffixOf(host) !== undefined;
    if (mustBePublic && !this.isPublic) throw this.refusal();
  }

  /** Checks the very addresses that the connection uses, so that DNS rebinding can't get around the check. */
  readonly lookup: LookupFunction = (host, options, done) =>
    this.resolve(host, options, (error, found: string | LookupAddress[], family) => {
      if (error) return done(error, found, family);
      const addresses = typeof found === 'string' ? [found] : found.map(({ address }) => address);
      const publicOnes = addresses.filter((address) => isPublicAddress(canonicalAddress(address) ?? '0.0.0.0'));
      this.isPublic = publicOnes.length > 0;
      done(this.mustBePublic && publicOnes.length < addresses.length ? this.refusal() : null, found, family);
    });

  next(location: string): Hop {
    const url = URL.parse(location, this.url.href);
    if (!url) throw new Failure('The feed redirects to an address that is not valid.');
    return new Hop(url, this.mustBePublic || this.isPublic, this.resolve);
  }

  private refusal(): Failure {
    return new Failure(
      `The feed is public but redirects to the private address ${this.url.host}, which is not followed.`,
    );
  }
}
