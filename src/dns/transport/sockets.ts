import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { canonicalAddress } from '../../core/address.js';
import { endpoint } from '../../core/endpoint.js';
import { causeOf, codeOf, Failure } from '../../core/failure.js';
import { excerpt } from '../../core/text.js';
import { UdpListener } from './udp-listener.js';

export interface Sockets {
  tcp: Server;
  udp: UdpListener;
  address: string;
}

/** Port 0 picks one that is free for TCP, which UDP may not have. */
const TRIES_FOR_ANY_PORT = 10;

/** Canonical, and without a link-local address's interface. */
export function peerAddress(given: string | undefined): string | undefined {
  return canonicalAddress(given?.split('%')[0] ?? '');
}

async function bind(host: string, port: number): Promise<Sockets> {
  const tcp = createServer({ allowHalfOpen: true, noDelay: true });
  await once(tcp.listen({ host, port, backlog: 4096 }), 'listening');
  const bound = tcp.address() as AddressInfo;
  try {
    return {
      tcp,
      udp: await UdpListener.open(bound.address, bound.port),
      address: endpoint(bound.address, bound.port),
    };
  } catch (error) {
    tcp.close();
    throw error;
  }
}

function explain(error: unknown, host: string, port: number): Failure {
  switch (codeOf(error)) {
    case 'EADDRINUSE':
      return new Failure(`Port ${port} on ${host} is already in use; stop what uses it, or choose another with --dns.`);
    case 'EACCES':
      return new Failure(`This user may not listen on port ${port}; choose one above 1023 with --dns.`);
    case 'EADDRNOTAVAIL':
    case 'EAFNOSUPPORT':
    case 'ENOTFOUND':
      return new Failure(`${host} is not an address of this machine; choose another with --dns.`);
    default:
      return new Failure(`Can't serve zones on port ${port} of ${host}: ${causeOf(error)}. Check --dns.`);
  }
}

/** Listens on one port for both TCP and UDP. */
export async function openSockets(address: string): Promise<Sockets> {
  const [, bracketed, plain, digits] = /^(?:\[([^\]]+)\]|([^\s:[\]]+)):(\d{1,5})$/.exec(address) ?? [];
  const [host, port] = [bracketed ?? plain, Number(digits)];
  if (!host || port > 65_535) {
    throw new Failure(`--dns takes HOST:PORT, such as 127.0.0.1:5300 or [::1]:5300, not "${excerpt(address)}".`);
  }
  for (let tries = 1; ; tries++) {
    try {
      return await bind(host, port);
    } catch (error) {
      const mayRetry = port === 0 && codeOf(error) === 'EADDRINUSE' && tries < TRIES_FOR_ANY_PORT;
      if (!mayRetry) throw explain(error, excerpt(host), port);
    }
  }
}
