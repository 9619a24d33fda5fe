import { setTimeout as sleep } from 'node:timers/promises';
import { seconds, stop, until } from './harness.js';
import { bearer } from './load.js';
import { nameAt } from './names.js';
import { DATABASES, type Reefbell, type Server, withThreats } from './reefbell.js';
import { against, report } from './report.js';

const ROUNDS = 5;

/** From the end of a command until a server that didn't run it shows the change, with 100,000 names listed. */
export async function withdrawals(): Promise<void> {
  for (const database of DATABASES) {
    report(database, '');
    const store = await withThreats(database, 100_000);
    const server = await store.serve();
    for (const [what, measure] of [
      ['a revoked key is refused, and its stream ends', revocation],
      ['an allowed name is off the list and the stream', allowing],
    ] as const) {
      let worst = 0;
      for (let round = 0; round < ROUNDS; round++) {
        await sleep(round * 237);
        worst = Math.max(worst, await measure(store, server, round));
      }
      against(`  ${what}; the worst`, worst, 'at most', 2, ' s');
    }
    await stop(server.child);
  }
}

async function revocation(store: Reefbell, { url }: Server): Promise<number> {
  const { id, key } = await store.command<{ id: string; key: string }>(
    'keys',
    'create',
    '--email',
    'bench@example.org',
  );
  const get = (path: string): Promise<Response> => fetch(`${url}/v1/threats/${path}`, { headers: bearer(key) });
  const stream = await get('feed');
  if (!stream.ok) throw new Error(await stream.text());
  const ended = stream.text().catch(() => '');
  await store.command('keys', 'revoke', id);
  return seconds(() => Promise.all([ended, until(async () => (await get('stats')).status === 401)]));
}

/** Approving an appeal allows its name in the same way. */
async function allowing(store: Reefbell, { client }: Server, round: number): Promise<number> {
  const domain = nameAt(round);
  const isListed = async (): Promise<boolean> => `\n${(await client.list('domains')).text}`.includes(`\n${domain}\n`);
  const { cursor } = await client.list('domains');
  if (!(await isListed())) throw new Error(`${domain} is not listed`);
  const removed = (async (): Promise<void> => {
    for await (const event of client.events({ after: cursor }))
      if (event.action === 'removed' && event.threat.domain === domain) return;
  })();
  await store.command('allow', domain);
  return seconds(() => Promise.all([removed, until(async () => !(await isListed()), 100)]));
}
