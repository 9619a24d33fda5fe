import { expect, test } from 'vitest';
import { DAY, MINUTE } from '../../src/core/time.js';
import { operate } from '../support/operate.js';
import { sensorOf } from '../support/sensors.js';
import { service } from '../support/service.js';

/** Keeps what a bouncer would hold, with each ban's end. */
function bouncerAt(at, token) {
  const bans = new Map();
  let query = '?startup=true';
  return async () => {
    const { body } = await at.call(`/crowdsec/v1/decisions/stream${query}`, undefined, {
      headers: { 'x-api-key': token },
    });
    query = '';
    for (const [value, end] of bans) if (end <= at.clock()) bans.delete(value);
    for (const { value } of body.deleted ?? []) bans.delete(value);
    for (const { value, duration } of body.new ?? []) {
      const [hours, minutes, seconds] = duration.split(/\D/).map(Number);
      bans.set(value, at.clock() + 1000 * (3600 * hours + 60 * minutes + seconds));
    }
    return [...bans.keys()].sort();
  };
}

test('a bouncer needs a paid token, and can ask about one address', async () => {
  const at = await service();
  await at.add(['203.0.113.0/24']);
  const ask = (ip, token) => at.call(`/crowdsec/v1/decisions?ip=${ip}`, undefined, { headers: { 'x-api-key': token } });
  const { secret } = await at.key('pro', 'list');
  expect((await ask('203.0.113.7', secret)).body).toMatchObject([
    { type: 'ban', scope: 'Range', value: '203.0.113.0/24' },
  ]);
  expect((await ask('198.51.100.7', secret)).text).toBe('null');
  expect((await ask('203.0.113.7', 'wrong')).status).toBe(401);
  expect((await ask('203.0.113.7', (await at.key('free', 'list')).secret)).status).toBe(403);
});

test("a bouncer follows its profile's types and its owner's audience, and its bans are renewed", async () => {
  const at = await service();
  await at.add(['203.0.113.1']);
  await at.add(['203.0.113.2'], { source: 'crawlers', type: 'crawler' });
  await at.add(['203.0.113.3'], { source: 'secret', audience: 'internal' });
  const email = 'enterprise@example.org';
  const { id, token } = await operate(at, 'profiles add', { name: 'office', email });
  const poll = bouncerAt(at, token);
  expect(await poll()).toEqual(['203.0.113.1']);
  await at.account(email, { audience: 'internal' });
  expect(await poll()).toEqual(['203.0.113.1', '203.0.113.3']);
  await at.account(email, { audience: 'public' });
  expect(await poll()).toEqual(['203.0.113.1']);
  await operate(at, 'profiles set', { id, type: ['crawler'] });
  expect(await poll()).toEqual(['203.0.113.2']);
  at.pass(7 * DAY + MINUTE);
  expect(await poll()).toEqual(['203.0.113.2']);
});

test("an agent signs in with a sensor's token, and its simulated alerts and private addresses list nothing", async () => {
  const at = await service();
  const { token } = await sensorOf(at);
  const post = (path, key, body) =>
    at.call(`/crowdsec/v1/${path}`, key, { method: 'POST', body: JSON.stringify(body) });
  expect((await post('watchers/login', undefined, { machine_id: 'web', password: 'wrong' })).status).toBe(401);
  const { body } = await post('watchers/login', undefined, { machine_id: 'web', password: token });
  const alert = (value, scenario, simulated = false) => ({
    scenario: `crowdsecurity/${scenario}`,
    simulated,
    source: { scope: 'Ip', value },
  });
  const alerts = [
    alert('203.0.113.1', 'ssh-bf'),
    alert('203.0.113.2', 'http-probing'),
    alert('203.0.113.3', 'ssh-bf', true),
    alert('10.0.0.4', 'ssh-bf'),
  ];
  expect((await post('alerts', body.token, alerts)).status).toBe(201);
  expect((await at.threats('internal', 'address')).map(({ value, type }) => `${value} ${type}`)).toEqual([
    '203.0.113.1 exploit',
    '203.0.113.2 crawler',
  ]);
});
