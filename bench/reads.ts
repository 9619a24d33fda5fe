import { compare, each } from './compare.js';
import { firstOutput, start, stop } from './harness.js';
import { bearer, hasWrk, postReports, requestRate } from './load.js';
import { freshName, MILLION } from './names.js';
import { perDatabase, withThreats } from './reefbell.js';

const BARE_SERVER = `
  const body = Buffer.alloc(Number(process.argv[1]), 'x');
  const server = require('node:http').createServer((_, response) => {
    response.writeHead(200, { 'Content-Type': 'application/json; charset=utf-8', 'Content-Length': body.length });
    response.end(body);
  });
  server.listen(0, '127.0.0.1', () => console.log(server.address().port));`;

/** Keyed, on a million threats, while a sensor sends ten batches of ten a second. Bare node:http sends as many bytes. */
export async function reads(): Promise<void> {
  if (!hasWrk()) return;
  const servers = await perDatabase(async (database) => {
    const store = await withThreats(database, MILLION);
    const server = { token: await store.sensor(), ...(await store.serve()) };
    await server.client.blocklist();
    return server;
  });
  for (const endpoint of ['recent', 'stats'] as const) {
    const [{ client, key } = {}] = Object.values(servers);
    const load = { connections: 64, headers: bearer(key ?? '') };
    const bare = start(process.execPath, ['-e', BARE_SERVER, `${JSON.stringify(await client?.[endpoint]()).length}`]);
    const theirs = `http://127.0.0.1:${(await firstOutput(bare)).trim()}/v1/threats/${endpoint}`;
    await compare({
      title: `${endpoint}, while 100 threats arrive each second`,
      unit: 'a second',
      rounds: 9,
      ours: each(servers, async (server) => {
        const sent: Promise<unknown>[] = [];
        const sensor = setInterval(
          () => sent.push(postReports(server.url, server.token, Array.from({ length: 10 }, freshName))),
          100,
        );
        const rate = await requestRate(`${server.url}/v1/threats/${endpoint}`, {
          ...load,
          headers: bearer(server.key),
        });
        clearInterval(sensor);
        await Promise.all(sent);
        return rate;
      }),
      peer: { name: 'bare node:http', measure: () => requestRate(theirs, load) },
      target: ['at least', endpoint === 'recent' ? 0.85 : 0.91],
    });
    await stop(bare);
  }
  for (const { child } of Object.values(servers)) await stop(child);
}
