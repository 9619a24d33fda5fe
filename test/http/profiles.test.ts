import { expect, test } from 'vitest';
import { DAY, HOUR } from '../../src/core/time.js';
import { service } from '../support/service.js';
import { eventually } from '../support/world.js';

async function customers() {
  const at = await service();
  await at.add(['bad.test', 'x.bad.test', 'other.test']);
  await at.add(['secret.test'], { source: 'secret', audience: 'internal' });
  await at.publish();
  const caller = async (plan) => {
    const { secret } = await at.key(plan);
    return (method, path, body = undefined) =>
      at.call(`/v1/profiles${path}`, secret, { method, body: JSON.stringify(body) });
  };
  const list = (token) => at.call(`/blocklist.txt?token=${token}`);
  return { ...at, list, pro: await caller('pro'), free: await caller('free') };
}

test("a profile's entries change its own list, and nothing of anyone else's", async () => {
  const { pro, free, list, call, pass } = await customers();
  const [own, other] = [(await pro('POST', '', { name: 'a' })).body, (await free('POST', '', { name: 'b' })).body];
  const before = await list(other.token);
  expect((await pro('PUT', `/${own.id}/allows/x.bad.test`, { for: '1h' })).body.warning).toMatch(
    /bad.test stays blocked.*hosts/,
  );
  expect((await pro('PUT', `/${own.id}/blocks/facebook.com`)).body.warning).toMatch(/may break/);
  const after = await list(own.token);
  expect(after.text).toBe('bad.test\nother.test\nfacebook.com\n');
  expect(Date.parse(after.headers['last-modified'])).toBeGreaterThan(Date.parse(before.headers['last-modified']));
  expect((await list(other.token)).headers).toMatchObject({
    etag: before.headers.etag,
    'last-modified': before.headers['last-modified'],
  });
  expect((await free('GET', `/${other.id}`)).body.serial).toBe(other.serial);
  expect((await call('/v1/threats/domain/facebook.com')).body.listed).toBe(false);
  pass(HOUR);
  await eventually(async () => (await list(own.token)).text).toBe('bad.test\nother.test\nx.bad.test\nfacebook.com\n');
  await eventually(async () => (await pro('GET', `/${own.id}`)).body.resolvers).toMatchObject([
    { address: '127.0.0.1', up_to_date: true },
  ]);
});

test('a customer keeps to its own profiles, its plan and narrow ranges', async () => {
  const { pro, free } = await customers();
  const { id } = (await pro('POST', '', { name: 'a' })).body;
  expect((await free('GET', `/${id}`)).status).toBe(404);
  expect((await free('PUT', `/${id}/allows/bad.test`)).status).toBe(404);
  await free('POST', '', { name: 'one' });
  expect((await free('POST', '', { name: 'two' })).body.message).toMatch(/1 profile/);
  expect((await free('GET', '')).body).toMatchObject([{ name: 'one' }]);
  expect((await pro('PATCH', `/${id}`, { from: ['0.0.0.0/0'] })).body.message).toMatch(/so wide/);
  expect((await pro('PATCH', `/${id}`, { notify: ['127.0.0.1:53'] })).body.message).toMatch(/Only an operator/);
  expect((await pro('POST', '', { name: 'x', email: 'free@example.org' })).status).toBe(404);
});

test("a profile's token follows its rotation, its account's audience and its suspension", async () => {
  const { pro, list, pass, account, publish } = await customers();
  const old = (await pro('POST', '', { name: 'a' })).body;
  const { token } = (await pro('POST', `/${old.id}/rotate`)).body;
  expect((await list(old.token)).text).not.toContain('secret.test');
  pass(DAY);
  await eventually(async () => (await list(old.token)).status).toBe(401);
  await account('pro@example.org', { audience: 'internal' });
  await publish();
  expect((await list(token)).text).toContain('secret.test');
  await account('pro@example.org', { suspended: 1 });
  await eventually(async () => (await list(token)).status).toBe(401);
});
