import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { postgresServer } from '../../harness/postgres.js';
import { reefbell } from '../support/command.js';
import { databaseFor } from '../support/postgres.js';
import { alertLine, report, sensorToken } from '../support/reports.js';
import { call, subscribe } from '../support/service.js';
import { tempDir, tempFile } from '../support/temp.js';
import { eventually, world } from '../support/world.js';

test('while PostgreSQL is away the last list is served and sensors spool, and then all recovers', async () => {
  const postgres = await postgresServer([]);
  onTestFinished(postgres.remove);
  const cli = reefbell(tempDir(), { REEFBELL_DATABASE_URL: postgres.url.replace('@', ':hunter2@') });
  const token = await sensorToken(cli);
  await cli.json('import', tempFile('before.test'), '--type', 'malware');
  const server = await cli.serve();
  const { url, key } = server;
  const log = tempFile(alertLine('first.test'));
  const stream = await subscribe(`${url}/v1/threats/feed`, key);
  const sensor = cli.start(['sensor', '--server', url, '--token', token, '--state', tempDir(), log]);
  await eventually(async () => (await call(`${url}/blocklist.txt`)).text).toBe('before.test\nfirst.test\n');

  await postgres.stop();
  expect((await call(`${url}/readyz`)).status).toBe(503);
  expect((await call(`${url}/v1/lists/adblock?limit=5`)).text).toContain('||before.test^');
  expect((await report(url, token, ['refused.test'])).status).toBe(503);
  expect((await call(`${url}/metrics`, key)).text).toContain('reefbell_store_up 0');
  appendFileSync(log, alertLine('during.test'));
  await eventually(() => sensor.stderr).toMatch(/Trying again/);
  const refusal = await cli.refusal(['sources', 'list']);
  expect(refusal).toMatch(/PostgreSQL at 127.0.0.1:\d+\/postgres is unavailable/);

  await postgres.start();
  await eventually(stream.domains).toEqual(['first.test', 'during.test']);
  expect((await call(`${url}/readyz`)).status).toBe(200);
  expect(server.stderr + server.stdout + refusal).not.toContain('hunter2');
});

test('when PostgreSQL falls silent, writes get 503 and do not hang', async () => {
  const data = tempDir();
  const direct = new URL(databaseFor(data));
  let isSilent = false;
  const relay = createServer((near) => {
    const far = connect(direct.port, '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from
        .on('data', (bytes) => isSilent || to.write(bytes))
        .on('error', () => undefined)
        .on('close', () => to.destroy());
    }
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => relay.close());
  const cli = reefbell(data, { REEFBELL_DATABASE_URL: direct.href.replace(direct.port, relay.address().port) });
  const token = await sensorToken(cli);
  const { url } = await cli.serve();
  const status = async (name) => (await report(url, token, [name])).status;
  expect(await status('before.test')).toBe(200);

  isSilent = true;
  expect(await Promise.all([status('a.test'), sleep(100).then(() => status('b.test'))])).toEqual([503, 503]);
  expect((await call(`${url}/blocklist.txt`)).status).toBe(200);
  isSilent = false;
  await eventually(() => status('a.test')).toBe(200);
});

test('a thread that was too busy to read its answers does not take PostgreSQL for down', async () => {
  const { store } = await world();
  const read = () => sql`select pg_sleep(0.2), 1 as one`.execute(store.query).then(({ rows }) => rows[0].one);
  // More than there are connections, so that some wait for an answer and some for a connection.
  const reads = Array.from({ length: 12 }, read);
  const snapshots = Array.from({ length: 3 }, () => store.snapshot((session) => session.hasTable('threats')));
  await nextTurn();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10_500);
  expect(await Promise.all([...reads, ...snapshots])).toEqual([...Array(12).fill(1), true, true, true]);
});

test('a node starts while PostgreSQL is down, says that it is not ready, and serves once it is back', async () => {
  const postgres = await postgresServer([]);
  onTestFinished(postgres.remove);
  const cli = reefbell(tempDir(), { REEFBELL_DATABASE_URL: postgres.url });
  await cli.json('import', tempFile('before.test'), '--type', 'malware');
  await postgres.stop();
  const { url, ready } = await cli.serve();
  const statuses = () =>
    Promise.all(
      ['/healthz', '/readyz', '/blocklist.txt', '/v1/threats/domain/before.test'].map(
        async (path) => (await call(url + path)).status,
      ),
    );
  expect([ready, await statuses()]).toEqual([false, [200, 503, 503, 503]]);

  await postgres.start();
  await eventually(async () => (await call(`${url}/readyz`)).status).toBe(200);
  expect((await call(`${url}/v1/threats/domain/before.test`)).body.listed).toBe(true);
  expect(await cli.refusal(['serve', '--port', '0', '--database-url', `${postgres.url}-missing`])).toContain(
    'refuses us',
  );
});
