import { createSocket } from 'node:dgram';
import { Resolver } from 'node:dns/promises';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import packet from 'dns-packet';
import { Webhook } from 'standardwebhooks';
import { onTestFinished, vi } from 'vitest';
import { isOnInternet, network } from '../../src/operations/webhooks/destination.js';

/** The one loopback address that `outsideWorld` passes off as public. */
export const OUTSIDE = '127.0.0.2';

/** A receiver. It keeps what it is sent, and answers with `status`, or through `answer` if that is set. */
export async function endpoint(host = '127.0.0.1') {
  const server = createServer(async (request, response) => {
    const { method, url: path, headers } = request;
    hook.got.push({ body: await text(request), method, path, headers, id: headers['webhook-id'] });
    if (hook.answer) hook.answer(response);
    else response.writeHead(hook.status, hook.headers).end();
  });
  server.on('connection', () => hook.connections++);
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  const hook = {
    port,
    url: `http://${host}:${port}/hook/s3cret?token=s3cret`,
    status: 204,
    headers: {},
    answer: undefined,
    connections: 0,
    got: [],
    bodies: () => hook.got.map(({ body }) => JSON.parse(body)),
    domains: () => hook.bodies().flatMap(({ data }) => data.threats?.map(({ domain }) => domain) ?? []),
    alerts: () => hook.bodies().flatMap(({ data }) => data.alert ?? []),
  };
  return hook;
}

/** By the library's own verifier, which reads the system's clock. */
export function verify(secret, { body, headers }, now = Date.now()) {
  const clock = vi.spyOn(Date, 'now').mockReturnValue(now);
  try {
    return new Webhook(secret).verify(body, headers);
  } finally {
    clock.mockRestore();
  }
}

/** Gives customers' webhooks a name server on loopback. It has the returned names, and is silent about all others. */
export async function outsideWorld() {
  const names = {};
  const socket = createSocket('udp4', (message, { port, address }) => {
    const { id, questions } = packet.decode(message);
    const [{ name, type }] = questions;
    const answers = names[name]
      ?.filter((data) => data.includes(':') === (type === 'AAAA'))
      .map((data) => ({ name, type, data }));
    if (answers) socket.send(packet.encode({ id, type: 'response', questions, answers }), port, address);
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  const before = { ...network };
  network.isOnInternet = (address) => address === OUTSIDE || isOnInternet(address);
  network.newResolver = () => {
    const resolver = new Resolver({ timeout: 600_000, tries: 100 });
    resolver.setServers([`127.0.0.1:${socket.address().port}`]);
    return resolver;
  };
  onTestFinished(() => {
    Object.assign(network, before);
    socket.close();
  });
  return names;
}
