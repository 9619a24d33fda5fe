import { expect, test } from 'vitest';
import { KIND_NAMES } from '../../src/core/kinds/names.js';
import { DAY, HOUR, MINUTE } from '../../src/core/time.js';
import { runMaintenance } from '../../src/jobs/maintenance.js';
import { allow, release } from '../../src/operations/allow.js';
import { approveSensor, revokeSensor } from '../../src/operations/sensors.js';
import { newestHeld } from '../../src/store/unlisted.js';
import { dropHistory } from '../support/retention.js';
import { sensorOf } from '../support/sensors.js';
import { service } from '../support/service.js';
import { names } from '../support/temp.js';
import { eventually } from '../support/world.js';

const report = (domain, more = {}) => ({ domain, type: 'malware', ...more });
const FULL = {
  reports: [report('bad.test', { ips: ['203.0.113.7', '10.0.0.1'] }), { ips: ['203.0.113.9'], type: 'exploit' }],
  blocks: [{ domain: 'www.bad.test', count: 3 }, { domain: 'ad.test' }],
  answers: [
    { domain: 'bad.test', ips: ['203.0.113.8'] },
    { domain: 'ad.test', ips: ['203.0.113.10'] },
  ],
};
const reputations = (s) =>
  Promise.all([7, 8, 9, 10].map(async (host) => (await s.read(`/v1/threats/ip/203.0.113.${host}`)).reputation));

test('a batch lists, counts and links once, however often it is sent, and revoking takes it all back', async () => {
  const s = await service();
  const { post, sensor } = await sensorOf(s);
  const answers = await Promise.all([post({ batch_id: 'b', ...FULL }), post({ batch_id: 'b', ...FULL })]);
  answers.push(await post({ batch_id: 'b', reports: [report('other.test')] }));
  for (const { body } of answers) expect(body).toEqual({ accepted: 6, rejected: [] });
  expect(await s.read('/v1/threats/domain/bad.test')).toMatchObject({
    threat: { blocked_by: 3 },
    evidence: [{ source: 'sensor' }],
  });
  await eventually(() => s.read('/v1/threats/stats')).toMatchObject({
    total_threats: 1,
    unique_ips: 2,
    blocked_requests: 3,
  });
  expect(await reputations(s)).toEqual(['dangerous', 'suspicious', 'dangerous', 'unknown']);

  await s.add(['bad.test']);
  await revokeSensor(s.ingest, sensor);
  await eventually(() => s.read('/v1/threats/stats')).toMatchObject({
    total_threats: 1,
    unique_ips: 0,
    blocked_requests: 0,
  });
  expect((await s.read('/v1/threats/domain/bad.test')).threat).toMatchObject({ blocked_by: 0, confidence: 0.72 });
  expect(await reputations(s)).toEqual(['unknown', 'unknown', 'unknown', 'unknown']);
  expect((await post({ batch_id: 'c' })).status).toBe(401);
});

test("a batch's id is one sensor's own, and is remembered for 7 days", async () => {
  const s = await service();
  await s.add(['bad.test']);
  const [one, two] = [await sensorOf(s), await sensorOf(s)];
  const batch = { batch_id: 'b', blocks: [{ domain: 'bad.test' }] };
  await one.post(batch);
  await two.post(batch);
  expect(await s.threats()).toMatchObject([{ blockedBy: 2 }]);
  s.pass(7 * DAY - MINUTE);
  await dropHistory(s.ingest);
  expect((await one.post(batch)).body).toEqual({ accepted: 1, rejected: [] });
  expect(await s.threats()).toMatchObject([{ blockedBy: 2 }]);
});

test('an answer that only the internal list matched stays internal, also once the name is public', async () => {
  const s = await service();
  await s.add(['secret.test'], { source: 'secret', audience: 'internal' });
  await (await sensorOf(s)).send({ answers: [{ domain: 'secret.test', ips: ['203.0.113.7'] }] });
  await s.add(['secret.test']);
  await s.publish();
  const { secret } = await s.key('pro');
  await s.account('pro@example.org', { audience: 'internal' });
  await s.publish();
  const path = '/v1/threats/domain/secret.test';
  expect([(await s.read(path)).ips.length, (await s.call(path, secret)).body.ips.length]).toEqual([0, 1]);
});

test('a bad item is named and costs only itself; a bad batch is refused', async () => {
  const s = await service();
  const { send, post, token } = await sensorOf(s);
  const bad = [
    null,
    { type: 'malware' },
    report('com'),
    report('a.test', { type: 'x' }),
    report('a.test', { confidence: 2 }),
  ];
  bad.push(report('a.test', { seen_at: '2030-02-30T00:00:00Z' }), report('a.test', { ips: ['x'] }), {
    ips: ['10.0.0.1'],
    type: 'exploit',
  });
  const { body } = await send({
    reports: [...bad, report('ok.test', { seen_at: '2099-01-01T00:00:00Z', ips: null })],
    blocks: [{ domain: 'ok.test', count: 0 }],
  });
  expect(body.accepted).toBe(1);
  expect(body.rejected.map(({ list, index }) => `${list} ${index}`)).toEqual([
    ...bad.map((_, index) => `reports ${index}`),
    'blocks 0',
  ]);
  expect(await s.threats()).toMatchObject([{ value: 'ok.test', firstSeen: s.clock() }]);

  const refused = [await post('{'), await post('[]'), await post({}), await send({ reports: {} })];
  refused.push(await send({ blocks: Array(5001).fill({}) }), await post(' '.repeat(2 * 2 ** 20 + 1)));
  refused.push(await s.call('/v1/reports', s.operator, { method: 'POST' }), await s.call('/v1/threats/recent', token));
  expect(refused.map((answer) => answer.body.status)).toEqual([400, 400, 400, 400, 413, 413, 401, 401]);
});

test('one member with many sensors lists nothing, and two members do', async () => {
  const s = await service();
  for (let count = 0; count < 5; count++) {
    await (await sensorOf(s, { email: 'ann@example.org' })).send({ reports: [report('bad.test', { confidence: 1 })] });
  }
  expect(await s.listed()).toEqual([]);
  await (await sensorOf(s, { email: 'bob@example.org' })).send({ reports: [report('bad.test')] });
  expect(await s.listed()).toEqual(['bad.test']);
});

test('a crowd of unapproved sensors moves nothing, until two are approved', async () => {
  const s = await service();
  await s.add(['bad.test']);
  const before = [await s.read('/v1/threats/stats'), await s.read('/v1/threats/domain/bad.test')];
  const crowd = [];
  for (let count = 0; count < 20; count++)
    crowd.push(await sensorOf(s, { email: `${count}@example.org`, status: 'pending' }));
  for (const { send } of crowd)
    await send({ ...FULL, reports: [...FULL.reports, report('new.test'), report('github.com')] });
  s.pass(MINUTE);
  expect([await s.read('/v1/threats/stats'), await s.read('/v1/threats/domain/bad.test')]).toEqual(before);
  expect(await reputations(s)).toEqual(['unknown', 'unknown', 'unknown', 'unknown']);
  expect(await newestHeld(s.store, KIND_NAMES)).toEqual([]);
  expect((await s.call('/v1/sensor/list', crowd[0].token)).status).toBe(403);

  for (const { sensor } of crowd.slice(0, 2)) await approveSensor(s.ingest, sensor.id);
  expect(await s.listed()).toEqual(['bad.test', 'new.test']);
});

test('listings past the hourly limit are held for review', async () => {
  const s = await service();
  const { send } = await sensorOf(s, { hourlyListings: 2 });
  const reports = names(5).map((name) => report(name));
  await send({ reports });
  await send({ reports });
  await (await sensorOf(s, { hourlyListings: 0 })).send({
    reports: [report('zero.test')],
    blocks: [{ domain: 'n0.bad.test' }],
  });
  expect(await s.threats()).toMatchObject([{ blockedBy: 1 }, {}]);
  expect((await newestHeld(s.store, KIND_NAMES)).map((held) => held.reason)).toEqual(Array(4).fill('sensor limit'));
  await release(s.ingest, 'n4.bad.test');
  s.pass(HOUR);
  await send({ reports });
  expect(await s.listed()).toEqual(names(5));
});

test('neither a weaker report, a hint nor a block lowers or prolongs a listing', async () => {
  const s = await service();
  const { send } = await sensorOf(s);
  await send({ reports: [report('bad.test', { confidence: 1 })] });
  await send({ reports: [report('bad.test', { type: 'phishing', confidence: 0.4 })] });
  s.pass(44 * DAY);
  await send({ reports: [report('bad.test', { confidence: 0.3 })], blocks: [{ domain: 'bad.test' }] });
  await runMaintenance(s.ingest);
  expect(await s.threats()).toMatchObject([{ status: 'active', confidence: 0.9 }]);
  s.pass(DAY);
  await runMaintenance(s.ingest);
  expect(await s.listed()).toEqual([]);
});

test("changes go on from a list's cursor, in pages, and a stale cursor is a 410", async () => {
  const s = await service();
  const { token } = await sensorOf(s);
  const start = (await s.call('/blocklist.txt')).headers['x-reefbell-cursor'];
  await s.add(names(2));
  await allow(s.ingest, 'n0.bad.test');
  const first = (await s.call(`/v1/changes?after=${start}&limit=2`, token)).body;
  const second = await s.read(`/v1/changes?after=${first.next}`);
  expect([first.more, second.more]).toEqual([true, false]);
  expect([...first.data, ...second.data].map(({ action, threat }) => `${action} ${threat.domain}`)).toEqual([
    'added n0.bad.test',
    'added n1.bad.test',
    'removed n0.bad.test',
  ]);
  const statusOf = async (query, key) => (await s.call(`/v1/changes${query}`, key)).status;
  expect([
    await statusOf('', token),
    await statusOf('?after=ffffffff-1', token),
    await statusOf(`?after=${start}`, (await s.key('free')).secret),
  ]).toEqual([400, 410, 403]);
});
