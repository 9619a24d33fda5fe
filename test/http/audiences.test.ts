import { expect, test } from 'vitest';
import { withdrawSource } from '../../src/ingest/sources.js';
import { listAfterReview } from '../../src/operations/review.js';
import { existingSource, setSourceAudience } from '../../src/operations/sources.js';
import { member, operator as operatorOf } from '../support/dashboard.js';
import { recount } from '../support/recount.js';
import { sensorOf } from '../support/sensors.js';
import { service, subscribe } from '../support/service.js';
import { eventually } from '../support/world.js';

async function twoAudiences(settings = {}) {
  const running = await service(settings);
  await running.account('inside@example.org', { plan: 'enterprise', audience: 'internal' });
  const inside = (await running.key('enterprise', 'live', 'inside@example.org')).secret;
  const names = async (key, path = '/blocklist.txt') =>
    (await running.call(path, key)).text.split('\n').filter(Boolean);
  const cursor = async (key) => (await running.call('/blocklist.txt', key)).headers['x-reefbell-cursor'];
  return { ...running, outside: running.operator, inside, names, cursor };
}

const context = (family) => ({ families: [family], tags: [], references: [] });

test('the internal audience is judged on all evidence, and each caller has the audience of its account', async () => {
  const running = await twoAudiences();
  const { add, publish, names, inside, outside, call, key } = running;
  await add(['both.test', 'open.test']);
  const { outcomes } = await add(['both.test', 'secret.test'], { source: 'closed', audience: 'internal' });
  expect(outcomes.byKind.domain).toMatchObject({ published: 0, internal: 1, known: 1 });
  await publish();

  const [everyone, all] = [
    ['both.test', 'open.test'],
    ['both.test', 'open.test', 'secret.test'],
  ];
  expect([await names(), await names(outside), await names(inside)]).toEqual([everyone, everyone, all]);
  const confidence = async (caller) => (await call('/v1/threats/domain/both.test', caller)).body.threat.confidence;
  expect([await confidence(outside), await confidence(inside)]).toEqual([0.72, 0.92]);
  const token = (await key('enterprise', 'list', 'inside@example.org')).secret;
  expect(await names(undefined, `/blocklist.txt?token=${token}`)).toEqual(all);

  const [own, members] = [await sensorOf(running), await sensorOf(running, { email: 'ann@example.org' })];
  expect([await names(own.token, '/v1/sensor/list'), await names(members.token, '/v1/sensor/list')]).toEqual([
    all,
    everyone,
  ]);
  await own.send({ reports: [{ domain: 'reported.test', type: 'botnet' }] });
  expect(await running.listed('public')).toContain('reported.test');

  const isListed = async (visitor) => (await visitor.ok('GET /app/check', { name: 'secret.test' })).listed;
  expect([await isListed(await member(running, 'bob@example.org')), await isListed(await operatorOf(running))]).toEqual(
    [false, true],
  );
  await recount(running.store);
});

test("a change of audience ends the account's stream, makes its cursor stale, and dates its new list later", async () => {
  const { add, publish, call, account, outside, url, names } = await twoAudiences();
  await add(['secret.test'], { source: 'closed', audience: 'internal' });
  await publish();
  await add(['open.test']);
  await publish();
  const { headers } = await call('/blocklist.txt', outside);
  const stream = await subscribe(`${url()}/v1/threats/feed`, outside);

  await account('enterprise@example.org', { audience: 'internal' });
  await eventually(() => stream.ended).toBe(true);
  expect(await names(outside)).toEqual(['secret.test', 'open.test']);
  expect((await call(`/v1/changes?after=${headers['x-reefbell-cursor']}`, outside)).status).toBe(410);
  expect(
    (await call('/blocklist.txt', outside, { headers: { 'if-modified-since': headers['last-modified'] } })).status,
  ).toBe(200);
  await expect(account('op@example.org', { operator: 1, audience: 'public' })).rejects.toThrow('always internal');
});

test('an internal key may follow on from a list that was fetched with no key', async () => {
  const { add, call, cursor, inside } = await twoAudiences();
  const after = await cursor();
  await add(['a.test']);
  expect((await call(`/v1/changes?after=${after}`, inside)).body.data).toHaveLength(1);
});

test("--private doesn't change an account's audience", async () => {
  const { add, publish, names, outside, inside, restart } = await twoAudiences();
  await restart({ private: true });
  await add('domain,tlp\nsecret.test,amber');
  await publish();
  expect([await names(outside), await names(inside)]).toEqual([[], ['secret.test']]);
});

test.each(['narrowing', 'withdrawing'])(
  '%s a source takes its context and history from the public, in the log too',
  async (how) => {
    const { add, publish, call, cursor, ingest, store, outside, inside, names } = await twoAudiences();
    const after = await cursor(outside);
    await add(['kept.test']);
    await add(['kept.test', 'gone.test'], { source: 'mistake', context: context('Hidden') });
    if (how === 'narrowing') await setSourceAudience(ingest, 'mistake', 'internal');
    else await withdrawSource(ingest, await existingSource(store, 'mistake'));
    await publish();

    const log = await call(`/v1/changes?after=${after}&updates=true`, outside);
    expect(log.text).not.toMatch(/Hidden|0\.92/);
    expect(log.body.data.filter(({ threat }) => threat.domain === 'gone.test').map(({ action }) => action)).toEqual([
      'removed',
    ]);
    expect((await call('/v1/threats/domain/gone.test', outside)).body).toMatchObject({ listed: false, history: [] });
    expect((await call('/v1/threats/search?family=hidden', outside)).body.data).toEqual([]);
    expect(await names(outside)).toEqual(['kept.test']);
    expect((await call('/v1/threats/search?family=hidden', inside)).body.data).toHaveLength(
      how === 'narrowing' ? 2 : 0,
    );
    await recount(store);
  },
);

test('widening a source publishes it, and an import can narrow a source but never widen it', async () => {
  const { add, ingest, listed, store } = await twoAudiences();
  await add(['one.test']);
  await add(['two.test'], { audience: 'internal' });
  await add(['three.test']);
  expect(await listed('public')).toEqual([]);
  await expect(add(['four.test'], { audience: 'public' })).rejects.toThrow('is internal');
  await setSourceAudience(ingest, 'list', 'public');
  expect(await listed('public')).toEqual(['one.test', 'three.test', 'two.test']);
  await recount(store);
});

test('markings narrow or skip entries, unless the operator owns the data', async () => {
  const { add, listed, store } = await twoAudiences();
  const table = [
    'domain,tlp',
    'clear.test,WHITE',
    'green.test,TLP:GREEN',
    'strict.test,amber+strict',
    'red.test,RED',
    'none.test,',
  ];
  const summary = await add(table);
  expect(summary).toMatchObject({ narrowed: 2, outcomes: { byKind: { domain: { published: 2, internal: 2 } } } });
  expect(summary.skipped.counts()).toEqual({ 'marked TLP:RED': 1 });
  expect(await listed('public')).toEqual(['clear.test', 'none.test']);
  expect(await store.query.selectFrom('evidence').selectAll().where('subject', '=', 'red.test').execute()).toEqual([]);
  await add(table, { source: 'mine', ignoreTlp: true });
  expect(await listed('public')).toHaveLength(5);
});

test('confirming an internal hint in review does not publish it', async () => {
  const { add, ingest, listed } = await twoAudiences();
  await add(['domain,confidence', 'hint.test,0.2'], { audience: 'internal' });
  await ingest.transactions.run((transaction) => listAfterReview(transaction, 'hint.test'));
  expect([await listed('public'), await listed('internal')]).toEqual([[], ['hint.test']]);
});

test('an import that narrows its source leaves the public nothing that the source said of a shared name', async () => {
  const { add, pass, read, clock } = await twoAudiences();
  await add(['both.test', 'own.test'], { source: 'first', type: 'botnet' });
  pass(3_600_000);
  await add(['both.test'], { source: 'second', type: 'phishing' });
  await add(['both.test', 'own.test'], { source: 'first', type: 'botnet', audience: 'internal' });
  const since = new Date(clock()).toISOString().replace('.000', '');
  expect((await read('/v1/threats/domain/both.test')).threat).toMatchObject({ type: 'phishing', first_seen: since });
  expect((await read('/v1/threats/stats')).by_type).toMatchObject({ botnet: 0, phishing: 1 });
});

test("internal links don't crowd a name's public addresses out of its answer", async () => {
  const { add, read } = await twoAudiences();
  const many = Array.from({ length: 5100 }, (_, at) => `a.test,2001:db8::${(at + 1).toString(16)}`);
  await add(['domain,ip', ...many], { source: 'closed', audience: 'internal' });
  await add(['domain,ip', 'a.test,203.0.113.7']);
  expect((await read('/v1/threats/domain/a.test')).ips).toEqual(['203.0.113.7']);
});
