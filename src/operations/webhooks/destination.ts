// Checks where a customer's webhook may point. Only an operator's webhook may reach the server's private networks.
import { Resolver } from 'node:dns/promises';
import ipaddr from 'ipaddr.js';
import { canonicalAddress } from '../../core/address.js';
import { Failure } from '../../core/failure.js';
import { SECOND } from '../../core/time.js';

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/** Returns false for every special-purpose range, including the IPv6 ranges that embed an IPv4 address. */
export function isOnInternet(text: string): boolean {
  const canonical = canonicalAddress(text);
  if (!canonical) return false;
  const address = ipaddr.parse(canonical);
  return address.range() === 'unicast' && (address.kind() === 'ipv4' || address.match(GLOBAL_IPV6));
}

/** All the network settings are in this one object, so that tests can point them at loopback. */
export const network = {
  /**
   * The system's lookup has only a few threads, so one customer's silent name server would hold up everyone's webhooks.
   */
  newResolver: (): Resolver => new Resolver({ timeout: 2 * SECOND, tries: 2 }),
  isOnInternet,
  timeout: 15 * SECOND,
};

async function resolve(host: string, signal: AbortSignal): Promise<string[]> {
  const resolver = network.newResolver();
  signal.addEventListener('abort', () => resolver.cancel());
  const answers = await Promise.allSettled([resolver.resolve4(host), resolver.resolve6(host)]);
  return answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
}

/** Resolves the host of a customer's URL. The result may be empty. Fails if any of the addresses is not public. */
export async function publicAddressesOf(url: URL, signal: AbortSignal): Promise<string[]> {
  const host = url.hostname.replace(/^\[|\]$|\.$/g, '');
  const literal = canonicalAddress(host);
  if (literal || (host.includes('.') && !host.endsWith('.localhost'))) {
    const addresses = literal ? [literal] : await resolve(host, signal);
    if (addresses.every((address) => network.isOnInternet(address))) return addresses;
  }
  throw new Failure(
    `${url.hostname} is a private, loopback or reserved address, which only an operator's webhook may use; give a public one.`,
  );
}
