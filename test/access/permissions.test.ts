// Tries every operation of the route table as every role, against the caller's own account, a customer's and a stranger's.
import { expect, test } from 'vitest';
import { OPERATION_SCHEMAS } from '../../src/contract/admin/index.js';
import { PERMISSIONS } from '../../src/contract/admin/permissions.js';
import { ACCOUNT_ROUTES, ADMIN_ROUTES, OPERATION_ROUTES, requestFor } from '../../src/contract/admin/routes.js';
import { principalOf } from '../../src/core/principal.js';
import { MINUTE } from '../../src/core/time.js';
import { perform } from '../../src/operations/admin/perform.js';
import { findAccount } from '../../src/store/accounts.js';
import { operate } from '../support/operate.js';
import { sensorOf } from '../support/sensors.js';
import { service } from '../support/service.js';
import { manager } from './team-support.js';

const ROLES = ['viewer', 'technician', 'owner'];
const PATIENT = { timeout: 300_000 };

const profile =
  (more = {}) =>
  ({ profile }) => ({ id: profile, ...more });
const byId = (kind) => (things) => ({ id: things[kind] });
const account =
  (more = {}) =>
  ({ email }) => ({ email, ...more });
const DOMAIN = { domain: 'x.test' };
const WRONG = { password: 'not the password' };

/**
 * The rules as the manual states them, written apart from the product's own table. A row gives the lowest role, what a
 * lower role is answered, and the input. A list answers a lower role with no rows. The rows run in this order.
 */
const ON_AN_ACCOUNT = {
  'profiles list': ['viewer', [], account()],
  'sensors list': ['viewer', [], account()],
  'alerts list': ['viewer', [], account()],
  'alerts summary': ['viewer', [], account()],
  'customers list': ['viewer', [], account()],
  'profiles show': ['viewer', 404, profile()],
  'profiles explain': ['viewer', 404, profile(DOMAIN)],
  'profiles activity': ['viewer', 404, profile()],
  'profiles test': ['viewer', 404, profile({ code: 'a'.repeat(16) })],
  'profiles add': ['technician', 403, account({ name: 'new' })],
  'profiles set': ['technician', 403, profile({ name: 'renamed' })],
  'profiles rotate': ['technician', 403, profile()],
  'profiles unlink': ['technician', 403, profile()],
  'profiles dismiss': ['technician', 403, profile({ domain: 'asked.test' })],
  'profiles allow': ['technician', 403, profile(DOMAIN)],
  'profiles allow --remove': ['technician', 403, profile(DOMAIN)],
  'profiles block': ['technician', 403, profile(DOMAIN)],
  'profiles block --remove': ['technician', 403, profile(DOMAIN)],
  'alerts close': ['technician', 403, byId('alert')],
  'alerts reopen': ['technician', 403, byId('alert')],
  'sensors add': ['technician', 403, account({ name: 'new' })],
  'sensors tie': ['technician', 403, byId('sensor')],
  'sensors rotate': ['technician', 403, byId('sensor')],
  'sensors revoke': ['technician', 403, byId('sensor')],
  'profiles remove': ['owner', 403, profile()],
  'watch list': ['viewer', 404, account()],
  'watch matches': ['viewer', 404, account()],
  'watch evidence': ['viewer', 404, account({ name: 'bad.test' })],
  'watch owned': ['viewer', 404, account()],
  'watch own': ['technician', 403, account(DOMAIN)],
  'watch disown': ['technician', 403, account(DOMAIN)],
  'watch add': ['owner', 403, account(DOMAIN)],
  'watch remove': ['owner', 403, account(DOMAIN)],
  'keys list': ['owner', [], account()],
  'keys create': ['owner', 403, account()],
  'keys rename': ['owner', 404, byId('key')],
  'keys rotate': ['owner', 404, byId('key')],
  'keys revoke': ['owner', 404, byId('key')],
  'webhooks list': ['owner', [], account()],
  'webhooks add': ['owner', 403, account({ url: 'not a URL' }), /not an http/],
  'webhooks show': ['owner', 404, byId('webhook')],
  'webhooks set': ['owner', 404, byId('webhook')],
  'webhooks test': ['owner', 404, byId('webhook')],
  'webhooks rotate': ['owner', 404, byId('webhook')],
  'webhooks remove': ['owner', 404, byId('webhook')],
  'members list': ['owner', [], account()],
  'invitations list': ['owner', [], account()],
  'invitations withdraw': ['owner', 404, byId('invitation')],
  'members invite': ['owner', 403, account({ person: 'new@example.org', role: 'viewer' })],
  'members set': ['owner', 403, account({ person: 'spare@example.org', role: 'technician' })],
  'members remove': ['owner', 403, account({ person: 'spare@example.org' })],
  'customers add': [
    'owner',
    403,
    account({ customer: 'spare@example.org', name: 'x' }),
    /known to this service|customer itself/,
  ],
  'accounts settings': ['owner', 403, account({ name: 'renamed' })],
  'accounts log': ['owner', 404, account()],
  'accounts usage': ['owner', 404, account()],
  'billing checkout': ['owner', 403, account(), /takes no payments/],
  'billing portal': ['owner', 403, account(), /takes no payments/],
  'billing refresh': ['owner', 403, account(), /takes no payments/],
  'account delete': ['owner', 403, account(WRONG), /password is wrong/],
  'customers remove': ['owner', 403, ({ customer }) => ({ customer })],
};

/** Any person runs these, and they name no account whose data could show. */
const ON_ONESELF = {
  me: [{}],
  'alerts mail': [{}],
  'password change': [{ current: WRONG.password, ...WRONG }, /password is wrong/],
  'sign-in delete': [WRONG, /password is wrong/],
  'invitation accept': [{ token: 'x' }, /has expired/],
  'second factor begin': [WRONG, /password is wrong/],
  'second factor confirm': [{ code: '1' }, /No second factor/],
  'second factor codes': [{ ...WRONG, code: '1' }, /password is wrong/],
  'second factor remove': [{ ...WRONG, code: '1' }, /password is wrong/],
  'account open': [{}],
  'account leave': [{ email: 'own@example.org' }],
};

/** The lowest role in an operator's account. */
const ON_THE_SERVICE = {
  viewer: [
    'overview',
    'threats',
    'explain',
    'effects',
    'allows list',
    'held list',
    'held releases',
    'review list',
    'appeals list',
    'campaigns list',
    'campaigns show',
    'campaigns dismissed',
  ],
  technician: [
    'review confirm',
    'review dismiss',
    'review restore',
    'held release',
    'held unrelease',
    'appeals decide',
    'context approve',
    'campaigns confirm',
    'campaigns dismiss',
    'campaigns restore',
    'campaigns learn',
    'allow',
    'allow --remove',
  ],
  owner: [
    ...['import', 'protection list', 'protect', 'protect --remove', 'log', 'checklist hide'],
    ...[
      'policy show',
      'policy set',
      'policy reset',
      'sources list',
      'sources set',
      'sources remove',
      'feeds catalogue',
    ],
    ...[
      'feeds enable',
      'feeds list',
      'feeds add',
      'feeds set',
      'feeds pull',
      'feeds remove',
      'sensors set',
      'sensors approve',
    ],
    ...['accounts list', 'accounts set', 'accounts invite', 'members add'],
  ],
};

const reaches = (role, least) => ROLES.indexOf(role) >= ROLES.indexOf(least);

test('every operation has a row here, and a row in the permission table', () => {
  const forPeople = [...Object.keys(ON_AN_ACCOUNT), ...Object.keys(ON_ONESELF)];
  expect(forPeople.sort()).toEqual(Object.keys(ACCOUNT_ROUTES).sort());
  expect([...forPeople, ...Object.values(ON_THE_SERVICE).flat()].sort()).toEqual(Object.keys(OPERATION_ROUTES).sort());
  expect(Object.keys(PERMISSIONS).sort()).toEqual(Object.keys(OPERATION_ROUTES).sort());
});

/** Gives an account one of everything. */
async function furnish(at, email, customer) {
  const run = (name, input) => operate(at, name, { email, ...input });
  const { id: profile, ...secrets } = await run('profiles add', { name: 'p' });
  await at.write((session) =>
    session.upsert('allowRequests', [{ profileId: profile, domain: 'asked.test', message: '', askedAt: 1 }]),
  );
  await run('watch add', { domain: 'bad.example' });
  const site = await sensorOf(at, { email });
  await site.send({ hits: [{ domain: 'bad.test', outcome: 'blocked', count: 1 }] });
  await run('members add', { person: 'spare@example.org', role: 'viewer' });
  await run('members invite', { person: 'invited@example.org', role: 'viewer' });
  // The address is private, so the test of this webhook is refused before any packet leaves.
  const { id: webhook, secret } = await operate(at, 'webhooks add', { url: 'http://127.0.0.1:9/' });
  const { id: accountId } = await findAccount(at.store, email);
  await at.write(({ query }) =>
    query.updateTable('webhooks').set({ accountId, disabledReason: 'off' }).where('id', '=', webhook).execute(),
  );
  return {
    ...{ email, customer, profile, webhook, sensor: site.sensor.id, key: (await run('keys create')).id },
    alert: (await run('alerts list')).data[0].id,
    invitation: (await run('invitations list'))[0].id,
    secrets: [secrets.token, secrets.tsig.secret, secrets.resolver_id, secrets.link_url.split('/').at(-1), secret],
  };
}

test.for(ROLES)("a %s's manage key does what the role allows, and nothing to a stranger", PATIENT, async (role) => {
  const at = await service();
  await at.add(['bad.test']);
  const provide = async (email, ...customers) => {
    await operate(at, 'accounts set', { email, plan: 'pro' });
    for (const customer of customers) await operate(at, 'customers add', { email, customer, name: 'c' });
  };
  await provide('own@example.org', 'customer@example.org', 'leaving@example.org');
  await provide('stranger@example.org', 'theirs@example.org');
  const places = {
    own: await furnish(at, 'own@example.org', 'leaving@example.org'),
    customer: await furnish(at, 'customer@example.org', 'customer@example.org'),
    stranger: await furnish(at, 'stranger@example.org', 'theirs@example.org'),
  };
  await operate(at, 'members add', { email: 'own@example.org', person: 'me@example.org', role });
  const { key } = await manager(at, 'me@example.org');

  function attempt(name, input) {
    // Guesses of a password are limited for each minute.
    at.pass(MINUTE);
    const { method, path, query = {}, body } = requestFor(name, input);
    const headers = { 'content-type': 'application/json' };
    return at.call(`/v1/account${path}?${new URLSearchParams(query)}`, key, {
      method,
      headers,
      body: JSON.stringify(body),
    });
  }
  const expectAllowed = ({ status, body }, fault, about) =>
    fault
      ? expect([status, body.message], about).toEqual([400, expect.stringMatching(fault)])
      : expect([status, body.message ?? ''], about).toEqual([200, '']);

  for (const [place, things] of Object.entries(places)) {
    for (const [name, [least, otherwise, inputFor, fault]] of Object.entries(ON_AN_ACCOUNT)) {
      const about = `${name} at ${place}`;
      const answer = await attempt(name, inputFor(things));
      const rows = [answer.body.data ?? answer.body.sites ?? answer.body]
        .flat()
        .filter(({ kind }) => kind !== 'manage');
      if (place === 'stranger') expect(answer.status, about).toBe(404);
      else if (reaches(role, least)) expectAllowed(answer, fault, about);
      else if (Array.isArray(otherwise)) expect([answer.status, rows], about).toEqual([200, []]);
      else expect(answer.status, about).toBe(otherwise);
      if (place !== 'stranger' && reaches(role, least) && Array.isArray(otherwise)) expect(rows, about).not.toEqual([]);
      if (role === 'viewer' || place === 'stranger')
        expect(
          things.secrets.filter((secret) => answer.text.includes(secret)),
          about,
        ).toEqual([]);
    }
  }
  for (const name of Object.keys(ON_AN_ACCOUNT).filter((own) => Array.isArray(ON_AN_ACCOUNT[own][1])))
    expect((await attempt(name, {})).text, name).not.toMatch(/stranger@|theirs@/);
  for (const [name, [input, fault]] of Object.entries(ON_ONESELF))
    expectAllowed(await attempt(name, input), fault, name);
});

test('a manage key opens /v1/account and nothing else, and no other key opens /v1/account', async () => {
  const at = await service();
  await at.account('op@example.org', { operator: 1 });
  const { key } = await manager(at, 'op@example.org');
  const others = await Promise.all(
    ['live', 'test', 'list', 'admin'].map((kind) => at.key('pro', kind, 'op@example.org')),
  );
  for (const path of [
    '/v1/threats/recent',
    '/blocklist.txt',
    '/v1/profiles',
    '/v1/alerts',
    '/v1/admin/overview',
    '/metrics',
  ]) {
    at.pass(MINUTE);
    expect([401, 403], path).toContain((await at.call(path, key)).status);
  }
  for (const { secret } of others) expect([401, 403]).toContain((await at.call('/v1/account/profiles', secret)).status);
  expect((await at.call('/v1/account/profiles', key)).headers['x-ratelimit-limit']).toBe('6000');
  // Rotating an admin key would hand the manage key the whole service.
  expect((await at.call(`/v1/account/keys/${others[3].key.id}/rotate`, key, { method: 'POST' })).status).toBe(404);
  const { paths } = (await at.call('/openapi.json')).body;
  for (const [method, path] of Object.values(ACCOUNT_ROUTES).map((route) => route.split(' ')))
    expect(paths[`/v1/account${path.replace(/:(\w+)/g, '{$1}')}`]?.[method.toLowerCase()], path).toBeDefined();
});

/** The least input that a schema accepts. Nothing by that name exists, so no operation reaches out. */
function leastFor(schema) {
  if (schema.enum) return schema.enum[0];
  if (schema.properties)
    return Object.fromEntries((schema.required ?? []).map((name) => [name, leastFor(schema.properties[name])]));
  return { string: 'x', array: [], boolean: false }[schema.type] ?? schema.minimum ?? {};
}

test("the service's own operations go by the role in an operator's account", PATIENT, async () => {
  const at = await service();
  for (const [email, operator] of [
    ['op@example.org', 1],
    ['own@example.org', 0],
  ]) {
    const team = await at.account(email, { operator, plan: 'pro' });
    for (const role of ROLES) {
      const person = `${role}.${email}`;
      await operate(at, 'members add', { email, person, role });
      for (const via of ['console', 'dashboard']) {
        const principal = principalOf(team, via, await findAccount(at.store, person));
        for (const [least, names] of Object.entries(ON_THE_SERVICE)) {
          for (const name of names) {
            expect(ADMIN_ROUTES).toHaveProperty([name]);
            const order = {
              name,
              input: leastFor(OPERATION_SCHEMAS[name].input),
              principal,
              actor: person,
              circumstances: { file: '/nowhere' },
            };
            const refusal = await perform(at.ingest, order).then(
              () => '',
              (error) => error.constructor.name,
            );
            expect(refusal === 'Forbidden', `${name} as ${person} by ${via}`).toBe(
              !(operator && via === 'console' && reaches(role, least)),
            );
          }
        }
      }
    }
  }
});
