import { appendFileSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { backUp } from '../../src/store/backup/backup.js';
import { checkBackup, restore } from '../../src/store/backup/restore.js';
import { MIGRATIONS } from '../../src/store/migrate.js';
import { reefbell } from '../support/command.js';
import { member, PASSWORD, visitor } from '../support/dashboard.js';
import { ON_POSTGRES } from '../support/postgres.js';
import { recount, storeAt } from '../support/recount.js';
import { alertLine, report, sensorToken } from '../support/reports.js';
import { call } from '../support/service.js';
import { names, tempDir, tempFile } from '../support/temp.js';
import { eventually, world } from '../support/world.js';

const onSqlite = () => reefbell(tempDir(), { REEFBELL_DATABASE_URL: '' });

async function backedUp(cli, count = 3) {
  await cli.json('import', tempFile(names(count).join('\n')), '--type', 'malware');
  const file = join(tempDir(), 'backup');
  await cli.json('backup', file);
  return file;
}

test('a backup made while serving takes keys, accounts and sensors to this database and back to SQLite', async () => {
  const first = onSqlite();
  const { url, key } = await first.serve();
  const token = await sensorToken(first);
  await member({ url: () => url }, 'änn@example.org');
  await report(url, token, ['seen.test']);
  let file = await backedUp(first, 6000);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const recent = (await call(`${url}/v1/threats/recent?offset=5990`, key)).body;

  for (const next of [reefbell(), onSqlite()]) {
    expect((await next.run(['restore', file])).stdout).toMatch(/revoked .* work again/);
    const moved = await next.serve();
    expect((await call(`${moved.url}/v1/threats/recent?offset=5990`, key)).body).toEqual(recent);
    expect((await report(moved.url, token, ['seen.test'])).status).toBe(200);
    await visitor({ url: () => moved.url }).ok('POST /app/sign-in', { email: 'änn@example.org', password: PASSWORD });
    file = join(tempDir(), 'next');
    await next.json('backup', file);
  }
});

test('a damaged backup, or a running server, is refused before anything is touched', async () => {
  const cli = reefbell();
  const file = await backedUp(cli);
  await cli.json('import', tempFile('later.test'), '--type', 'malware');
  const good = readFileSync(file);
  const lines = gunzipSync(good).toString().split('\n');
  const flipped = good.map((byte, index) => (index === good.length >> 1 ? byte ^ 1 : byte));
  for (const bytes of [
    '',
    'a.test',
    good.subarray(0, -4),
    flipped,
    gzipSync(lines.slice(0, -2).join('\n')),
    gzipSync(lines.toSpliced(2, 1).join('\n')),
  ]) {
    expect(await cli.refusal(['restore', tempFile(bytes)])).toMatch(/damaged.*nothing was changed/);
  }
  expect(
    await cli.refusal(['restore', tempFile(gzipSync(lines.join('\n').replace(/"format":\d+/, '"format":999')))]),
  ).toMatch(/newer/);
  expect(await cli.refusal(['backup', tempFile('my notes')])).toMatch(/not a backup file/);
  await cli.serve();
  expect(await cli.refusal(['restore', file])).toMatch(/server is running/);
  expect(await recount(await storeAt(cli.data))).toHaveLength(4);
});

test('a backup from an older format is upgraded as it is restored', async () => {
  const backup = await checkBackup(await backedUp(reefbell()));
  const store = await storeAt(tempDir());
  await restore(store, backup, {
    clock: Date.now,
    migrations: [...MIGRATIONS, () => 'alter table threats add column n bigint; update threats set n = 7'],
  });
  expect((await recount(store)).map(({ n }) => n)).toEqual([7, 7, 7]);
});

if (!ON_POSTGRES) {
  test('restoring sets a damaged store aside', async () => {
    const cli = reefbell();
    const file = await backedUp(cli);
    writeFileSync(join(cli.data, 'reefbell.db'), 'not a database'.repeat(100));
    expect(existsSync((await cli.json('restore', file)).copy)).toBe(true);
    expect(await recount(await storeAt(cli.data))).toHaveLength(3);
  });
}

test('after an older backup is restored, cursors are stale, serials rise, and sync and sensors recover', async () => {
  const cli = reefbell();
  const port = ['--port', `${await freePort()}`];
  const server = await cli.serve(port);
  const { url, key } = server;
  const [token, log, zone] = [await sensorToken(cli), tempFile(''), tempFile('')];
  const file = await backedUp(cli);
  cli.start(['sync', '--server', url, '--key', key, '--format', 'rpz', '--output', zone]);
  cli.start(['sensor', '--server', url, '--token', token, '--state', tempDir(), log]);
  const synced = () => readFileSync(zone, 'utf8');
  const serial = () => Number(/ (\d{10}) /.exec(synced())[1]);
  appendFileSync(log, alertLine('lost.test'));
  await eventually(synced).toContain('lost.test');
  const [before, { headers }] = [serial(), await call(`${url}/blocklist.txt`)];

  server.child.kill('SIGTERM');
  await server.exit;
  await cli.json('restore', file);
  await cli.serve(port);
  expect((await call(`${url}/v1/changes?after=${headers['x-reefbell-cursor']}`, key)).status).toBe(410);
  expect(
    (await call(`${url}/blocklist.txt`, undefined, { headers: { 'if-modified-since': headers['last-modified'] } }))
      .status,
  ).toBe(200);
  await eventually(synced).not.toContain('lost.test');
  expect(serial()).toBeGreaterThan(before);
  appendFileSync(log, alertLine('found.test'));
  await eventually(synced).toContain('found.test');
});

test('a backup of rows with long texts can be restored', async () => {
  const { store, dir, clock, add, listed } = await world();
  await add(names(3000));
  await store.write(({ query }) =>
    query
      .updateTable('evidence')
      .set({ reason: 'x'.repeat(25_000) })
      .execute(),
  );
  const file = join(dir, 'backup');
  await backUp(store, file, clock());
  await restore(store, await checkBackup(file), { clock });
  expect(await listed()).toHaveLength(3000);
});
