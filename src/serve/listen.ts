import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { codeOf, Failure } from '../core/failure.js';
import { excerpt } from '../core/text.js';
import { SECOND } from '../core/time.js';

const LONGEST_GOODBYE: number = 3 * SECOND;

/** Starts listening, and returns the URL at which this machine can reach the service. */
export async function listen(server: Server, host: string, port: number): Promise<string> {
  try {
    await new Promise<void>((resolve, reject) =>
      server.once('error', reject).listen({ host, port, backlog: 4096 }, resolve),
    );
  } catch (error) {
    throw explain(error, excerpt(host), port);
  }
  const { address, port: chosen } = server.address() as AddressInfo;
  const local = { '0.0.0.0': '127.0.0.1', '::': '::1' }[address] ?? address;
  return `http://${local.includes(':') ? `[${local}]` : local}:${chosen}`;
}

function explain(error: unknown, host: string, port: number): unknown {
  switch (codeOf(error)) {
    case 'EADDRINUSE':
      return new Failure(
        `Port ${port} on ${host} is already in use; stop what uses it, or choose another with --port.`,
      );
    case 'EACCES':
      return new Failure(`This user may not listen on port ${port}; choose one above 1023 with --port.`);
    case 'EADDRNOTAVAIL':
    case 'EAFNOSUPPORT':
    case 'EINVAL':
    case 'ENOTFOUND':
    case 'EAI_AGAIN':
      return new Failure(`${host} is not an address of this machine; give --host 127.0.0.1, or 0.0.0.0 for all.`);
    default:
      return error;
  }
}

/** Stops accepting connections, and gives the responses in progress a short time to finish. */
export async function stopListening(server: Server): Promise<void> {
  const impatience = setTimeout(() => server.closeAllConnections(), LONGEST_GOODBYE);
  const idle = setInterval(() => server.closeIdleConnections(), 50);
  await new Promise((resolve) => server.close(resolve));
  clearTimeout(impatience);
  clearInterval(idle);
}
