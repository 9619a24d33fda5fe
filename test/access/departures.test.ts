import { expect, test } from 'vitest';
import { member, operator, PASSWORD, visitor } from '../support/dashboard.js';
import { operate } from '../support/operate.js';
import { service } from '../support/service.js';
import { endpoint, OUTSIDE, outsideWorld } from '../webhooks/endpoint.js';

const CISO = 'ciso@example.com';
const tokenIn = ({ link }) => link.split('#')[1];

async function withSecret() {
  const at = await service();
  await at.add('domain,tlp\nopen.test,\nsecret.test,amber');
  await at.publish();
  const list = async (secret) => {
    const { status, text } = await at.call(`/${secret.startsWith('sn_') ? 'v1/sensor/list' : 'blocklist.txt'}`, secret);
    return status === 200 ? text.trim().split('\n').sort() : status;
  };
  const accept = (invitation, who = visitor(at)) =>
    who.ask('POST /app/invite/accept', { token: tokenIn(invitation), password: `new ${PASSWORD}` });
  return { ...at, list, accept };
}

test.each([{ operator: true }, { new_owner: true }])(
  'an invitation with %o ends all that a stranger made under the address',
  async (flag) => {
    await outsideWorld();
    const at = await withSecret();
    const stranger = await member(at, CISO);
    const key = await stranger.does('keys create', {});
    const profile = await stranger.ok('POST /app/own/profiles', { name: 'mine' });
    const sensor = await stranger.does('sensors add', { name: 'mine' });
    await stranger.ok('POST /app/own/webhooks', { url: (await endpoint(OUTSIDE)).url, events: ['alert'] });
    expect(await at.list(profile.token)).toEqual(['open.test']);

    expect((await at.accept(await operate(at, 'accounts invite', { email: CISO, ...flag }))).status).toBe(200);
    for (const secret of [key.key, profile.token, sensor.token]) expect(await at.list(secret)).toBe(401);
    expect([await operate(at, 'profiles list'), await operate(at, 'webhooks list')]).toEqual([[], []]);
    expect((await stranger.ok('GET /app/site')).account).toBeNull();
  },
);

test('an ordinary invitation, which resets a password, ends no key', async () => {
  const at = await withSecret();
  const key = await (await member(at, CISO)).does('keys create', {});
  await at.accept(await operate(at, 'accounts invite', { email: CISO }));
  expect(await at.list(key.key)).toEqual(['open.test']);
});

async function secondOperator() {
  const at = await withSecret();
  await at.account('first@example.org', { operator: 1 });
  const op = await operator(at);
  const made = {
    profile: await op.run('profiles add', { name: 'internal' }),
    customer: await op.run('profiles add', { name: 'public', email: 'customer@example.org' }),
    sensor: await op.run('sensors add', { name: 'theirs' }),
    webhook: await op.run('webhooks add', { url: (await endpoint()).url }),
    invitation: await op.run('accounts invite', { email: 'friend@example.org', operator: true }),
    key: await op.run('keys create', { email: 'op@example.org', admin: true }),
  };
  return { at, op, ...made };
}

test.each([{ operator: false, suspend: true }, { operator: false }, { suspend: true }])(
  'after %o, what an operator made ends, and public profiles keep working',
  async (change) => {
    const { at, profile, customer, sensor, webhook, invitation, key } = await secondOperator();
    expect(await at.list(profile.token)).toContain('secret.test');
    const { made } = await operate(at, 'accounts set', { email: 'op@example.org', ...change });

    expect([await at.list(profile.token), await at.list(sensor.token)]).toEqual([401, 401]);
    expect((await operate(at, 'profiles show', { id: profile.id })).tsig.secret).not.toBe(profile.tsig.secret);
    expect(await at.list(customer.token)).toEqual(['open.test']);
    expect(await operate(at, 'webhooks list')).toMatchObject([{ id: webhook.id, enabled: false }]);
    expect((await at.accept(invitation)).status).toBe(400);
    expect((await operate(at, 'keys list')).find(({ id }) => id === key.id).status).toBe('revoked');
    expect(made.map(({ kind, ended }) => `${kind} ${ended}`).sort()).toEqual([
      'invitation true',
      'key true',
      'profile false',
      'profile true',
      'sensor true',
      'webhook true',
    ]);
  },
);

test('with keep, a departure lists what was made and ends nothing', async () => {
  const { at, profile, sensor } = await secondOperator();
  const { made } = await operate(at, 'accounts set', { email: 'op@example.org', operator: false, keep: true });
  expect(made.map(({ ended }) => ended)).toEqual(Array(6).fill(false));
  for (const { token } of [profile, sensor]) expect(await at.list(token)).toContain('secret.test');
});

test('an operator who deletes their own account ends what they made, and the last operator may not', async () => {
  const { at, op, profile, sensor, invitation } = await secondOperator();
  await op.does('sign-in delete', { password: PASSWORD });
  expect([await at.list(profile.token), await at.list(sensor.token), (await at.accept(invitation)).status]).toEqual([
    401, 401, 400,
  ]);
  expect(await operate(at, 'webhooks list')).toMatchObject([{ enabled: false }]);

  const alone = await operator(await service());
  expect((await alone.tries('sign-in delete', { password: PASSWORD })).body.message).toMatch(/last operator/);
});
