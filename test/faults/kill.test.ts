import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MIGRATIONS, versionOf } from '../../src/store/migrate.js';
import { launch, reefbell } from '../support/command.js';
import { databaseFor } from '../support/postgres.js';
import { recount, storeAt } from '../support/recount.js';
import { report, sensorToken } from '../support/reports.js';
import { names, tempDir, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';

const KILLS = Number(process.env.REEFBELL_KILLS ?? 10);
const patient = { timeout: 30_000 * KILLS };
const moments = (share, longest) =>
  fc.sample(fc.noBias(fc.nat(longest)), { seed: 8, numRuns: Math.ceil(KILLS * share) });

async function kill(running, delay) {
  await sleep(delay);
  running.child.kill('SIGKILL');
  await running.exit;
}

test('killed during intake, it loses and doubles nothing that it acknowledged', patient, async () => {
  const cli = reefbell();
  const token = await sensorToken(cli);
  const store = await storeAt(cli.data);
  // A batch with no answer is sent again, as a sensor would.
  let acknowledged = 0;
  const send = (url) => report(url, token, names(20, `b${acknowledged}-`), { blocks: [{ domain: 'b0-0.bad.test' }] });

  for (const delay of moments(0.4, 400)) {
    const server = await cli.serve();
    const killing = kill(server, delay);
    while ((await send(server.url).catch(() => undefined))?.status === 200) acknowledged++;
    await killing;
    expect([acknowledged, acknowledged + 1]).toContain((await recount(store)).length / 20);
  }
  await send((await cli.serve()).url);
  const active = await recount(store);
  expect([active.length / 20, active[0].blockedBy]).toEqual([acknowledged + 1, acknowledged + 1]);
});

test('a killed import leaves a whole store, and running it again finishes the job', patient, async () => {
  const cli = reefbell();
  await cli.json('migrate');
  const store = await storeAt(cli.data);
  const head = async () => (await store.query.selectFrom('state').select('head').executeTakeFirst()).head;
  for (const [round, delay] of moments(0.3, 150).entries()) {
    const args = ['import', tempFile(names(12_000, `r${round}-`).join('\n')), '--type', 'malware', '--source', 'list'];
    const before = await head();
    const running = cli.start(args);
    await eventually(head).toBeGreaterThan(before);
    await kill(running, delay);
    const done = (await recount(store)).length;
    expect(await cli.json(...args)).toMatchObject({ published: 12_000 - done, known: done });
    await cli.json('sources', 'remove', 'list');
  }
});

test('a killed migration has happened wholly or not at all', patient, async () => {
  const script = `
    import { MIGRATIONS, migrate } from './dist/store/migrate.js';
    import { openStore } from './dist/store/open.js';
    const store = await openStore(JSON.parse(process.argv[1]));
    const slow = () => 'alter table threats add column n bigint' + '; update threats set n = id'.repeat(40);
    console.log('starting');
    await migrate(store, { upgrade: true, now: Date.now(), migrations: [...MIGRATIONS, slow] });`;
  for (const [round, delay] of moments(0.3, 80).entries()) {
    const data = tempDir();
    const listed = round % 2 === 0 ? 1000 : 0;
    if (listed) await reefbell(data).json('import', tempFile(names(listed).join('\n')), '--type', 'malware');
    const running = launch(process.execPath, [
      '--input-type=module',
      '-e',
      script,
      JSON.stringify({ data, databaseUrl: databaseFor(data) }),
    ]);
    await once(running.child.stdout, 'data');
    await kill(running, listed ? delay : delay / 4);

    const store = await storeAt(data);
    const version = await store.write(versionOf);
    expect([listed ? MIGRATIONS.length : 0, MIGRATIONS.length + 1]).toContain(version);
    if (version === 0) await reefbell(data).json('migrate');
    const active = await recount(store);
    expect(active.filter(({ id, n }) => n === (version > MIGRATIONS.length ? id : undefined))).toHaveLength(listed);
  }
});
