import { compare, each } from './compare.js';
import { peakMemory, stop } from './harness.js';
import { bearer, hasWrk, warmed } from './load.js';
import { addressAt, fileOf, MILLION, nameAt, popularSites } from './names.js';
import { CrowdSec, hasCrowdSec } from './peers/crowdsec.js';
import { perDatabase, type Server, withThreats } from './reefbell.js';

const PATHS = 400_000;
const FILE_SIZE = 100_000;

async function crowdSecWith(scope: 'domain' | 'ip', valueAt: (index: number) => string): Promise<CrowdSec> {
  const peer = await CrowdSec.start();
  for (let first = 0; first < MILLION; first += FILE_SIZE) {
    await peer.import(
      scope,
      fileOf(`${scope}-${first}.csv`, FILE_SIZE, (index) => valueAt(first + index), 'value\n'),
    );
  }
  const found = await (
    await fetch(`${peer.url}/v1/decisions?scope=${scope}&value=${valueAt(7)}`, { headers: peer.bouncer })
  ).text();
  if (!found.includes(valueAt(7))) throw new Error(`CrowdSec doesn't find what it imported: ${found}`);
  return peer;
}

/** Half of what is asked for is listed. The memory is that of the same servers, after a million popular sites and their whole list too. */
export async function lookups(): Promise<void> {
  if (!hasWrk()) return;
  for (const [scope, valueAt] of [
    ['domain', (index: number) => nameAt(index)],
    ['ip', addressAt],
  ] as const) {
    const paths = (name: string, prefix: string): string =>
      fileOf(`${name}-${scope}.paths`, PATHS, (index) => prefix + valueAt(index * 5));
    const [ours, theirs] = [
      paths('ours', `/v1/threats/${scope}/`),
      paths('theirs', `/v1/decisions?scope=${scope}&value=`),
    ];
    const servers = await perDatabase(async (database) => {
      const store = await withThreats(database, MILLION, scope === 'ip');
      const server = await store.serve();
      if (scope === 'domain') await store.command('protect', popularSites());
      return server;
    });
    const peer = hasCrowdSec() ? await crowdSecWith(scope, valueAt) : undefined;
    for (const { client } of Object.values(servers)) await client.blocklist();
    const lookUp = (url: string, headers: Record<string, string>, file: string): Promise<() => Promise<number>> =>
      warmed(url, { connections: 16, headers, paths: file });
    await compare({
      title: `Look up random ${scope === 'ip' ? 'addresses' : 'domains'} among a million`,
      unit: 'a second',
      rounds: 7,
      ours: await perDatabase((database) => {
        const { url, key } = servers[database] as Server;
        return lookUp(url, bearer(key), ours);
      }),
      peer: peer && { name: 'CrowdSec', measure: await lookUp(peer.url, peer.bouncer, theirs) },
      target: ['at least', 6],
      onBoth: true,
    });

    if (scope === 'domain') {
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
    }
    for (const { child } of [...Object.values(servers), ...(peer ? [peer] : [])]) await stop(child);
  }
}
