import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DAY, SECOND } from '../src/core/time.js';
import { History } from '../src/sensor/history/history.js';
import { newDirectory, peakMemory, seconds, start, stop, until } from './harness.js';
import { fileOf, MILLION, nameAt } from './names.js';
import { REEFBELL, Reefbell } from './reefbell.js';
import { against, figure, median, report } from './report.js';

const [NAMES, CLIENTS_OF_A_NAME] = [2 * MILLION, 5];
/** Of the new feed's names, so many were asked for. */
const FOUND = 1000;

/** Ten million distinct pairs, from 1,000 clients, over 13 days, written as a sensor writes them. */
function fillHistory(state: string): void {
  const history = new History(state, { age: 14 * DAY, size: 500 * 2 ** 20 }, Date.now);
  const names = Array.from({ length: NAMES }, (_, index) => nameAt(index, 'ordinary'));
  const [began, pairs] = [Date.now() - 13 * DAY, NAMES * CLIENTS_OF_A_NAME];
  for (let pair = 0; pair < pairs; pair++) {
    const host = (pair + 7 * Math.floor(pair / NAMES)) % 1000;
    const client = history.clients.note(`10.0.${host >> 8}.${host & 255}`);
    history.lookups.add(names[pair % NAMES] as string, client, began + (13 * DAY * pair) / pairs, 'asked');
    if (pair % 20_000 === 19_999) history.commit(() => undefined);
  }
  history.close();
}

export async function alerts(): Promise<void> {
  const store = await Reefbell.empty();
  const server = await store.serve();
  const { token } = await store.command<{ token: string }>('sensors', 'add', 'site', '--email', 'bench@example.org');
  const state = newDirectory();
  fillHistory(state);
  report('ten million pairs on disk', `${figure(statSync(join(state, 'history.db')).size / 2 ** 20)} MB`);

  const log = fileOf('followed.log', 0, () => '');
  // By default a sensor names only 10 domains a day from its history, and this benchmark waits for a thousand.
  const command = ['sensor', '--server', server.url, '--token', token, '--state', state, '--share-history', log];
  const list = (file: string): Promise<unknown> => store.command('import', file, '--type', 'botnet');
  const lookups = async (outcome: string): Promise<number> => {
    let count = 0;
    for (let page = { next: 'a0', more: true }; page.more; ) {
      const { data, ...rest } = await server.client.alerts({ after: page.next, limit: 1000 });
      for (const alert of data) if (alert.outcome === outcome) count += alert.count;
      page = rest;
    }
    return count;
  };
  await list(fileOf('blocked.txt', 1, () => 'blocked.test'));
  await store.command(...command, '--once');
  const sensor = start(process.execPath, [REEFBELL, ...command], 'ignore');

  const delays: number[] = [];
  for (let round = 1; round <= 5; round++) {
    await sleep(SECOND + 430 * round);
    await list(fileOf(`one-${round}.txt`, 1, () => nameAt(NAMES - round, 'ordinary')));
    delays.push(await seconds(() => until(async () => (await lookups('earlier')) === round * CLIENTS_OF_A_NAME, 50)));
  }
  against('from a listing to its alert, worst of 5', Math.max(...delays), 'at most', 5, ' s');

  const wanted = (await lookups('earlier')) + FOUND * CLIENTS_OF_A_NAME;
  const step = MILLION / FOUND;
  const feed = fileOf('new-feed.txt', MILLION, (index) => nameAt(index, index % step === 0 ? 'ordinary' : ''));
  report('importing a feed of a million names', `${figure(await seconds(() => list(feed)))} s`);
  const lags: number[] = [];
  async function isFollowedAndDone(): Promise<boolean> {
    appendFileSync(log, `${new Date().toISOString()} host dnsmasq[1]: config blocked.test is NXDOMAIN\n`);
    lags.push(await seconds(() => until(async () => (await lookups('blocked')) > lags.length, 100)));
    return (await lookups('earlier')) === wanted;
  }
  against('  then looking back for them', await seconds(() => until(isFollowedAndDone, 200)), 'at most', 60, ' s');
  report(
    "  meanwhile, from a block's line to its alert",
    `${figure(median(lags))} s, at worst ${figure(Math.max(...lags))} s`,
  );
  report("  the sensor's peak memory", `${figure(peakMemory(sensor))} MB`);
  await stop(sensor);
  await stop(server.child);
}
