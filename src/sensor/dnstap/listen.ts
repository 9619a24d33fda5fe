import { once } from 'node:events';
import { chmodSync, lstatSync, rmSync } from 'node:fs';
import { connect, isIPv4, type Server } from 'node:net';
import { dirname, resolve } from 'node:path';
import { causeOf, codeOf, Failure } from '../../core/failure.js';
import { excerpt } from '../../core/text.js';

/** Anyone who can write to the socket can forge lookups, so only the owner and the group may. */
const MODE = 0o660;
/** macOS's limit on a socket's path, a little under Linux's. A longer path would be silently truncated. */
const LONGEST_PATH = 103;
const HOST_AND_PORT = /^(?:\[([^\]]*)\]|([\w.-]*)):(\d+)$/;

/** Listens on a Unix socket, or on `ADDRESS:PORT` of loopback. */
export async function listen(server: Server, place: string): Promise<void> {
  const [, six, four, port] = HOST_AND_PORT.exec(place) ?? [];
  try {
    await (port ? listenOnPort(server, six ?? four ?? '', Number(port)) : listenOnPath(server, place));
  } catch (error) {
    server.close();
    const cause = codeOf(error) === 'EADDRINUSE' ? 'another program listens there' : causeOf(error);
    throw new Failure(`Can't listen for dnstap on ${excerpt(place, 300)}: ${cause}.`);
  }
}

async function listenOnPort(server: Server, host: string, port: number): Promise<void> {
  if (host !== '::1' && !(isIPv4(host) && host.startsWith('127.')))
    throw new Error('senders are not authenticated, so the address must be 127.0.0.1 or another of loopback');
  if (port < 1 || port > 65535) throw new Error('a port is a number from 1 to 65535');
  await once(server.listen(port, host), 'listening');
}

async function listenOnPath(server: Server, place: string): Promise<void> {
  // Node would take a relative path of digits for a port.
  const path = resolve(place);
  if (Buffer.byteLength(path) > LONGEST_PATH) throw new Error(`a socket's path has at most ${LONGEST_PATH} bytes`);
  if (!lstatSync(dirname(path), { throwIfNoEntry: false })) throw new Error('its directory does not exist');
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (found && !found.isSocket())
    throw new Error('it exists and is not a socket. Give a recording as a log, without --dnstap');
  if (found && (await isStale(path))) rmSync(path);
  await once(server.listen(path), 'listening');
  chmodSync(path, MODE);
}

async function isStale(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return false;
  } catch (error) {
    return codeOf(error) === 'ECONNREFUSED';
  } finally {
    socket.destroy();
  }
}
