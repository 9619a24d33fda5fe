import { expect, test } from 'vitest';
import { MINUTE } from '../../src/core/time.js';
import { reefbell } from '../support/command.js';
import { sensorOf } from '../support/sensors.js';
import { call, service } from '../support/service.js';
import { eventually } from '../support/world.js';

test("metrics need an operator's key, and tell of requests, the list and sensors", async () => {
  const running = await service();
  const { call, operator, account, pass } = running;
  expect([(await call('/metrics')).status, (await call('/metrics', operator)).status]).toEqual([401, 403]);
  await account('enterprise@example.org', { operator: 1 });
  pass(MINUTE);
  await (await sensorOf(running)).send({ reports: [{ domain: 'bad.test', type: 'malware' }] });
  await call('/v1/threats/domain/secret.test');
  pass(MINUTE);
  await eventually(async () => (await call('/metrics', operator)).text).toContain('reefbell_threats 1');
  const { text } = await call('/metrics', operator);
  expect(text).toContain('reefbell_requests_total{route="/v1/reports",status="200"} 1\n');
  expect(text).toMatch(/^reefbell_list_age_seconds 60$/m);
  expect(text).toMatch(/^reefbell_sensor_age_seconds\{.*name="site"\} 60$/m);
  expect(text).not.toContain('secret.test');
});

test('the log has each request by its id, and no token', async () => {
  const cli = reefbell();
  const { key } = await cli.json('keys', 'create', '--email', 'a@example.org', '--list');
  const server = await cli.serve(['--log-level', 'debug']);
  const { headers } = await call(`${server.url}/blocklist.txt?token=${key}`, undefined, {
    headers: { 'x-request-id': 'from-proxy' },
  });
  expect(headers['x-request-id']).toBe('from-proxy');
  await eventually(() => server.stderr).toContain(
    '"request":"from-proxy","method":"GET","route":"/blocklist.txt","status":200',
  );
  expect(server.stderr).not.toContain(key);
});

test('a node is not ready once a newer one has upgraded the store', async () => {
  const { call, write } = await service();
  await write((session) => session.upsert('migrations', [{ version: 999 }]));
  expect((await call('/readyz')).body).toMatchObject({
    status: 503,
    message: expect.stringMatching(/upgrade this node/),
  });
});
