import { createSocket } from 'node:dgram';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { canonicalAddress, isLoopback, isWildcard } from '../../core/address.js';
import { endpoint, hostAndPort } from '../../core/endpoint.js';

/** This machine's addresses, less the link-local ones of IPv6. */
export function machineAddresses(): string[] {
  return Object.values(networkInterfaces()).flatMap((faces = []) =>
    faces.flatMap(({ address, scopeid }) => (scopeid ? [] : (canonicalAddress(address) ?? []))),
  );
}

/** Connecting a UDP socket sends nothing, but has the system choose the address of its default route. */
async function outwardAddress(): Promise<string[]> {
  const socket = createSocket('udp4');
  try {
    const connected = once(socket, 'connect');
    socket.connect(53, '192.0.2.1');
    await connected;
    return [socket.address().address];
  } catch {
    return [];
  } finally {
    socket.close();
  }
}

/**
 * The address at which other machines most likely reach a server that listens on all addresses. Resolvers' settings
 * take no host name, so the name in the service's URL is looked up.
 */
export async function reachableAddress(url: string, hasIpv6: boolean): Promise<string> {
  const host = new URL(url).hostname.replace(/^\[|\]$/g, '');
  const named = (await lookup(host, { all: true }).catch(() => [])).map(({ address }) => address);
  const candidates = [...named, ...(await outwardAddress()), ...machineAddresses()];
  const isUsable = (address: string): boolean =>
    !isLoopback(address) && !isWildcard(address) && (hasIpv6 || !isIPv6(address));
  return candidates.find(isUsable) ?? '127.0.0.1';
}

/** Like `reachableAddress`, for a listening address that is given as HOST:PORT. */
export async function reachableEndpoint(place: string, url: string): Promise<string> {
  const [host, port] = hostAndPort(place);
  return isWildcard(host) ? endpoint(await reachableAddress(url, host === '::'), port) : place;
}
