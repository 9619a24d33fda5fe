import { setTimeout as sleep } from 'node:timers/promises';
import { hasPythonPeers, PYTHON_REMEDY, python, startMedallion } from '../harness/python.js';
import { EXPORT_FORMATS } from '../src/core/sharing.js';
import { SECOND } from '../src/core/time.js';
import { newDirectory, peakMemory, run, seconds, stop } from './harness.js';
import { MILLION } from './names.js';
import { DATABASES, Reefbell, type Server, withThreats } from './reefbell.js';
import { against, figure, median, report, spread } from './report.js';
import { slowestDuring } from './slowest.js';

const COLLECTION = '/taxii2/root/collections/threats/';
/** In seconds. */
const PATIENCE = 30;
const FOLLOWED = 100_000;

function download({ url, key }: Server, path: string): Promise<number> {
  return seconds(() => run('curl', ['-sSf', '-o', '/dev/null', '-H', `Authorization: Bearer ${key}`, url + path]));
}

async function exportRates(server: Server): Promise<void> {
  const before = peakMemory(server.child);
  for (const format of EXPORT_FORMATS) {
    const rates: number[] = [];
    const slowest = await slowestDuring(server, async () => {
      while (rates.length < 3) rates.push(MILLION / (await download(server, `/v1/export?format=${format}`)));
    });
    if (format === 'jsonl') against('  Export as jsonl, records a second', median(rates), 'at least', 200_000);
    else report(`  Export as ${format}`, spread(rates, 'a second'));
    against('    the slowest other request', slowest, 'at most', 250, ' ms');
  }
  report('  Peak memory before them; after', `${figure(before)} MB; ${figure(peakMemory(server.child))} MB`);
}

async function pageCosts({ url, key }: Server): Promise<void> {
  const costs: number[] = [];
  for (let next: string | undefined = ''; next !== undefined; ) {
    const began = performance.now();
    const response: Response = await fetch(`${url}${COLLECTION}objects/?next=${next}`, {
      headers: { authorization: `Bearer ${key}` },
    });
    const text = await response.text();
    costs.push(performance.now() - began);
    next = JSON.parse(text).next;
  }
  const tenth = (at: number): number => median(costs.slice((at * costs.length) / 10, ((at + 1) * costs.length) / 10));
  report(
    '  A TAXII page of 1,000: first tenth; middle; last',
    [0, 5, 9].map((at) => `${figure(tenth(at))} ms`).join('; '),
  );
}

/** medallion's time grows with the square of the collection, so it is cut off, and the ratio is then a lower bound. */
async function besideMedallion(count: number): Promise<void> {
  type Read = { seconds: number; objects: object[] };
  const server = await (await withThreats('SQLite', count)).serve();
  const medallion = await startMedallion(newDirectory(), 1000);
  try {
    const ours: Read[] = [];
    while (ours.length < 3) ours.push(await python('read_taxii.py', `${server.url}/taxii2/`, server.key));
    const took = median(ours.map((read) => read.seconds));
    await medallion.add(ours[0]?.objects ?? []);
    const reading = python<Read>('read_taxii.py', medallion.discovery, medallion.password);
    const theirs = await Promise.race([reading, sleep(PATIENCE * SECOND, undefined, { ref: false })]);
    const shown = theirs ? `${figure(theirs.seconds)} s` : `not done in ${PATIENCE} s`;
    report(`taxii2-client pages through ${figure(count)}: ours; medallion`, `${figure(took)} s; ${shown}`);
    against('  times as fast, at the least', (theirs?.seconds ?? PATIENCE) / took, 'at least', 10);
  } finally {
    for (const { child } of [server, medallion]) await stop(child);
  }
}

async function following(): Promise<void> {
  const origin = await withThreats('SQLite', FOLLOWED);
  const server = await origin.serve();
  for (const [way, path] of Object.entries({ TAXII: COLLECTION, MISP: '/misp/manifest.json' })) {
    const follower = await Reefbell.empty();
    await follower.command(
      'feeds',
      'add',
      'peer',
      server.url + path,
      '--header',
      `Authorization: Bearer ${server.key}`,
    );
    const pull = async (): Promise<string> =>
      `${figure(await seconds(() => follower.command('feeds', 'pull', 'peer')))} s`;
    const [first, same] = [await pull(), await pull()];
    await origin.command('import', 'examples/threats.csv', '--source', way);
    report(`Follow 100,000 by ${way}: first; unchanged; six changes`, [first, same, await pull()].join('; '));
    await origin.command('sources', 'remove', way);
  }
  await stop(server.child);
}

export async function sharing(): Promise<void> {
  for (const database of DATABASES) {
    report(`A million threats in ${database}`, '');
    const server = await (await withThreats(database, MILLION)).serve();
    await exportRates(server);
    await pageCosts(server);
    await stop(server.child);
  }
  if (hasPythonPeers()) for (const count of [1000, 10_000]) await besideMedallion(count);
  else console.log(`  Skipping what needs medallion: ${PYTHON_REMEDY}`);
  await following();
}
