import { expect, test } from 'vitest';
import { closeAccount } from '../../src/access/closing.js';
import { MINUTE } from '../../src/core/time.js';
import { sensorOf } from '../support/sensors.js';
import { eventually } from '../support/world.js';
import { endpoint, OUTSIDE, verify } from './endpoint.js';
import { ANN, block, hooked } from './hooked.js';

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
