import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../src/client/index.js';
import { newDirectory, peakMemory, seconds, stop, until } from './harness.js';
import { intakeRate, postReports } from './load.js';
import { freshName, MILLION, namesFile } from './names.js';
import { DATABASES, type Database, measure, Reefbell, type Server, withThreats } from './reefbell.js';
import { against, figure, report, spread } from './report.js';

const ROUNDS = 5;

async function rounds(work: () => Promise<number>): Promise<number[]> {
  const values: number[] = [];
  while (values.length < ROUNDS) values.push(await work());
  return values;
}

/** After a pause that outlasts any kept answer. */
async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  await sleep(1100);
  return 1000 * (await seconds(work));
}

/** What might grow faster than its job, from 100,000 threats to a million. */
export async function growth(): Promise<void> {
  for (const database of DATABASES) {
    for (const count of [MILLION / 10, MILLION]) {
      report(`${database}, ${figure(count)} threats`, '');
      await whileImporting(database, count);
      await whileServing(await withThreats(database, count, true), count);
    }
  }
}

async function whileImporting(database: Database, count: number): Promise<void> {
  const store = await Reefbell.empty(database);
  const { client, child } = await store.serve();
  let isBusy = true;
  const importing = measure(['import', namesFile(count), '--type', 'malware', ...store.flags]).finally(() => {
    isBusy = false;
  });
  let slowest = 0;
  for (; isBusy; await sleep(20)) slowest = Math.max(slowest, await seconds(() => client.recent()));
  await stop(child);
  report('  import, beside a server', `${figure((await importing).seconds)} s, ${figure((await importing).memory)} MB`);
  against('  the slowest request meanwhile', slowest * 1000, 'at most', 250, ' ms');
  const megabytes = await store.megabytes();
  if (database === 'SQLite' && count === MILLION) against('  size on disk', megabytes, 'at most', 250, ' MB');
  else report('  size on disk', `${figure(megabytes)} MB`);

  const file = join(newDirectory(), 'backup');
  report('  backup', `${figure(await seconds(() => store.command('backup', file)))} s`);
  const empty = await Reefbell.empty(database);
  report('  restore', `${figure(await seconds(() => empty.command('restore', file)))} s`);
}

async function whileServing(store: Reefbell, count: number): Promise<void> {
  report('  size on disk, with an address for each', `${figure(await store.megabytes())} MB`);
  const token = await store.sensor();
  let server: Server = await store.serve();
  const head = async (): Promise<string | null> =>
    (
      await fetch(`${server.url}/blocklist.txt`, { method: 'HEAD', headers: { 'accept-encoding': 'gzip' } })
    ).headers.get('etag');
  const lists: number[] = [];
  const starts = await rounds(async () => {
    await stop(server.child);
    server = await store.serve();
    lists.push(server.readyIn + (await seconds(head)));
    return server.readyIn;
  });
  report('  from the start to ready', spread(starts, 's'));
  report('  from the start to the first gzipped list', spread(lists, 's'));

  const { url, client } = server;
  const reader = new Client({ server: server.otherUrl, key: server.key });
  await reader.list('domains');
  report('  30-day statistics', spread(await rounds(() => milliseconds(() => client.stats('30d'))), 'ms'));
  report(
    '  the deepest offset',
    spread(await rounds(() => milliseconds(() => client.recent({ offset: count - 100 }))), 'ms'),
  );
  for (const [what, query] of Object.entries({
    'part of a name': { q: 'no-such-name' },
    'a family': { family: 'none' },
  }))
    report(
      `  a search for ${what} that finds nothing`,
      spread(await rounds(() => milliseconds(() => client.search(query))), 'ms'),
    );
  // The second change of a second is the slow case, since it waits for the next edition.
  const changes = await rounds(async () => {
    await postReports(url, token, [freshName()]);
    const name = freshName();
    return seconds(() =>
      postReports(url, token, [name]).then(() =>
        until(async () => (await reader.list('domains')).text.endsWith(`${name}\n`), 100),
      ),
    );
  });
  against('  a change to the gzipped list, downloaded; the worst', Math.max(...changes), 'at most', 2, ' s');
  report(
    '  sensor intake',
    `${figure(await intakeRate((domains) => postReports(url, token, domains), freshName))} a second`,
  );
  report("  the server's peak memory", `${figure(peakMemory(server.child))} MB`);
  await stop(server.child);
}
