import { expect, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { DAY } from '../../src/core/time.js';
import { parseUpstream } from '../../src/dns/upstream/address.js';
import { operate } from '../support/operate.js';
import { service } from '../support/service.js';
import { mailServer } from '../support/smtp.js';
import { eventually } from '../support/world.js';
import { decoded, OPEN, outcomeOf, queryFor, upstream } from './support.js';

async function provider(settings = {}) {
  const filter = { filter: `127.0.0.1:${await freePort()}`, upstream: [parseUpstream((await upstream()).address)] };
  const at = await service({ ...filter, trustProxy: ['127.0.0.1/32'], ...settings });
  async function customer(name, plan = 'pro') {
    await at.account(`${name}@example.org`, { plan });
    return operate(at, 'profiles add', { name, email: `${name}@example.org` });
  }
  async function doh(id, name = 'x.test') {
    const response = await fetch(`${at.url()}/dns-query/${id}?dns=${queryFor(name).toString('base64url')}`);
    return response.ok ? outcomeOf(decoded(Buffer.from(await response.arrayBuffer()))) : response.status;
  }
  const link = ({ link_url }, address) =>
    at.call(new URL(link_url).pathname, undefined, { method: 'POST', headers: { 'x-forwarded-for': address } });
  return { at, customer, doh, link };
}

test('the server resolves for paid accounts, and for 14 days after a plan ends, of which the owner is told', async () => {
  const smtp = await mailServer();
  const { at, customer, doh } = await provider({
    smtpUrl: `smtp://127.0.0.1:${smtp.port}`,
    mailFrom: 'reefbell@example.org',
  });
  const [ann, free] = [await customer('ann'), await customer('free', 'free')];
  expect([await doh(ann.resolver_id), await doh(free.resolver_id), await doh('unknown'), await doh(ann.token)]).toEqual(
    [OPEN, 404, 404, 404],
  );
  expect((await at.call(`/blocklist.txt?token=${ann.resolver_id}`)).status).toBe(401);

  await at.account('ann@example.org', { plan: 'free' });
  await eventually(() => smtp.mails.join()).toMatch(/ann@example.org.*stop resolving.*until 2030-03-18/s);
  at.pass(14 * DAY - 1000);
  expect(await doh(ann.resolver_id)).toBe(OPEN);
  at.pass(1000);
  await eventually(() => doh(ann.resolver_id)).toBe(404);
  await at.account('ann@example.org', { plan: 'pro' });
  expect(await doh(ann.resolver_id)).toBe(OPEN);
  await at.account('ann@example.org', { suspended: 1 });
  expect(await doh(ann.resolver_id)).toBe(404);
});

test('a resolver id outlasts a new token, and follows its account to another audience', async () => {
  const { at, customer, doh } = await provider();
  const { id, resolver_id } = await customer('ann');
  await at.add('secret.test', { audience: 'internal' });
  await operate(at, 'profiles rotate', { id });
  for (const [audience, outcome] of [
    ['public', OPEN],
    ['internal', 'blocked'],
    ['public', OPEN],
  ]) {
    await at.account('ann@example.org', { audience });
    expect(await doh(resolver_id, 'secret.test')).toBe(outcome);
  }
  const rotated = await operate(at, 'profiles rotate', { id, resolver: true });
  expect([await doh(resolver_id), await doh(rotated.resolver_id)]).toEqual([404, OPEN]);
});

test('a customer links the one public address that they call from, for 7 days', async () => {
  const { at, customer, link } = await provider();
  const [ann, bob] = [await customer('ann'), await customer('bob')];
  await operate(at, 'profiles set', { id: bob.id, clients: ['192.0.2.0/24'] });
  const linked = async ({ id }) => (await operate(at, 'profiles show', { id })).linked?.address;
  expect((await link(ann, '192.168.1.5')).body.message).toContain('private address');
  expect((await link(ann, '192.0.2.5')).body.message).toContain('belongs to another profile');
  expect((await link(await customer('free', 'free'), '198.51.100.9')).status).toBe(403);
  expect((await link({ link_url: `${ann.link_url}0` }, '198.51.100.9')).status).toBe(404);

  expect((await link(ann, '2001:db8:1:2::9')).body.address).toBe('2001:db8:1:2::/64');
  expect((await link(ann, '198.51.100.5')).body).toEqual({
    address: '198.51.100.5',
    expires_at: '2030-03-11T12:00:10Z',
  });
  expect((await link(bob, '198.51.100.5')).status).toBe(400);
  await expect(operate(at, 'profiles set', { id: bob.id, clients: ['198.51.100.0/24'] })).rejects.toThrow('overlap');
  at.pass(7 * DAY);
  expect(await linked(ann)).toBeUndefined();
  expect((await link(bob, '198.51.100.5')).status).toBe(200);
  await operate(at, 'profiles unlink', { id: bob.id });
  expect(await linked(bob)).toBeUndefined();
});
