import { expect, test } from 'vitest';
import { COMMAND_LINE } from '../../src/core/principal.js';
import { DAY, HOUR, MINUTE } from '../../src/core/time.js';
import { perform } from '../../src/operations/admin/perform.js';
import { mailServer } from '../support/mail.js';
import { sensorOf } from '../support/sensors.js';
import { eventually } from '../support/world.js';
import { brief, OWNER, site } from './site.js';

const hit = (domain, outcome = 'blocked', client_numbers = [1]) => ({ domain, outcome, count: 1, client_numbers });
const operate = (at, name, input = {}) => perform(at.ingest, { name, input, principal: COMMAND_LINE, actor: 'test' });

test('repeats add to one alert for a day and open it again, and the urgent come first', async () => {
  const at = await site();
  await at.list(['c2.test']);
  await at.list(['phish.test'], { type: 'phishing' });
  const batch = { batch_id: 'same', hits: [hit('x.c2.test', 'reached'), hit('phish.test'), hit('unlisted.test')] };
  for (let time = 0; time < 2; time++) await at.send(batch);
  const open = async () => (await at.api('GET', '/alerts/by-urgency')).body.data;
  const [first] = await open();
  expect(brief(await open())).toEqual(['c2.test reached 1 by 1', 'phish.test blocked 1 by 1']);
  expect(first).toMatchObject({
    domain: 'c2.test',
    urgent: true,
    command: expect.stringMatching(/^reefbell hits .* c2.test$/),
  });
  await at.api('POST', `/alerts/${first.id}/close`);
  expect(await open()).toHaveLength(1);
  await at.send({ hits: [hit('c2.test', 'reached', [1, 2])] });
  expect((await open())[0]).toMatchObject({ id: first.id, count: 2, client_count: 2 });

  const { next } = (await at.api('GET', '/alerts')).body;
  at.pass(DAY);
  await at.send({ hits: [hit('c2.test', 'reached')] });
  expect((await at.api('GET', `/alerts?after=${next}`)).body).toMatchObject({ data: [{ count: 1 }], more: false });
});

test("an account has only its own sensors' alerts, of its own audience, and an operator all", async () => {
  const at = await site();
  await at.list(['bad.test']);
  await at.list(['secret.test'], { source: 'secret', audience: 'internal' });
  const bob = await sensorOf(at, { email: 'bob@example.org' });
  await at.account('bob@example.org', { audience: 'internal' });
  await at.publish();
  for (const { send } of [at, bob]) await send({ hits: [hit('bad.test'), hit('secret.test')] });
  const alertsOf = async (key) => (await at.call('/v1/alerts', key)).body.data;
  const { secret } = await at.key('free', 'live', 'bob@example.org');
  const bobs = await alertsOf(secret);
  expect([brief(await at.alerts()), bobs.length]).toEqual([['bad.test blocked 1 by 1'], 2]);
  expect((await at.api('POST', `/alerts/${bobs[0].id}/close`)).status).toBe(404);
  expect((await at.api('GET', `/alerts/summary?sensor=${bob.sensor.id}`)).status).toBe(404);
  expect((await at.api('PUT', `/sensors/${bob.sensor.id}/profile`)).status).toBe(404);
  expect(await alertsOf((await at.key('free', 'test', 'bob@example.org')).secret)).toEqual([]);
  await at.account('bob@example.org', { audience: 'public' });
  await at.account('enterprise@example.org', { operator: 1 });
  await at.publish();
  expect(JSON.stringify(await alertsOf(secret))).not.toContain('secret.test');
  expect(await alertsOf(at.operator)).toHaveLength(3);
});

test('urgent alerts are mailed at once and the rest daily, defanged, and a flood makes few mails', async () => {
  const { mails, settings } = await mailServer();
  const at = await site(settings);
  const flood = Array.from({ length: 3000 }, (_, number) => `flood${number}.test`);
  await at.list(['c2.test', ...flood]);
  await at.list(['phish.test'], { type: 'phishing' });
  await at.send({ hits: [hit('phish.test'), hit('c2.test', 'earlier')] });
  await eventually(() => mails).toMatchObject([{ to: OWNER, text: expect.stringContaining('c2[.]test') }]);
  expect(mails[0].text).not.toMatch(/c2\.test|phish/);
  await at.send({ hits: [hit('c2.test', 'earlier')] });
  for (let start = 0; start < flood.length; start += 100)
    await at.send({ hits: flood.slice(start, start + 100).map((name) => hit(name, 'earlier')) });
  at.pass(MINUTE);
  await eventually(() => mails[1]?.text).toContain('2,980 more alerts');
  at.pass(DAY);
  await eventually(() => mails[2]?.text).toMatch(/daily digest: 1 alert.*phish\[\.\]test/s);

  await at.restart();
  await at.api('POST', '/alerts/mail', { send: 'all' });
  await at.send({ hits: [hit('phish.test')] });
  await eventually(() => mails[3]?.text).toContain('Subject: Reefbell: phish[.]test');
  expect(mails).toHaveLength(4);
});

test("a silent sensor's owner and a stale feed's operator are each told once", async () => {
  const { mails, settings } = await mailServer();
  const at = await site(settings);
  await at.account('boss@example.org', { operator: 1 });
  await operate(at, 'feeds add', { name: 'gone', url: 'http://127.0.0.1:9/list', type: 'malware', interval: '1h' });
  await at.run();
  at.pass(4 * HOUR);
  await eventually(() => mails.map(({ to, text }) => `${to} ${/Subject: (.*)/.exec(text)[1]}`).sort()).toEqual([
    `${OWNER} Reefbell: The sensor site is silent`,
    'boss@example.org Reefbell: The feed gone is stale',
  ]);
  await sensorOf(at, { email: 'bob@example.org' }).then(({ token }) => at.run({ token, state: `${at.state}/bob` }));
  at.pass(2 * DAY);
  await eventually(() => mails.at(-1).to).toBe('bob@example.org');
  expect(mails).toHaveLength(3);
});

test("a month's summary has blocks by type, alerts and uptime, and its CSV stays text", async () => {
  const at = await site();
  await at.write((session) => session.query.updateTable('sensors').set({ name: '=cmd()' }).execute());
  await at.list(['c2.test']);
  at.askBlocked('192.168.1.10', 'c2.test');
  at.askBlocked('192.168.1.11', 'c2.test');
  for (const gap of [2, 2, 4]) {
    await at.run();
    at.pass(gap * MINUTE);
  }
  const { body } = await at.api('GET', '/alerts/summary?month=2030-03');
  expect(body).toMatchObject({
    blocks: { botnet: 2, phishing: 0 },
    alerts: { blocked: 1 },
    sites: [{ uptime: expect.closeTo(0.5, 1) }],
  });
  expect(body.csv).toContain(",'=cmd(),");
  expect((await at.api('GET', '/alerts/summary?month=2030-04')).body.blocks.botnet).toBe(0);
});

test("the sites' word puts a listed name at the top of review, and unlists nothing", async () => {
  const at = await site();
  await at.list(['old.test']);
  at.pass(8 * DAY);
  await at.list(['cdn.test', 'tool.test', 'worm.test', 'github.com']);
  await at.send({
    hits: [
      hit(
        'worm.test',
        'blocked',
        [...Array(50).keys()].map((number) => number + 1),
      ),
    ],
  });
  for (const name of ['a', 'b', 'c']) {
    const { send } = await sensorOf(at, { email: `${name}@example.org` });
    await send({ hits: ['cdn.test', 'old.test'].map((domain) => hit(domain, 'blocked', [1, 2, 3, 4])) });
    const { id } = await operate(at, 'profiles add', { name });
    await operate(at, 'profiles allow', { id, domain: 'www.tool.test' });
  }
  const queue = [];
  for (let page = { more: true }; page.more; queue.push(...page.data))
    page = await operate(at, 'review list', { all: true, limit: 1, after: page.next });
  expect(queue).toMatchObject([
    { domain: 'www.tool.test', reason: 'doubted', why: expect.stringContaining('3 profiles allow') },
    { domain: 'cdn.test', why: expect.stringContaining('12 clients at 3 sites') },
    { domain: 'github.com' },
  ]);
  await operate(at, 'review dismiss', { domains: ['cdn.test'] });
  await operate(at, 'review confirm', { domains: ['www.tool.test'] });
  expect((await operate(at, 'review list', { all: true })).data).toHaveLength(1);
  expect(await at.listed()).toEqual(['cdn.test', 'old.test', 'tool.test', 'worm.test']);
});

test('an alert that arrives in the next month is counted with its block, in the month of the lookup', async () => {
  const at = await site();
  await at.list(['c2.test']);
  at.pass(Date.parse('2030-03-31T23:59:00Z') - at.clock());
  at.askBlocked('192.168.1.10', 'c2.test');
  at.pass(5 * MINUTE);
  await at.run();
  const { body } = await at.api('GET', '/alerts/summary?month=2030-03');
  expect(body).toMatchObject({ blocks: { botnet: 1 }, alerts: { blocked: 1 } });
});
