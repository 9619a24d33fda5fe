import { expect, onTestFinished, test } from 'vitest';
import { HOUR, MINUTE } from '../../src/core/time.js';
import { approveSensor } from '../../src/operations/sensors.js';
import { auditBetween } from '../../src/store/audit.js';
import { openStore } from '../../src/store/open.js';
import { allSensors } from '../../src/store/sensors.js';
import { unlistedAmong } from '../../src/store/unlisted.js';
import { reefbell } from '../support/command.js';
import { member, PASSWORD, visitor } from '../support/dashboard.js';
import { mailServer } from '../support/mail.js';
import { databaseFor } from '../support/postgres.js';
import { call, service } from '../support/service.js';
import { eventually } from '../support/world.js';

test('sign-up never claims an account that exists, and never makes an operator', async () => {
  const running = await service();
  const guest = visitor(running);
  const taken = await guest.ask('POST /app/sign-up', { email: 'Enterprise@example.org', password: PASSWORD });
  expect(taken.body.message).toMatch(/has an account already/);
  expect((await guest.ask('POST /app/sign-up', { email: 'a@example.org', password: 'short' })).body.message).toMatch(
    /8 characters/,
  );
  await guest.ok('POST /app/sign-up', { email: 'a@example.org', password: PASSWORD, operator: 1, plan: 'pro' });
  expect((await guest.ok('GET /app/site')).account).toMatchObject({ plan: 'free', operator: false });
});

test('a mailed link resets the password once, within an hour', async () => {
  const { mails, settings } = await mailServer();
  const running = await service(settings);
  const ann = await member(running);
  await eventually(() => mails.length).toBe(1);
  mails.pop();
  const guest = visitor(running);
  const mailed = async () => {
    await guest.ok('POST /app/forgot', { email: 'ann@example.org' });
    await eventually(() => mails.length).toBe(1);
    return new RegExp(`${running.url()}/invite#(\\w+)`).exec(mails.pop().text)[1];
  };
  const accept = async (token) =>
    (await guest.ask('POST /app/invite/accept', { token, password: 'another password' })).status;

  await guest.ok('POST /app/forgot', { email: 'nobody@example.org' });
  const late = await mailed();
  running.pass(HOUR);
  const token = await mailed();
  expect([await accept(late), await accept(token), await accept(token)]).toEqual([400, 200, 400]);
  expect((await ann.tries('keys list')).status).toBe(401);
  await ann.ok('POST /app/sign-in', { email: 'ann@example.org', password: 'another password' });
  expect(running.logged.join()).not.toContain(token);
});

test("an operator's invitation gives nothing to whoever signed up with the address first", async () => {
  const cli = reefbell();
  const { url } = await cli.serve();
  const running = { url: () => url };
  const squatter = await member(running, 'boss@example.org');
  const { link } = await cli.json('accounts', 'invite', 'boss@example.org', '--operator');
  expect(link).toMatch(`${url}/invite#`);
  expect((await squatter.ask('GET /app/console/progress')).status).toBe(403);

  const planted = await squatter.does('keys create', {});
  await squatter.does('password change', { current: PASSWORD, password: PASSWORD });

  const boss = visitor(running);
  await boss.ok('POST /app/invite/accept', { token: link.split('#')[1], password: 'another password' });
  expect((await squatter.ask('GET /app/console/progress')).status).toBe(401);
  await eventually(async () => (await call(`${url}/metrics`, planted.key)).status).toBe(401);
  const { key } = await cli.json('keys', 'create', '--email', 'x@example.org');
  await cli.json('keys', 'revoke', key);
  await cli.json('allow', 'shop.test');
  await boss.ok('GET /app/console/progress');
  await boss.does('sensors add', { name: 'home' });
  const store = await openStore({ data: cli.data, databaseUrl: databaseFor(cli.data) });
  onTestFinished(() => store.close());
  const log = await auditBetween(store, [0, Number.MAX_SAFE_INTEGER], '', 100);
  expect(log.slice(0, 3)).toMatchObject([
    { actor: 'boss@example.org', action: 'sensors add' },
    { actor: expect.stringMatching(/^command line/), subject: expect.stringContaining('shop.test') },
    { action: 'keys revoke' },
  ]);
  expect(JSON.stringify(log)).not.toContain(key);
});

test('rotating keeps the old key for the chosen time, and deleting the account ends everything', async () => {
  const running = await service();
  const ann = await member(running);
  const status = async (key) => {
    running.pass(MINUTE);
    return (await running.call('/v1/threats/stats', key.key)).status;
  };
  const old = await ann.does('keys create', { name: 'app' });
  const fresh = await ann.does('keys rotate', { id: old.id, grace: '1h' });
  expect([await status(old), await status(fresh)]).toEqual([200, 200]);
  running.pass(HOUR);
  await eventually(() => status(old)).toBe(401);

  const sensor = await ann.does('sensors add', { name: 'home' });
  await approveSensor(running.ingest, sensor.id);
  const body = JSON.stringify({ batch_id: '1', reports: [{ domain: 'weak.test', type: 'malware' }] });
  await running.call('/v1/reports', sensor.token, { method: 'POST', body });
  const hints = () => unlistedAmong(running.store, ['weak.test']);
  expect(await hints()).toHaveLength(1);

  await ann.does('sign-in delete', { password: PASSWORD });
  await eventually(() => status(fresh)).toBe(401);
  expect(await hints()).toEqual([]);
  expect(await allSensors(running.store)).toEqual([]);
});
