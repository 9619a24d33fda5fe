import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { canonicalAddress } from '../../core/address.js';
import { endpoint } from '../../core/endpoint.js';
import { codeOf, Failure } from '../../core/failure.js';
import { excerpt } from '../../core/text.js';
import { explainPortFault } from './port-faults.js';
import { UdpListener } from './udp-listener.js';

export interface Sockets {
  tcp: Server;
  udp: UdpListener;
  address: string;
}

/** Port 0 picks a port that is free for TCP. It may be taken for UDP, and then another is tried. */
const TRIES_FOR_ANY_PORT = 10;

/** Returns a peer's address in canonical form, without the interface that follows a link-local address. */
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

/** Listens on one port for both TCP and UDP. */
export async function openSockets(address: string, flag: string): Promise<Sockets> {
  const [, bracketed, plain, digits] = /^(?:\[([^\]]+)\]|([^\s:[\]]+)):(\d{1,5})$/.exec(address) ?? [];
  const [host, port] = [bracketed ?? plain, Number(digits)];
  if (!host || port > 65_535) {
    throw new Failure(`${flag} takes HOST:PORT, such as 127.0.0.1:5300 or [::1]:5300, not "${excerpt(address)}".`);
  }
  for (let tries = 1; ; tries++) {
    try {
      return await bind(host, port);
    } catch (error) {
      const mayRetry = port === 0 && codeOf(error) === 'EADDRINUSE' && tries < TRIES_FOR_ANY_PORT;
      if (!mayRetry) throw explainPortFault(error, { host: excerpt(host), port, flag });
    }
  }
}
