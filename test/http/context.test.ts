import { expect, test } from 'vitest';
import { Client } from '../../src/client/index.js';
import { DAY, HOUR, isoTime } from '../../src/core/time.js';
import { runMaintenance } from '../../src/jobs/maintenance.js';
import { approveContext } from '../../src/operations/context.js';
import { dropHistory } from '../support/retention.js';
import { sensorOf } from '../support/sensors.js';
import { service, subscribe } from '../support/service.js';
import { eventually } from '../support/world.js';

const NONE = { families: [], tags: [], references: [] };
const TABLE = [
  'domain,family,tags,reference,ip',
  'one.test,win.vidar,"c2,Stealer",https://reports.example/1,203.0.113.1',
  'two.test,Vidar Stealer,,javascript:alert(1),',
  'three.test,Emotet,c2,,',
  'four.test,,,,',
];

test('a lookup has context for anyone, and addresses and history for paid keys', async () => {
  const { add, call, read, pass, ingest, clock } = await service();
  await add(TABLE);
  const context = { families: ['win.vidar'], tags: ['c2', 'Stealer'], references: ['https://reports.example/1'] };
  const free = (await call('/v1/threats/domain/www.one.test')).body;
  expect([free.context, free.ips, free.history]).toEqual([context, undefined, undefined]);
  const paid = await read('/v1/threats/domain/one.test');
  expect(paid).toMatchObject({ context, ips: ['203.0.113.1'], history: [] });
  expect((await read('/v1/threats/domain/two.test')).context.references).toEqual([]);

  pass(45 * DAY);
  await runMaintenance(ingest);
  const history = [{ ...paid.threat, status: 'expired', ended_at: isoTime(clock()) }];
  for (const [days, expected] of [
    [89, history],
    [2, []],
  ]) {
    pass(days * DAY);
    await dropHistory(ingest);
    const { listed, context: now, ips, history: got } = await read('/v1/threats/domain/one.test');
    expect([listed, now, ips, got]).toEqual([false, NONE, [], expected]);
  }
});

test('search finds every spelling of a family, in pages that neither repeat nor skip', async () => {
  const { add, call, read, url, operator, key, pass, clock } = await service();
  await add(TABLE);
  pass(HOUR);
  await add(['late.test'], { type: 'crawler' });
  const found = async (query) => (await read(`/v1/threats/search?${query}`)).data.map(({ domain }) => domain).sort();
  expect(await found('family=VIDAR')).toEqual(['one.test', 'two.test']);
  expect(await found('tag=C2&q=THR')).toEqual(['three.test']);
  expect(await found('q=%25')).toEqual([]);
  expect([await found('type=crawler'), await found(`since=${isoTime(clock())}`)]).toEqual([
    ['late.test'],
    ['late.test'],
  ]);
  expect(await read('/v1/threats/search?limit=5')).toMatchObject({ next: null, more: false });

  const paged = [];
  for await (const { domain } of new Client({ server: url(), key: operator }).searchAll({ limit: 2 }))
    paged.push(domain);
  expect(paged).toEqual(['late.test', 'two.test', 'three.test', 'one.test', 'four.test']);
  for (const query of ['since=soon', 'after=x', 'limit=0'])
    expect((await call(`/v1/threats/search?${query}`, operator)).status).toBe(400);
  expect((await call('/v1/threats/search', (await key('free')).secret)).status).toBe(403);
  const sandbox = await call('/v1/threats/search?family=demostealer', (await key('free', 'test')).secret);
  expect(sandbox.body.data[0].context.families).toEqual(['DemoStealer']);
});

test('updates reach only those who ask, and each says what the threat then was', async () => {
  const { add, call, read, url, operator } = await service();
  const after = (await call('/blocklist.txt')).headers['x-reefbell-cursor'];
  const [plain, full] = await Promise.all(
    ['', '&updates=true'].map((more) => subscribe(`${url()}/v1/threats/feed?events=all${more}`, operator)),
  );
  await add(['a.test']);
  await add(['a.test']);
  await add(['a.test'], { source: 'other' });
  await add(['a.test'], { context: { ...NONE, tags: ['new'] } });
  await add(['b.test']);

  const { data } = await read(`/v1/changes?after=${after}&updates=true`);
  expect(data.map(({ action, threat, context }) => [action, threat.confidence, context.tags])).toEqual([
    ['added', 0.72, []],
    ['updated', 0.92, []],
    ['updated', 0.92, ['new']],
    ['added', 0.72, []],
  ]);
  const first = await read(`/v1/changes?after=${after}&limit=1`);
  expect([Object.keys(first.data[0]), first.more]).toEqual([['cursor', 'action', 'threat'], true]);
  expect(await read(`/v1/changes?after=${first.next}&limit=1`)).toMatchObject({
    data: [{ threat: { domain: 'b.test' } }],
    more: false,
  });
  for (const stream of [plain, full]) await eventually(() => stream.domains()).toEqual(['a.test', 'b.test']);
  expect([plain, full].map((stream) => stream.frames().filter(({ event }) => event === 'updated').length)).toEqual([
    0, 2,
  ]);
});

test("a member's context shows once a second owner agrees, or the operator approves it", async () => {
  const running = await service();
  const shown = async () => (await running.read('/v1/threats/domain/a.test')).context;
  const [ann, bob] = [
    await sensorOf(running, { email: 'ann@example.org' }),
    await sensorOf(running, { email: 'bob@example.org' }),
  ];
  const report = (sensor, more) =>
    sensor.send({ reports: [{ domain: 'a.test', type: 'botnet', reason: 'private', ...more }] });
  await running.add(['a.test']);
  await report(ann, { family: 'Vidar', tags: ['rude'] });
  expect(await shown()).toEqual(NONE);
  await report(bob, { family: 'win.vidar' });
  expect(await shown()).toEqual({ ...NONE, families: ['Vidar'] });
  await approveContext(running.ingest, 'a.test');
  await report(ann, { tags: ['later'] });
  expect(await shown()).toEqual({ ...NONE, families: ['Vidar'], tags: ['rude'] });
  expect((await report(ann, { reference: 'javascript:alert(1)' })).body.rejected[0].reason).toContain('http or https');
});

test("a stated end shortens its own source's evidence, and never another's", async () => {
  const running = await service();
  const { add, listed, pass, clock, ingest } = running;
  const until = (time, ...names) => ['domain,valid_until', ...names.map((name) => `${name},${isoTime(time)}`)];
  await add(['own.test', 'shared.test', 'soon.test']);
  await add(['shared.test'], { source: 'other' });
  const { outcomes } = await add(until(clock() - DAY, 'own.test', 'shared.test', 'never.test'));
  expect([outcomes.byKind.domain.ended, await listed()]).toEqual([1, ['shared.test', 'soon.test']]);

  await add(until(clock() + HOUR, 'soon.test'));
  const sensor = await sensorOf(running);
  await sensor.send({ reports: [{ domain: 'brief.test', type: 'botnet', valid_until: isoTime(clock() + HOUR) }] });
  expect(await listed()).toHaveLength(3);
  pass(HOUR);
  await runMaintenance(ingest);
  expect(await listed()).toEqual(['shared.test']);
});

test('with partial, a bad item of a bulk lookup gets an error in its place', async () => {
  const { add, call, operator } = await service();
  await add(['a.test']);
  const items = ['a.test', 'not a name', 7, '203.0.113.1'];
  const post = (body) => call('/v1/threats/lookup', operator, { method: 'POST', body: JSON.stringify(body) });
  expect((await post({ items })).status).toBe(400);
  expect((await post({ items, partial: true })).body.data).toMatchObject([
    { listed: true },
    { item: 'not a name', error: expect.stringContaining('domain name') },
    { item: 7, error: expect.stringContaining('string') },
    { reputation: 'unknown' },
  ]);
});
