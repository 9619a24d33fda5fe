import { compare, each } from './compare.js';
import { peakMemory, seconds, stop } from './harness.js';
import { bearer, hasWrk, warmed } from './load.js';
import { addressAt, fileOf, MILLION, nameAt, popularSites, urlAt } from './names.js';
import { CrowdSec, hasCrowdSec } from './peers/crowdsec.js';
import { type Database, perDatabase, Reefbell, type Server, withThreats } from './reefbell.js';
import { against, report } from './report.js';

type Scope = 'domain' | 'ip' | 'url';

const PATHS = 400_000;
const FILE_SIZE = 100_000;

async function crowdSecWith(scope: Scope, valueAt: (index: number) => string): Promise<CrowdSec> {
  const peer = await CrowdSec.start();
  for (let first = 0; first < MILLION; first += FILE_SIZE) {
    await peer.import(
      scope,
      fileOf(`${scope}-${first}.csv`, FILE_SIZE, (index) => valueAt(first + index), 'value\n'),
    );
  }
  const found = await (
    await fetch(`${peer.url}/v1/decisions?scope=${scope}&value=${encodeURIComponent(valueAt(7))}`, {
      headers: peer.bouncer,
    })
  ).text();
  if (!found.includes(valueAt(7))) throw new Error(`CrowdSec doesn't find what it imported: ${found}`);
  return peer;
}

/** Half of what is asked for is listed. */
async function compareLookups(
  scope: Scope,
  valueAt: (index: number) => string,
  servers: Record<string, Server>,
  peer: CrowdSec | undefined,
): Promise<void> {
  const paths = (name: string, prefix: string): string =>
    fileOf(`${name}-${scope}.paths`, PATHS, (index) => prefix + encodeURIComponent(valueAt(index * 5)));
  const ours = paths('ours', scope === 'url' ? '/v1/threats/url?url=' : `/v1/threats/${scope}/`);
  const theirs = paths('theirs', `/v1/decisions?scope=${scope}&value=`);
  const lookUp = (url: string, headers: Record<string, string>, file: string): Promise<() => Promise<number>> =>
    warmed(url, { connections: 16, headers, paths: file });
  await compare({
    title: `Look up a random ${scope} among a million`,
    unit: 'a second',
    rounds: 7,
    ours: await perDatabase((database) => {
      const { url, key } = servers[database] as Server;
      return lookUp(url, bearer(key), ours);
    }),
    peer: peer && { name: 'CrowdSec', measure: await lookUp(peer.url, peer.bouncer, theirs) },
    target: ['at least', 7],
  });
}

/** The memory is that of the same servers, after a million popular sites and their whole list too. */
export async function lookups(): Promise<void> {
  if (!hasWrk()) return;
  const servers = await perDatabase(async (database) => {
    const store = await withThreats(database, MILLION);
    const server = await store.serve();
    await store.command('protect', popularSites());
    return server;
  });
  const peer = hasCrowdSec() ? await crowdSecWith('domain', (index) => nameAt(index)) : undefined;
  for (const { client } of Object.values(servers)) await client.blocklist();
  await compareLookups('domain', (index) => nameAt(index), servers, peer);
  if (peer)
    await (
      await fetch(`${peer.url}/v1/decisions/stream?startup=true&scopes=domain`, { headers: peer.bouncer })
    ).arrayBuffer();
  await compare({
    title: "The server's peak memory",
    unit: 'MB',
    rounds: 1,
    ours: each(servers, async ({ child }) => peakMemory(child)),
    peer: peer && { name: 'CrowdSec', measure: async () => peakMemory(peer.child) },
    target: ['at most', 1 / 5],
  });
  for (const { child } of [...Object.values(servers), ...(peer ? [peer] : [])]) await stop(child);
}

/** A server on a million names, a million URLs and a million addresses. Each million's cost is that of a fresh start. */
async function serverWithEveryKind(database: Database): Promise<Server> {
  const store = await Reefbell.empty(database);
  let server: Server | undefined;
  for (const [nouns, valueAt] of Object.entries({
    names: (index: number) => nameAt(index),
    URLs: urlAt,
    addresses: addressAt,
  })) {
    const before = server && peakMemory(server.child);
    if (server) await stop(server.child);
    const file = fileOf(`every-${nouns}.txt`, MILLION, valueAt);
    const took = await seconds(() => store.command('import', file, '--type', 'malware'));
    report(`Import a million ${nouns}, ${database}`, `${took.toFixed(0)} s`);
    await store.settle();
    server = await store.serve();
    if (before) against('  MB more for the server', peakMemory(server.child) - before, 'at most', 150);
  }
  return server as Server;
}

export async function kinds(): Promise<void> {
  if (!hasWrk()) return;
  const servers = await perDatabase(serverWithEveryKind);
  for (const [scope, valueAt] of [
    ['url', urlAt],
    ['ip', addressAt],
  ] as const) {
    const peer = hasCrowdSec() ? await crowdSecWith(scope, valueAt) : undefined;
    await compareLookups(scope, valueAt, servers, peer);
    if (peer) await stop(peer.child);
  }
  for (const { child } of Object.values(servers)) await stop(child);
}
