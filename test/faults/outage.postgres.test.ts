import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { postgresServer } from '../../harness/postgres.js';
import { reefbell } from '../support/command.js';
import { databaseFor } from '../support/postgres.js';
import { alertLine, report, sensorToken } from '../support/reports.js';
import { call, subscribe } from '../support/service.js';
import { tempDir, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';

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
