import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { closeAccount } from '../../src/access/closing.js';
import { OPERATION_SCHEMAS } from '../../src/contract/admin/index.js';
import { COMMAND_LINE } from '../../src/core/principal.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../src/core/time.js';
import { perform } from '../../src/operations/admin/perform.js';
import { network } from '../../src/operations/webhooks/destination.js';
import { dropHistory } from '../support/retention.js';
import { sensorOf } from '../support/sensors.js';
import { node, service } from '../support/service.js';
import { names } from '../support/temp.js';
import { eventually } from '../support/world.js';
import { endpoint, OUTSIDE, outsideWorld, verify } from './endpoint.js';

const ANN = 'ann@example.org';
const ajv = new Ajv({ strict: false, validateFormats: false });
const block = (domain) => ({ blocks: [{ domain, count: 1 }] });

async function hooked() {
  const zone = await outsideWorld();
  const at = await service();
  async function run(name, input = {}) {
    const output = await perform(at.ingest, { name, input, principal: COMMAND_LINE, actor: 'test' });
    expect(ajv.validate(OPERATION_SCHEMAS[name].output, output) || ajv.errorsText(), name).toBe(true);
    return output;
  }
  async function hook(input = {}) {
    const receiver = await endpoint(input.email ? OUTSIDE : undefined);
    const { id, secret } = await run('webhooks add', { url: receiver.url, ...input });
    const show = () => run('webhooks show', { id });
    /** Waits until that many attempts are recorded. */
    const tried = (count) => eventually(async () => (await show()).deliveries.length).toBe(count);
    return Object.assign(receiver, { id, secret, show, tried });
  }
  /** Waits until the dispatcher has been round again, by a webhook that is there only for that. */
  async function round() {
    const witness = await hook({ events: ['threat.added'] });
    await at.add([`${witness.port}.witness.test`], { source: 'witness' });
    await witness.tried(1);
    await run('webhooks remove', { id: witness.id });
  }
  async function customer(plan, email = ANN) {
    const { secret } = await at.key(plan, 'live', email);
    await at.account(email, { perMinute: 1000 });
    return (method, path, body = undefined) =>
      at.call(`/v1/webhooks${path}`, secret, { method, body: JSON.stringify(body) });
  }
  return { ...at, zone, run, hook, round, customer };
}

test('it gets what came after it, signed, in order, and in batches of one kind', async () => {
  const at = await hooked();
  await at.add(['before.test']);
  const hook = await at.hook();
  const removals = await at.hook({ events: ['threat.removed'] });
  await at.stop();
  await at.add(names(1150));
  await at.run('allow', { domain: 'before.test' });
  await at.add(['after.test']);
  await at.restart();
  await eventually(hook.domains).toContain('after.test');

  const bodies = hook.got.map((request) => verify(hook.secret, request, at.clock()));
  expect(bodies.map(({ type, data }) => `${type} ${data.threats.length}`)).toEqual([
    ...Array(11).fill('threat.added 100'),
    ...['threat.added 50', 'threat.removed 1', 'threat.added 1'],
  ]);
  expect(hook.domains().slice(0, 1150)).toEqual((await at.threats()).slice(1, -1).map(({ value }) => value));
  expect(bodies.at(-1)).toEqual({
    type: 'threat.added',
    timestamp: '2030-03-04T12:00:10Z',
    data: { threats: [(await at.read('/v1/threats/domain/after.test')).threat] },
  });
  expect(hook.got[0]).toMatchObject({ method: 'POST', path: '/hook/s3cret?token=s3cret' });
  expect(new Set(hook.got.map(({ id }) => id)).size).toBe(14);
  await eventually(removals.bodies).toMatchObject([{ data: { threats: [{ status: 'retracted' }] } }]);
});

test("an alert goes once to its own account and to the operator, and doesn't wait behind an import", async () => {
  const at = await hooked();
  const [ann, bob] = [await sensorOf(at, { email: ANN }), await sensorOf(at, { email: 'bob@example.org' })];
  await at.add(['old.test', 'one.test', 'two.test']);
  await ann.send(block('old.test'));
  const [own, all] = [await at.hook({ email: ANN }), await at.hook()];
  expect((await own.show()).events).toEqual(['alert']);
  await at.run('webhooks set', { id: all.id, enabled: false });
  await at.add(names(500));
  await bob.send(block('two.test'));
  await ann.send(block('one.test'));
  await own.tried(1);
  await ann.send(block('one.test'));
  await ann.send(block('two.test'));
  await own.tried(2);
  expect(own.alerts()).toMatchObject(['one.test', 'two.test'].map((domain) => ({ domain, sensor: ann.sensor.id })));

  expect(all.got).toEqual([]);
  await at.run('webhooks set', { id: all.id, enabled: true });
  await all.tried(8);
  expect(all.bodies()[1].type).toBe('alert');
  expect(all.alerts().map(({ sensor }) => sensor)).toEqual([bob, ann, ann].map(({ sensor }) => sensor.id));
});

test('a retry is the same message, also from a new leader, and waits as it is asked to', async () => {
  const at = await hooked();
  const hook = Object.assign(await at.hook(), { status: 500 });
  await at.add(['first.test']);
  await hook.tried(1);
  Object.assign(hook, { status: 429, headers: { 'retry-after': '3600' } });
  await at.add(['second.test']);
  at.pass(9 * SECOND);
  await hook.tried(2);
  hook.status = 200;
  at.pass(HOUR - SECOND);
  await at.round();
  expect(await hook.show()).toMatchObject({
    failing_since: '2030-03-04T12:00:10Z',
    next_attempt_at: '2030-03-04T13:00:19Z',
    deliveries: [{ status: 429 }, { status: 500, delivered: false, error: 'It answered 500 Internal Server Error.' }],
  });

  const next = await node(at.store, at.settings, at.clock);
  await at.stop();
  at.pass(SECOND);
  await hook.tried(4).finally(next.stop);
  expect(new Set(hook.got.slice(0, 3).map(({ id, body }) => id + body)).size).toBe(1);
  verify(hook.secret, hook.got[2], at.clock());
  expect(hook.domains().slice(2, 4)).toEqual(['first.test', 'second.test']);
  expect(await hook.show()).toMatchObject({ failing_since: null, next_attempt_at: null });
});

test('an attempt that gets no answer at all is made again', async () => {
  const at = await hooked();
  const hook = await at.hook({ events: ['threat.added'] });
  hook.answer = (response) => (hook.got.length === 1 ? response.destroy() : response.end());
  await at.add(['first.test']);
  await hook.tried(1);
  await at.add(['second.test']);
  at.pass(MINUTE);
  await eventually(hook.domains).toContain('second.test');
  expect(hook.domains()).toEqual(['first.test', 'first.test', 'second.test']);
  expect(hook.got[1].id).toBe(hook.got[0].id);
});

test('410, or days of failures, turns it off and says why; turned on, it goes on where it was', async () => {
  const at = await hooked();
  const [gone, broken] = [
    Object.assign(await at.hook(), { status: 410 }),
    Object.assign(await at.hook(), { status: 503 }),
  ];
  await at.add(['bad.test']);
  for (let count = 1; count <= 18; count++) {
    await broken.tried(count);
    at.pass(8 * HOUR);
  }
  expect(await broken.show()).toMatchObject({ enabled: false, disabled_reason: expect.stringMatching(/failed.*503/) });
  expect(await gone.show()).toMatchObject({ enabled: false, disabled_reason: expect.stringContaining('410') });
  await at.account('enterprise@example.org', { operator: 1 });
  await at.publish();
  expect((await at.call('/metrics', at.operator)).text).toContain('reefbell_webhooks{state="off"} 2');
  gone.status = 200;
  await at.run('webhooks set', { id: gone.id, enabled: true });
  await gone.tried(2);
  expect(gone.got[1].id).toBe(gone.got[0].id);
  const told = JSON.stringify([at.logged, await at.run('log'), await at.run('webhooks list'), await gone.show()]);
  expect(told).toContain(`webhook ${gone.id} is off`);
  expect(told).not.toContain('s3cret');
});

test('a silent endpoint or name server delays no other, nor a stop; a time-out and an endless answer both end', async () => {
  const at = await hooked();
  network.timeout = DAY;
  await at.account(ANN, { plan: 'pro' });
  // Its name server never answers, and it is accepted all the same.
  const { id } = await at.run('webhooks add', { url: 'http://silent.test/', email: ANN });
  const silent = Object.assign(await at.hook(), { answer: () => undefined });
  const endless = Object.assign(await at.hook(), { answer: (response) => response.write('x') });
  await at.add(['one.test']);
  await eventually(silent.domains).toEqual(['one.test']);
  await at.add(['two.test']);
  await eventually(endless.domains).toEqual(['one.test', 'two.test']);

  network.timeout = SECOND;
  await at.restart();
  await silent.tried(1);
  const timedOut = [{ status: null, error: expect.stringContaining('did not answer within 1s') }];
  expect((await silent.show()).deliveries).toMatchObject(timedOut);
  await eventually(async () => (await at.run('webhooks show', { id })).deliveries).toMatchObject(timedOut);
});

test("a customer's webhook can't point inward, when it is added or at a delivery", async () => {
  const at = await hooked();
  const api = await at.customer('pro');
  const [inside, outside] = [await endpoint(), await endpoint(OUTSIDE)];
  Object.assign(at.zone, { 'in.test': ['127.0.0.1'], 'mixed.test': [OUTSIDE, '::ffff:127.0.0.1'], 'hook.test': [] });
  for (const host of [
    '127.0.0.1',
    '2130706433',
    '0x7f.1',
    '[::ffff:7f00:1]',
    'localhost.',
    'a.localhost',
    'in.test',
    'mixed.test',
  ])
    expect((await api('POST', '', { url: `http://${host}:${inside.port}/` })).body.message, host).toContain('private');
  for (const email of [ANN, 'new@example.org'])
    await expect(at.run('webhooks add', { url: inside.url, email })).rejects.toThrow('private');

  const add = async (url) => (await api('POST', '', { url })).body.id;
  const tested = async (id) => (await api('POST', `/${id}/test`)).body;
  const [named, turned] = [
    await add(`http://hook.test:${outside.port}/`),
    await add(`http://hook.test:${inside.port}/`),
  ];
  expect((await tested(named)).error).toContain('could not be resolved');
  at.zone['hook.test'] = [OUTSIDE];
  expect(await tested(named)).toMatchObject({ delivered: true, status: 204 });
  expect(outside.got[0].headers.host).toBe(`hook.test:${outside.port}`);
  Object.assign(outside, { status: 307, headers: { location: inside.url } });
  expect((await tested(named)).error).toContain('redirects are not followed');
  at.zone['hook.test'] = ['127.0.0.1'];
  expect((await tested(turned)).error).toContain('private');

  await at.account(ANN, { operator: 1 });
  const { id: once } = await at.run('webhooks add', { url: inside.url, email: ANN });
  await at.account(ANN, { operator: 0 });
  await at.add(['bad.test']);
  for (const id of [turned, once])
    await eventually(async () => (await api('GET', `/${id}`)).body.deliveries[0]).toMatchObject({
      type: 'threat.added',
      error: expect.stringContaining('private'),
    });
  expect(inside.connections).toBe(0);
});

test('threat events need a paid plan, and a suspended account gets nothing', async () => {
  const at = await hooked();
  const sensor = await sensorOf(at, { email: ANN });
  await expect(at.hook({ email: ANN, events: ['threat.added'] })).rejects.toThrow('Pro or Enterprise');
  await at.account(ANN, { plan: 'pro' });
  const hook = Object.assign(await at.hook({ email: ANN }), { status: 500 });
  await at.add(['paid.test']);
  await hook.tried(1);
  await at.account(ANN, { plan: 'free' });
  await at.add(['unpaid.test']);
  await sensor.send(block('paid.test'));
  at.pass(MINUTE);
  await hook.tried(2);
  expect([hook.domains(), hook.alerts().length]).toEqual([['paid.test'], 1]);
  expect((await hook.show()).warning).toContain('Pro or Enterprise');

  hook.status = 200;
  await at.account(ANN, { plan: 'pro', suspended: 1 });
  at.pass(MINUTE);
  await at.round();
  await expect(at.run('webhooks test', { id: hook.id })).rejects.toThrow('suspended');
  expect(hook.got).toHaveLength(2);
  await at.account(ANN, { suspended: 0 });
  await hook.tried(4);
  expect(hook.domains()).toEqual(['paid.test', expect.stringContaining('witness')]);
});

test('what is waiting to be retried is dropped when the audience narrows', async () => {
  const at = await hooked();
  await at.account(ANN, { plan: 'pro', audience: 'internal' });
  const sensor = await sensorOf(at, { email: ANN });
  const hooks = [];
  for (const event of ['threat.added', 'threat.removed', 'alert'])
    hooks.push(Object.assign(await at.hook({ email: ANN, events: [event] }), { status: 500 }));
  await at.add(['secret.test'], { source: 'secret', audience: 'internal' });
  await sensor.send(block('secret.test'));
  await at.run('allow', { domain: 'secret.test' });
  for (const hook of hooks) await hook.tried(1);

  await at.account(ANN, { audience: 'public' });
  await at.add(['secret2.test'], { source: 'secret' });
  await at.add(['open.test']);
  await at.publish();
  await sensor.send(block('open.test'));
  await at.run('allow', { domain: 'open.test' });
  at.pass(MINUTE);
  for (const hook of hooks) {
    await hook.tried(2);
    expect(hook.got.map(({ body }) => body.match(/\w+\.test/g))).toEqual([['secret.test'], ['open.test']]);
  }
  expect((await hooks[0].show()).warning).toContain('audience changed');
});

test.each([
  ['sources set', { audience: 'internal' }],
  ['sources remove', {}],
])("after %s, a retry no longer has that source's word", async (name, input) => {
  const at = await hooked();
  await at.account(ANN, { plan: 'pro' });
  const sensor = await sensorOf(at, { email: ANN });
  const [threats, alerts] = [
    await at.hook({ email: ANN, events: ['threat.added'] }),
    await at.hook({ email: ANN, events: ['alert'] }),
  ];
  threats.status = alerts.status = 500;
  await at.stop();
  await at.add('domain,family\nsecret.test,Vidar', { source: 'secret' });
  await at.add(['open.test']);
  await at.restart();
  await sensor.send(block('secret.test'));
  for (const hook of [threats, alerts]) await hook.tried(1);
  await at.run(name, { name: 'secret', ...input });
  at.pass(MINUTE);
  for (const hook of [threats, alerts]) await hook.tried(2);
  expect(threats.domains()).toEqual(['secret.test', 'open.test', 'open.test']);
  expect(threats.got[1].id).not.toBe(threats.got[0].id);
  expect(alerts.alerts().map(({ families }) => families.length)).toEqual([1, 0]);
});

test('one that is further behind than the log goes on from its start, and says so', async () => {
  const at = await hooked();
  const hook = await at.hook({ events: ['threat.added'] });
  await at.run('webhooks set', { id: hook.id, enabled: false });
  await at.add(['lost.test']);
  at.pass(31 * DAY);
  await at.add(['kept.test']);
  await dropHistory(at.ingest);
  await at.run('webhooks set', { id: hook.id, enabled: true });
  await eventually(hook.domains).toEqual(['kept.test']);
  expect((await hook.show()).warning).toContain('further behind');
});

test('a new kind of event starts from now, and a new style applies to what is waiting', async () => {
  const at = await hooked();
  const hook = Object.assign(await at.hook({ events: ['alert'] }), { status: 400 });
  await at.add(['before.test']);
  await at.run('webhooks set', { id: hook.id, events: ['threat.added'] });
  await at.add(names(100));
  await hook.tried(1);
  expect(hook.domains()).not.toContain('before.test');
  hook.status = 200;
  await at.run('webhooks set', { id: hook.id, style: 'slack' });
  await hook.tried(2);
  const { text } = hook.bodies()[1];
  expect(text).toMatch(/^Reefbell listed 100 names:\n(?:\S+\[\.\]test \(malware\)\n){10}and 90 more$/);
});

test("in a chat message, a sensor's name makes no link and no mention", async () => {
  const at = await hooked();
  const { token } = await at.run('sensors add', { name: '<!channel> @here <http://x.test|a&b>' });
  const hook = await at.hook({ style: 'slack', events: ['alert'] });
  await at.add(['bad.test']);
  await at.call('/v1/reports', token, {
    method: 'POST',
    body: JSON.stringify({ batch_id: '1', ...block('bad.test') }),
  });
  await hook.tried(1);
  expect(verify(hook.secret, hook.got[0], at.clock()).text).toContain(
    '&lt;!channel&gt; [at]here &lt;hxxp://x[.]test|a&amp;b&gt;\nbad[.]test (malware) was asked for, and blocked.',
  );
});

test('after a rotation both secrets sign, until the grace period ends', async () => {
  const at = await hooked();
  const hook = await at.hook();
  const { secret } = await at.run('webhooks rotate', { id: hook.id, grace: '1m' });
  await at.run('webhooks test', { id: hook.id });
  for (const each of [secret, hook.secret]) expect(verify(each, hook.got[0], at.clock()).type).toBe('test');
  at.pass(MINUTE);
  await at.run('webhooks test', { id: hook.id });
  verify(secret, hook.got[1], at.clock());
  expect(() => verify(hook.secret, hook.got[1], at.clock())).toThrow('signature');
});

test('an account reaches only its own, within its limits, and they go when it does', async () => {
  const at = await hooked();
  const [ann, bob] = [await at.customer('free'), await at.customer('free', 'bob@example.org')];
  const { url } = await endpoint(OUTSIDE);
  for (const [body, cause] of [
    [{ url: 's3cret' }, 'http or https'],
    [{ url: url.replace('http', 'ftp') }, 'http or https'],
    [{ url: url.replace('//', '//a:%s3cret@') }, 'stray %'],
    [{ url, events: [] }, 'needs an event'],
  ])
    expect((await ann('POST', '', body)).body).toMatchObject({ status: 400, message: expect.stringContaining(cause) });
  expect((await ann('POST', '', { url, email: 'bob@example.org' })).status).toBe(404);
  const ids = [(await ann('POST', '', { url })).body.id, (await ann('POST', '', { url })).body.id];
  expect((await ann('POST', '', { url })).body.message).toContain('2 webhooks');
  expect((await ann('PATCH', `/${ids[0]}`, { events: ['threat.added'] })).body.message).toContain('Pro');

  const operators = await at.hook();
  for (const id of [ids[0], operators.id])
    for (const [method, path = ''] of [['GET'], ['PATCH'], ['DELETE'], ['POST', '/test'], ['POST', '/rotate']])
      expect((await bob(method, `/${id}${path}`)).status).toBe(404);
  expect([(await bob('GET', '')).body.length, (await ann('GET', '')).body.length]).toEqual([0, 2]);

  for (let count = 0; count < 10; count++) expect((await ann('POST', `/${ids[count % 2]}/test`)).status).toBe(200);
  expect((await ann('POST', `/${ids[0]}/test`)).body.message).toContain('10 tests a minute');
  for (let count = 0; count < 50; count++) {
    at.pass(MINUTE);
    await at.run('webhooks test', { id: ids[0] });
  }
  const attempts = () => at.store.query.selectFrom('webhookAttempts').selectAll().execute();
  expect(await attempts()).toHaveLength(50 + 5);

  const closing = await at.account(ANN, {});
  await at.write((session) => closeAccount(session, closing, at.clock()));
  expect([await at.run('webhooks list'), await attempts()]).toMatchObject([[{ id: operators.id }], []]);
});
