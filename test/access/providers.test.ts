import { expect, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { DAY, HOUR } from '../../src/core/time.js';
import { parseUpstream } from '../../src/dns/upstream/address.js';
import { decoded, OPEN, outcomeOf, queryFor, upstream } from '../resolver/support.js';
import { member } from '../support/dashboard.js';
import { operate } from '../support/operate.js';
import { sensorOf } from '../support/sensors.js';
import { service } from '../support/service.js';
import { transfer } from '../support/transfer.js';
import { invited, manager } from './team-support.js';

const [MSP, ONE, TWO, TECH] = ['msp', 'one', 'two', 'tech'].map((name) => `${name}@example.org`);
const HIT = { hits: [{ domain: 'bad.test', outcome: 'reached', count: 1 }] };

async function provider(settings = {}, plan = 'pro') {
  const at = await service(settings);
  await operate(at, 'accounts set', { email: MSP, plan });
  const msp = await manager(at, MSP);
  const add = async (customer, more = {}) =>
    (await msp.does('customers add', { customer, name: customer.split('@')[0], ...more })).profile;
  return { at, msp, add };
}

test('only a paid account makes customers, and never out of an address that the service knows', async () => {
  const { at, msp, add } = await provider();
  const free = await member(at);
  expect((await free.tries('customers add', { customer: ONE, name: 'x' })).status).toBe(403);
  await expect(add('ann@example.org')).rejects.toThrow(/known to this service/);
  const profile = await add(ONE);
  expect(await msp.does('customers list')).toMatchObject([
    { email: ONE, profiles: [{ id: profile.id }], is_set_up: false },
  ]);

  const login = await invited(at, msp, ONE, 'viewer', { email: ONE });
  expect((await login.does('profiles list')).map(({ id }) => id)).toEqual([profile.id]);
  expect([
    (await login.tries('profiles remove', profile)).status,
    (await login.tries('profiles list', { email: MSP })).status,
  ]).toEqual([403, 404]);
  expect(await msp.does('customers remove', { customer: ONE })).toMatchObject({ deleted: true });
  expect([(await at.call(`/blocklist.txt?token=${profile.token}`)).status, (await login.tries('me')).status]).toEqual([
    401, 401,
  ]);
});

test('a person who is limited to some customers has no role in the others, nor in the provider itself', async () => {
  const { at, msp, add } = await provider();
  const shared = await msp.does('profiles add', { name: 'shared' });
  const [one, two] = [await add(ONE, { parent: shared.id }), await add(TWO)];
  await operate(at, 'members add', { email: MSP, person: TECH, role: 'owner', only: [ONE] });
  const tech = await manager(at, TECH);
  expect((await tech.does('profiles list')).map(({ id }) => id)).toEqual([one.id]);
  const statuses = [one, two, shared].map(({ id }) => tech.status('profiles allow', { id, domain: 'x.test' }));
  expect(await Promise.all(statuses)).toEqual([200, 404, 404]);
  expect(await tech.status('members set', { email: MSP, person: TECH, only: [] })).toBe(404);
  await expect(msp.does('members set', { person: MSP, only: [ONE] })).rejects.toThrow(/must always have an owner/);
  // With its only customer gone, the limit is to nothing, and not to everything.
  await msp.does('customers remove', { customer: ONE });
  expect(await tech.does('profiles list')).toEqual([]);
});

test("customers share their provider's plan and its numbers, and lose the plan with the provider", async () => {
  const { at, msp, add } = await provider();
  const profile = await add(ONE);
  await operate(at, 'accounts set', { email: MSP, per_minute: 3 });
  const keys = [await msp.does('keys create'), await msp.does('keys create', { email: ONE })];
  const statuses = [];
  for (const turn of [0, 1, 0, 1]) statuses.push((await at.call('/v1/threats/ip/203.0.113.1', keys[turn].key)).status);
  expect(statuses).toEqual([200, 200, 200, 429]);
  for (let made = 1; made < 100; made++) await msp.does('profiles add', { name: 'p', email: made % 2 ? MSP : ONE });
  await expect(add(TWO)).rejects.toThrow(/100 profiles/);
  await expect(operate(at, 'accounts set', { email: ONE, plan: 'enterprise' })).rejects.toThrow(
    /plan and the limits of its provider/,
  );

  await at.account(MSP, { plan: 'free' });
  expect((await at.call('/v1/threats/ip/203.0.113.1', keys[1].key)).status).toBe(403);
  expect(Date.parse((await msp.does('profiles show', profile)).resolves_until)).toBe(at.clock() + 14 * DAY);
  await at.account(MSP, { plan: 'pro' });
  expect((await msp.does('profiles show', profile)).resolves_until).toBeNull();
});

test('no audience passes between a provider and its customer', async () => {
  const { at, msp, add } = await provider();
  await at.add('bad.test', { audience: 'internal' });
  const set = (email, input) => operate(at, 'accounts set', { email, ...input });
  const own = await msp.does('profiles add', { name: 'shared' });
  const one = await add(ONE, { parent: own.id });
  await expect(set(ONE, { audience: 'internal' })).rejects.toThrow(/can't have a public provider/);
  await set(TWO, { plan: 'pro', audience: 'internal' });
  await expect(set(TWO, { provider: MSP })).rejects.toThrow(/can't have a public provider/);
  await set(MSP, { audience: 'internal' });
  await at.publish();
  const listOf = async ({ token }) => (await at.call(`/blocklist.txt?token=${token}`)).text;
  expect([await listOf(own), await listOf(one)]).toEqual(['bad.test\n', '']);
  expect(await msp.does('profiles explain', { id: one.id, domain: 'bad.test' })).toMatchObject({
    blocked: false,
    threat: null,
  });

  await set(ONE, { audience: 'internal' });
  await (await sensorOf(at, { email: ONE })).send(HIT);
  expect(await msp.does('customers list')).toMatchObject([{ open_alerts: 1 }]);
  await expect(set(MSP, { audience: 'public' })).rejects.toThrow(/Make the customer one@example.org public first/);
  await set(MSP, { operator: true });
  await at.account('other@example.org', { operator: 1 });
  await set(MSP, { operator: false });
  const again = await manager(at, MSP);
  expect([await again.does('customers list'), (await again.does('alerts list')).data]).toMatchObject([
    [{ open_alerts: 0 }],
    [],
  ]);
  await expect(set('other@example.org', { provider: MSP })).rejects.toThrow(/would become operators/);
});

test("a provider's and its customers' sensors are one owner, also when an account becomes a customer later", async () => {
  const { at, msp, add } = await provider();
  await add(ONE);
  const report = async (email, domain) =>
    (await sensorOf(at, { email })).send({ reports: [{ domain, type: 'malware', confidence: 1 }] });
  for (const email of [MSP, ONE]) await report(email, 'family.test');
  for (const email of [ONE, TWO]) await report(email, 'apart.test');
  expect(await at.listed()).toEqual(['apart.test']);
  await operate(at, 'accounts set', { email: TWO, provider: MSP });
  expect(await at.listed()).toEqual([]);
  expect(await msp.does('sensors add', { name: 'new', email: ONE })).toMatchObject({ status: 'pending' });
  expect(await msp.does('customers remove', { customer: TWO })).toMatchObject({ deleted: false });
  expect([await msp.status('profiles list', { email: TWO }), await at.listed()]).toEqual([404, []]);
});

test('the customers that need attention come first', async () => {
  const { at, msp, add } = await provider();
  const profiles = {};
  for (const name of ['a-fine', 'b-behind', 'c-silent', 'd-infected'])
    profiles[name] = await add(`${name}@example.org`);
  const fetchList = ({ token }) => at.call(`/blocklist.txt?token=${token}`);
  await fetchList(profiles['b-behind']);
  await (await sensorOf(at, { email: 'c-silent@example.org' })).send({});
  at.pass(26 * HOUR);
  await at.add(['bad.test'], { type: 'botnet' });
  await at.publish();
  await fetchList(profiles['a-fine']);
  await (await sensorOf(at, { email: 'd-infected@example.org' })).send(HIT);
  await expect
    .poll(() => msp.does('customers list'), { timeout: 30_000 })
    .toMatchObject([
      { name: 'd-infected', urgent_alerts: 1 },
      { name: 'c-silent', silent_sensors: 1 },
      { name: 'b-behind', resolvers_behind: 1, needs_attention: true },
      { name: 'a-fine', is_set_up: true, needs_attention: false },
    ]);
});

test("a parent's change reaches its descendants' lists, zones and resolver, and their own entries win", async () => {
  const filter = { filter: `127.0.0.1:${await freePort()}`, upstream: [parseUpstream((await upstream()).address)] };
  const { at, msp, add } = await provider({ ...filter, dns: `127.0.0.1:${await freePort()}` });
  await at.add(['bad.test'], { type: 'malware' });
  const top = await msp.does('profiles add', { name: 'All customers' });
  const middle = await msp.does('profiles add', { name: 'Schools', parent: top.id });
  const child = await add(ONE, { parent: middle.id });
  async function doh(name) {
    const response = await fetch(
      `${at.url()}/dns-query/${child.resolver_id}?dns=${queryFor(name).toString('base64url')}`,
    );
    return outcomeOf(decoded(Buffer.from(await response.arrayBuffer())));
  }
  const list = async () => (await at.call(`/blocklist.txt?token=${child.token}`)).text;
  const explain = (domain) => msp.does('profiles explain', { id: child.id, domain });
  const { serial } = await transfer(at, child);

  await msp.does('profiles block', { id: top.id, domain: 'games.test' });
  expect([await list(), await doh('www.games.test')]).toEqual(['bad.test\ngames.test\n', 'blocked']);
  expect(await transfer(at, child, serial)).toMatchObject({ isWhole: false, added: ['games.test'] });
  expect(await explain('games.test')).toMatchObject({
    why: 'The parent profile "All customers" blocks games.test.',
    decided_by: { id: top.id },
  });
  await msp.does('profiles allow', { id: child.id, domain: 'chess.games.test' });
  expect([await doh('chess.games.test'), await doh('other.games.test')]).toEqual([OPEN, 'blocked']);

  await msp.does('profiles set', { id: top.id, type: ['phishing'] });
  expect([await list(), await doh('bad.test')]).toEqual(['games.test\n', OPEN]);
  expect((await explain('bad.test')).why).toMatch(/filter of the parent profile "All customers"/);
  await expect(msp.does('profiles set', { id: child.id, type: ['botnet'] })).rejects.toThrow(/filter from its parent/);

  for (const parent of [top, middle])
    await expect(msp.does('profiles set', { id: top.id, parent: parent.id })).rejects.toThrow(/from itself/);
  await expect(msp.does('profiles set', { id: top.id, parent: child.id })).rejects.toThrow(
    /same account, or to its provider/,
  );
  await expect(msp.does('profiles remove', middle)).rejects.toThrow(/is the parent of 1 profile/);

  // A customer that leaves no longer follows its provider's changes.
  await operate(at, 'accounts set', { email: ONE, provider: 'none' });
  expect([await list(), await doh('games.test'), (await transfer(at, child, serial)).isWhole]).toEqual([
    '',
    OPEN,
    true,
  ]);
});

test("a limited owner can't lift the limit, and a provider can't make accounts that stand alone", async () => {
  const { at, msp, add } = await provider();
  for (const customer of [ONE, TWO]) await add(customer);
  await operate(at, 'members add', { email: MSP, person: TECH, role: 'owner', only: [MSP, ONE] });
  const tech = await manager(at, TECH);
  expect([
    await tech.status('members set', { email: MSP, person: TECH, only: [] }),
    await tech.status('customers remove', { customer: TWO }),
  ]).toEqual([403, 404]);

  await invited(at, msp, 'alias@example.org', 'owner', { email: ONE });
  await expect(msp.does('customers remove', { customer: ONE })).rejects.toThrow(/ask the operator/);

  // The provider chooses the password at its customer's address, and must not own the account after losing the customer.
  const login = await invited(at, msp, TWO, 'viewer', { email: TWO });
  await operate(at, 'accounts set', { email: 'next@example.org', plan: 'pro' });
  await operate(at, 'accounts set', { email: TWO, provider: 'next@example.org' });
  expect((await login.does('me')).accounts).toMatchObject([{ role: 'viewer' }]);
  await operate(at, 'accounts set', { email: TWO, provider: 'none' });
  expect((await login.tries('me')).status).toBe(401);
});
