import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { compare, each } from './compare.js';
import { stop, until } from './harness.js';
import { post, postReports } from './load.js';
import { nchan } from './peers/nginx.js';
import { perDatabase, Reefbell } from './reefbell.js';
import { quantile } from './report.js';

const SECONDS = 6;
const EVENT = /"event-(\d+)\.test"/g;
let events = 0;

/** The 99th percentile, in milliseconds, from before a name is sent until a subscriber has read it. */
async function delay(
  url: URL,
  key: string,
  [subscribers, rate]: readonly [number, number],
  publish: (domain: string) => Promise<unknown>,
): Promise<number> {
  const sentAt = new Map<string, number>();
  const delays: number[] = [];
  const buffer = Buffer.alloc(2 ** 16);
  let opened = 0;
  async function subscribe(): Promise<Socket> {
    let isOpen = false;
    const callback = (size: number): boolean => {
      if (!isOpen) opened++;
      isOpen = true;
      for (const [, id = ''] of buffer.toString('latin1', 0, size).matchAll(EVENT))
        delays.push(performance.now() - (sentAt.get(id) ?? Number.NaN));
      return true;
    };
    const socket = connect({ host: url.hostname, port: Number(url.port), onread: { buffer, callback } });
    await once(socket, 'connect');
    socket.write(
      `GET ${url.pathname} HTTP/1.1\r\nHost: x\r\nAccept: text/event-stream\r\nAuthorization: Bearer ${key}\r\n\r\n`,
    );
    return socket;
  }
  const sockets: Socket[] = [];
  while (sockets.length < subscribers) sockets.push(...(await Promise.all(Array.from({ length: 250 }, subscribe))));
  await until(async () => opened === subscribers);
  await sleep(1000);

  const send = async (index: number): Promise<unknown> => {
    await sleep((index * 1000) / rate);
    sentAt.set(`${++events}`, performance.now());
    return publish(`event-${events}.test`);
  };
  await Promise.all(Array.from({ length: SECONDS * rate }, (_, index) => send(index)));
  await until(async () => delays.length === SECONDS * rate * subscribers);
  for (const socket of sockets) socket.resetAndDestroy();
  await sleep(1000);
  return quantile(delays, 0.99);
}

/**
 * Reefbell judges each report and commits it to disk before sending it on. nchan only passes on a message of the same
 * size. On PostgreSQL, one node takes the reports and the other has the subscribers.
 */
export async function stream(): Promise<void> {
  const servers = await perDatabase(async (database) => {
    const store = await Reefbell.empty(database);
    return { token: await store.sensor(), ...(await store.serve()) };
  });
  const peer = await nchan();
  for (const load of [
    [1000, 10],
    [10_000, 2],
  ] as const) {
    await compare({
      title: `Report to receipt, p99: ${load[0]} subscribers, ${load[1]} a second`,
      unit: 'ms',
      rounds: 5,
      ours: each(servers, ({ url, otherUrl, key, token }) =>
        delay(new URL('/v1/threats/feed', otherUrl), key, load, (domain) => postReports(url, token, [domain])),
      ),
      peer: peer && {
        name: 'nginx with nchan',
        measure: () =>
          delay(new URL('/sub', peer.url), 'none', load, (domain) =>
            post(`${peer.url}/pub`, {}, { domain, rest: 'x'.repeat(160) }),
          ),
      },
      target: ['at most', 1.1],
    });
  }
  for (const { child } of [...Object.values(servers), ...(peer ? [peer] : [])]) await stop(child);
}
