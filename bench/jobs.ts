import { once } from 'node:events';
import { statSync } from 'node:fs';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { peakMemory, seconds, stop, until } from './harness.js';
import { bearer, post, postReports } from './load.js';
import { addressAt, fileOf, freshName, MILLION, nameAt, popularSites, urlAt } from './names.js';
import { DATABASES, type Database, measure, Reefbell, type Server } from './reefbell.js';
import { against, figure, report } from './report.js';

const BUSY_ADDRESS = '203.0.113.7';
const VALUE_FORMATS = ['urls', 'addresses'];
const FORMATS = ['rpz', 'unbound', 'hosts', 'adblock', 'dnsmasq'];

/** Reads a response to its end, and keeps none of it. */
function download(url: string, headers: Record<string, string>, body?: unknown): Promise<void> {
  return new Promise((resolve, reject) => {
    request(url, { method: body ? 'POST' : 'GET', headers, agent: false }, (response) =>
      response
        .resume()
        .on('end', () =>
          response.statusCode === 200 ? resolve() : reject(new Error(`${url}: ${response.statusCode}`)),
        ),
    )
      .on('error', reject)
      .end(body ? JSON.stringify(body) : undefined);
  });
}

/** Seven million names, of which half a million have evidence for both audiences, and 1.5 million each of the other kinds. */
async function withTenMillion(database: Database): Promise<Reefbell> {
  const store = await Reefbell.empty(database);
  for (const [what, audience, count, valueAt] of [
    ['names', 'public', 5 * MILLION, (index: number) => nameAt(index)],
    ['names', 'internal', 2.5 * MILLION, (index: number) => nameAt(4.5 * MILLION + index)],
    ['URLs', 'public', 1.5 * MILLION, urlAt],
    ['addresses', 'internal', 1.5 * MILLION, addressAt],
  ] as const) {
    const file = fileOf(`${audience}-${what}.txt`, count, valueAt);
    const took = await measure(['import', file, '--type', 'malware', '--audience', audience, ...store.flags]);
    report(`  import ${figure(count)} ${audience} ${what}`, `${figure(took.seconds)} s, ${figure(took.memory)} MB`);
  }
  await store.settle();
  report('  size on disk', `${figure(await store.megabytes())} MB`);
  return store;
}

/** Ordinary jobs of the largest size, beside a server with ten million threats, and how long other requests wait meanwhile. */
export async function jobs(): Promise<void> {
  for (const database of DATABASES) {
    report(`${database}, ten million threats`, '');
    const store = await withTenMillion(database);
    const first = await store.serve();
    against('  the first start, from the store', first.readyIn, 'at most', 15, ' s');
    against('  its peak memory', peakMemory(first.child), 'at most', 1200, ' MB');
    report('  a stop', `${figure(await seconds(() => stop(first.child)))} s`);
    report('  the saved index', `${figure(statSync(join(store.location.data, 'index')).size / 2 ** 20)} MB`);
    await store.command('accounts', 'set', 'bench@example.org', '--audience', 'internal');
    const token = await store.sensor();
    const server = await store.serve();
    against('  a later start, from the saved index', server.readyIn, 'at most', 15, ' s');
    for (const [name, job] of Object.entries(jobsFor(store, server))) await beside(server, token, name, job);
    against("  the server's peak memory", peakMemory(server.child), 'at most', 1200, ' MB');
    await stop(server.child);
  }
}

function jobsFor(store: Reefbell, { url, key, client }: Server): Record<string, () => Promise<unknown>> {
  const gzip = { 'accept-encoding': 'gzip' };
  const hosts = fileOf(
    'hosts.csv',
    200_000,
    (index) => `h${index}.${index % 2 ? 'odd' : 'even'}.test,${BUSY_ADDRESS}`,
    'domain,ip\n',
  );
  const sites = popularSites();
  const feedText = Array.from({ length: 100_000 }, (_, at) => `${nameAt(at, at % 2 ? 'feed' : '')}\n`).join('');
  async function downloadAll(): Promise<void> {
    for (const headers of [{}, bearer(key)]) await download(`${url}/blocklist.txt`, headers);
    for (const format of FORMATS)
      await download(`${url}/v1/lists/${format}`, { ...bearer(key), ...(format !== 'rpz' && gzip) });
  }
  return {
    'download seven lists for the first time': downloadAll,
    'download them again': downloadAll,
    async 'download the lists of URLs and addresses'() {
      for (const format of VALUE_FORMATS) await download(`${url}/v1/lists/${format}`, { ...bearer(key), ...gzip });
    },
    'search for a text that nothing has': () =>
      download(`${url}/v1/threats/search?q=no-such-name&kind=domain,url,address`, bearer(key)),
    async '60 gzip HEADs that hang up, then a download'() {
      const signal = AbortSignal.timeout(500);
      const heads = Array.from({ length: 60 }, (_, at) =>
        fetch(`${url}/v1/lists/rpz?min_confidence=${(at + 30) / 100}`, { method: 'HEAD', headers: gzip, signal }),
      );
      await Promise.allSettled(heads);
      await download(`${url}/blocklist.txt`, {});
    },
    'import 200,000 names on one address': () => store.command('import', hosts, '--type', 'botnet'),
    'look that address up': () => client.ip(BUSY_ADDRESS),
    'look it up 1,000 times in bulk': () =>
      download(`${url}/v1/threats/lookup`, bearer(key), { items: Array(1000).fill(BUSY_ADDRESS) }),
    'protect a million sites': () => store.command('protect', sites),
    'allow one name': () => store.command('allow', nameAt(7)),
    'allow a parent of 100,000 hosts': () => store.command('allow', 'odd.test'),
    'withdraw the 200,000': () => store.command('sources', 'remove', 'hosts.csv'),
    async 'pull a feed of 100,000 names, half of them listed already'() {
      // A pull stores its names in alphabetical order.
      const last = 'zzzzzzzzzzzzzz.test';
      const feed = createServer((_, response) => response.end(`${feedText}${last}\n`));
      await once(feed.listen(0, '127.0.0.1'), 'listening');
      const { port } = feed.address() as AddressInfo;
      await store.command('feeds', 'add', 'f', `http://127.0.0.1:${port}`, '--type', 'phishing');
      await until(async () => (await client.domain(last)).listed, 200);
      feed.close();
    },
  };
}

async function beside({ url, key }: Server, token: string, name: string, job: () => Promise<unknown>): Promise<void> {
  let isBusy = true;
  async function slowest(ask: () => Promise<unknown>): Promise<number> {
    let most = 0;
    for (; isBusy; await sleep(20)) most = Math.max(most, await seconds(ask));
    return 1000 * most;
  }
  const [time, reads, writes] = await Promise.all([
    seconds(job).finally(() => {
      isBusy = false;
    }),
    slowest(() => post(`${url}/v1/threats/lookup`, bearer(key), { items: [nameAt(1), '203.0.113.1'] })),
    slowest(() => postReports(url, token, [freshName()])),
  ]);
  report(`  ${name}`, `${figure(time)} s`);
  against('    the slowest lookup meanwhile', reads, 'at most', 250, ' ms');
  against("    the slowest sensor's report", writes, 'at most', 250, ' ms');
}
