import { compare, each } from './compare.js';
import { seconds, stop } from './harness.js';
import { intakeRate, postReports } from './load.js';
import { fileOf, freshName, nameAt, namesFile } from './names.js';
import { CrowdSec, hasCrowdSec } from './peers/crowdsec.js';
import { perDatabase, Reefbell } from './reefbell.js';

const COUNT = 100_000;

/** The whole command, into an empty store. */
export async function imports(): Promise<void> {
  const [ours, theirs] = [namesFile(COUNT), fileOf('names.csv', COUNT, (index) => nameAt(index), 'value\n')];
  async function measure(): Promise<number> {
    const peer = await CrowdSec.start();
    return seconds(() => peer.import('domain', theirs)).finally(() => stop(peer.child));
  }
  await compare({
    title: 'Import 100,000 names',
    unit: 's',
    rounds: 5,
    ours: await perDatabase((database) => async () => {
      const store = await Reefbell.empty(database);
      return seconds(() => store.command('import', ours, '--type', 'malware'));
    }),
    peer: hasCrowdSec() ? { name: 'CrowdSec', measure } : undefined,
    target: ['at most', 1 / 5],
  });
}

/** Each store starts empty, and keeps what the rounds before have sent it. */
export async function intake(): Promise<void> {
  const servers = await perDatabase(async (database) => {
    const store = await Reefbell.empty(database);
    return { token: await store.sensor(), ...(await store.serve()) };
  });
  const peer = hasCrowdSec() ? await CrowdSec.start() : undefined;
  await compare({
    title: 'Sensor intake in batches of 100',
    unit: 'a second',
    rounds: 5,
    ours: each(servers, ({ url, token }) => intakeRate((domains) => postReports(url, token, domains), freshName)),
    peer: peer && { name: 'CrowdSec', measure: async () => intakeRate(await peer.watcher(), freshName) },
    target: ['at least', 15],
  });
  for (const { child } of [...Object.values(servers), ...(peer ? [peer] : [])]) await stop(child);
}
