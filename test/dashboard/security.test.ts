import { expect, test } from 'vitest';
import { ENDPOINTS } from '../../src/contract/dashboard/endpoints.js';
import { DAY, MINUTE } from '../../src/core/time.js';
import { ROUTES } from '../../src/serve/http/routes/index.js';
import { member, operator, PASSWORD, visitor } from '../support/dashboard.js';
import { service } from '../support/service.js';

const named = (...who) => Object.keys(ENDPOINTS).filter((name) => who.includes(ENDPOINTS[name].who));
/** A required parameter is checked before the caller is. */
const FILLED = { name: 'x.test', domain: 'x.test', source: 'x' };

test('every route of the console is for operators, and only the dashboard has routes under /app', () => {
  const served = ROUTES.filter(({ path }) => path.startsWith('/app/')).map(({ method, path }) => `${method} ${path}`);
  // admin.test.ts tries the operations' routes.
  expect(served.filter((name) => !/ \/app\/(?:admin|own)\//.test(name))).toEqual(Object.keys(ENDPOINTS));
  expect(named('operator')).toEqual(served.filter((name) => name.includes('/console/')));
});

test("no visitor, key or account reaches an operator's route, and no visitor an account's", async () => {
  const running = await service();
  const ann = await member(running);
  for (const name of named('operator')) expect([name, (await ann.ask(name, FILLED)).status]).toEqual([name, 403]);
  for (const name of named('operator', 'person')) {
    const { status } = await visitor(running).ask(name, FILLED, {
      authorization: `Bearer ${running.operator}`,
      cookie: 'reefbell=Fe26.2*1*x~2',
    });
    expect([name, status]).toEqual([name, 401]);
  }
});

test('no other site can make a change with our cookie', async () => {
  const running = await service();
  const op = await operator(running);
  for (const name of Object.keys(ENDPOINTS).filter((each) => !each.startsWith('GET'))) {
    for (const headers of [
      { origin: 'https://evil.example' },
      { origin: 'null' },
      { 'sec-fetch-site': 'same-site' },
      { 'x-reefbell-dashboard': '' },
    ]) {
      expect([name, (await op.ask(name, FILLED, headers)).status]).toEqual([name, 403]);
    }
  }
  const preflight = await running.call('/app/own/keys', undefined, {
    method: 'OPTIONS',
    headers: { 'access-control-request-method': 'POST' },
  });
  expect(preflight.status).toBe(405);
  expect((await op.tries('keys list')).headers).not.toHaveProperty('access-control-allow-origin');
});

test('behind a TLS proxy the cookie is Secure, and pages carry a strict policy', async () => {
  const running = await service({ publicUrl: 'https://threats.example' });
  const { headers } = await visitor(running).ask(
    'POST /app/sign-up',
    { email: 'a@example.org', password: PASSWORD },
    { origin: 'https://threats.example' },
  );
  expect(headers['set-cookie']).toMatch(/^__Host-reefbell=.*HttpOnly; Secure; SameSite=Strict/);
  const policy = (await running.call('/console/threats')).headers['content-security-policy'];
  expect(policy).toContain("default-src 'none'; script-src 'self'");
  expect(policy).not.toContain('unsafe');
});

test('sign-in, sign-up and appeals are throttled, and none of it costs API quota', async () => {
  const running = await service();
  await running.add(['bad.test']);
  const guest = visitor(running);
  const statuses = async (times, ask) => {
    const found = [];
    for (let index = 0; index < times; index++) found.push((await ask(index)).status);
    return found.slice(-2);
  };
  expect(
    await statuses(6, (index) =>
      guest.ask('POST /app/sign-up', { email: `u${index}@example.org`, password: PASSWORD }),
    ),
  ).toEqual([200, 429]);
  const signIn = (password) => guest.ask('POST /app/sign-in', { email: 'u0@example.org', password });
  expect(await statuses(11, () => signIn('wrong'))).toEqual([400, 429]);
  expect(await statuses(4, () => guest.ask('POST /app/appeals', { domain: 'bad.test', message: 'Mine.' }))).toEqual([
    200, 429,
  ]);
  expect(await statuses(20, () => guest.ask('GET /app/front'))).toEqual([200, 200]);
  expect((await running.call('/v1/threats/recent')).headers['x-ratelimit-remaining']).toBe('4');
  expect(await running.listed()).toEqual(['bad.test']);
  running.pass(MINUTE);
  expect((await signIn(PASSWORD)).status).toBe(200);
});

test('a sign-in ends with signing out, a new password, a suspension or a month', async () => {
  const running = await service();
  const ann = await member(running);
  const signedIn = async () => {
    const other = visitor(running);
    await other.ok('POST /app/sign-in', { email: ' Ann@Example.org', password: PASSWORD });
    return other;
  };
  const works = async (cookie) => (await Object.assign(visitor(running), { cookie }).tries('keys list')).status === 200;

  const leaving = await signedIn();
  const stolen = leaving.cookie;
  expect(await works(stolen)).toBe(true);
  await leaving.ok('POST /app/sign-out');
  expect(await works(stolen)).toBe(false);

  const elsewhere = await signedIn();
  expect((await ann.tries('password change', { current: 'wrong', password: PASSWORD })).status).toBe(400);
  await ann.does('password change', { current: PASSWORD, password: PASSWORD });
  expect([await works(elsewhere.cookie), await works(ann.cookie)]).toEqual([false, true]);

  await running.account('ann@example.org', { suspended: 1 });
  await running.account('ann@example.org', { suspended: 0 });
  expect(await works(ann.cookie)).toBe(false);

  const { cookie } = await signedIn();
  running.pass(31 * DAY);
  expect(await works(cookie)).toBe(false);
});

test('a private service closes sign-up, and shows no data to a visitor', async () => {
  const running = await service({ private: true });
  const guest = visitor(running);
  expect((await guest.ask('POST /app/sign-up', { email: 'a@example.org', password: PASSWORD })).status).toBe(403);
  for (const name of named('public')) expect([name, (await guest.ask(name, FILLED)).status]).toEqual([name, 401]);
  expect(await (await operator(running)).ok('GET /app/front')).toMatchObject({ active: 0 });
});
