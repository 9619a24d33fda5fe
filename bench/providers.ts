// How soon a change of a parent profile reaches a thousand customers.
import { setTimeout as sleep } from 'node:timers/promises';
import { encode } from 'dns-packet';
import { freePort } from '../harness/ports.js';
import { Client } from '../src/client/index.js';
import type { OperationOutput } from '../src/contract/admin/index.js';
import { seconds, stop, until } from './harness.js';
import { freshName, nameAt, namesFile } from './names.js';
import { upstream } from './peers/forwarders.js';
import { DATABASES, type Database, Reefbell } from './reefbell.js';
import { against, median, report, spread } from './report.js';
import { firstMessage } from './secondary.js';

const CHILDREN = 1000;
const PARENT_ENTRIES = 200;
const NAMES = 100_000;
const ROUNDS = 5;
const AT_ONCE = 20;
const NXDOMAIN = 3;

type Profile = OperationOutput<'profiles add'>;

async function forEach(children: readonly Profile[], work: (child: Profile) => Promise<unknown>): Promise<void> {
  const waiting = children.values();
  await Promise.all(
    Array.from({ length: AT_ONCE }, async () => {
      for (const child of waiting) await work(child);
    }),
  );
}

async function measure(database: Database, upstreamPort: number): Promise<void> {
  const store = await Reefbell.empty(database);
  await store.command('import', namesFile(NAMES), '--type', 'malware');
  const [zones, filter] = [await freePort(), await freePort()];
  const server = await store.serve(
    '--dns',
    `127.0.0.1:${zones}`,
    '--filter',
    `127.0.0.1:${filter}`,
    '--upstream',
    `127.0.0.1:${upstreamPort}`,
  );
  const { key } = await store.command<{ key: string }>('keys', 'create', '--email', 'bench@example.org', '--manage');
  const provider = new Client({ server: server.url, key });
  const { id } = await provider.account('profiles add', { name: 'parent' });
  for (let index = 0; index < PARENT_ENTRIES; index++)
    await provider.account(index % 2 ? 'profiles allow' : 'profiles block', {
      id,
      domain: nameAt(index, index % 2 ? '' : 'own'),
    });
  const children: Profile[] = [];
  for (let index = 0; index < CHILDREN; index++) {
    const { profile } = await provider.account('customers add', {
      customer: `c${index}@example.org`,
      name: `c${index}`,
      parent: id,
    });
    // One customer in five has an entry of its own, and so a list that no other customer shares.
    if (index % 5 === 0) await provider.account('profiles block', { id: profile.id, domain: `own-${index}.test` });
    children.push(profile);
  }
  await store.settle();

  const serials = new Map<string, number>();
  const shows: Record<string, (child: Profile, name: string) => Promise<boolean>> = {
    async resolver({ resolver_id }, name) {
      const query = encode({ id: 1, questions: [{ type: 'A', name }] }).toString('base64url');
      const reply = Buffer.from(
        await (await fetch(`${server.url}/dns-query/${resolver_id}?dns=${query}`)).arrayBuffer(),
      );
      return (reply.readUInt8(3) & 15) === NXDOMAIN;
    },
    zone: async (child, name) =>
      (await firstMessage(zones, child, serials.get(child.id))).some((record) => record.name.startsWith(name)),
    list: async ({ token }, name) =>
      (await new Client({ server: server.url, key: token }).list('domains', { type: 'botnet' })).text.includes(name),
  };
  const acknowledged: number[] = [];
  for (const [what, isShown] of Object.entries(shows)) {
    const times: number[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      await sleep(1500);
      for (const child of (await provider.account('profiles list', {})).data) serials.set(child.id, child.serial);
      const domain = freshName();
      times.push(
        await seconds(async () => {
          acknowledged.push(await seconds(() => provider.account('profiles block', { id, domain })));
          await forEach(children, (child) => until(() => isShown(child, domain)));
        }),
      );
    }
    against(`${database}: until every child's ${what} has answered with it`, median(times), 'at most', 2, ' s');
  }
  report(`${database}: until the change is acknowledged`, spread(acknowledged, 's'));
  report(
    `${database}: the page of all customers`,
    spread([await seconds(() => provider.account('customers list', {}))], 's'),
  );
  await stop(server.child);
}

export async function providers(): Promise<void> {
  const source = await upstream();
  for (const database of DATABASES) await measure(database, source.port);
  await stop(source.child);
}
