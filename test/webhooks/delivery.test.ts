import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE, SECOND } from '../../src/core/time.js';
import { network } from '../../src/operations/webhooks/destination.js';
import { dropHistory } from '../support/retention.js';
import { sensorOf } from '../support/sensors.js';
import { node } from '../support/service.js';
import { names } from '../support/temp.js';
import { eventually } from '../support/world.js';
import { verify } from './endpoint.js';
import { ANN, block, hooked } from './hooked.js';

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
