import { Client } from '../src/client/index.js';
import { seconds, stop } from './harness.js';
import { fileOf, MILLION, nameAt, namesFile } from './names.js';
import { DATABASES, type Database, measure, Reefbell } from './reefbell.js';
import { figure, report } from './report.js';
import { slowestDuring } from './slowest.js';

// How fast candidates are screened against 1,000 watches and the campaigns, and how long learning takes.

const WATCHES = 1000;
function brandAt(index: number): string {
  return nameAt(index, 'brand')
    .replace(/^.*\.(?=.*\.)|\d|\.\w+$/g, '')
    .padEnd(5, 'x');
}

async function measureOn(database: Database): Promise<void> {
  const store = await Reefbell.empty(database);
  const server = await store.serve();
  const { key } = await store.command<{ key: string }>('keys', 'create', '--email', 'operator@localhost', '--admin');
  const admin = new Client({ server: server.url, key });
  for (let index = 0; index < WATCHES; index++) await admin.admin('watch add', { domain: `${brandAt(index)}.example` });
  await store.command('import', namesFile(100_000), '--type', 'phishing');
  report(
    `Learning from 50,000 names, ${database}`,
    `${figure(await seconds(() => store.command('campaigns', 'learn')))} s`,
  );
  for (const count of [MILLION / 4, MILLION]) {
    const file = fileOf(`candidates-${count}.txt`, count, (index) =>
      index % 1000 ? nameAt(index, 'new') : `${brandAt(index / 1000)}-login${count}.test`,
    );
    let taken = { seconds: 0, memory: 0 };
    const slowest = await slowestDuring(server, async () => {
      taken = await measure(['import', file, '--candidates', ...store.flags]);
    });
    report(
      `Screening ${figure(count)} names, ${database}`,
      `${figure(count / taken.seconds)} a second, ${figure(taken.memory)} MB, slowest lookup ${figure(slowest)} ms`,
    );
  }
  await stop(server.child);
}

export async function warning(): Promise<void> {
  for (const database of DATABASES) await measureOn(database);
}
