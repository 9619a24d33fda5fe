import { expect, test } from 'vitest';
import { followWatches } from '../../src/consumers/watches.js';
import { DAY, MINUTE } from '../../src/core/time.js';
import { MOST_CANDIDATES_A_DAY } from '../../src/ingest/candidates.js';
import { scanForWatches } from '../../src/ingest/watches/scan.js';
import { dropHistory } from '../../src/jobs/retention.js';
import { emptyAccount, findAccount } from '../../src/store/accounts.js';
import { updateState } from '../../src/store/state.js';
import { mailServer } from '../support/mail.js';
import { operate } from '../support/operate.js';
import { sensorOf } from '../support/sensors.js';
import { service } from '../support/service.js';
import { eventually } from '../support/world.js';
import { endpoint, OUTSIDE, outsideWorld } from '../webhooks/endpoint.js';
import { screen } from './support.js';

const BANK = 'santander.example';
const ANN = 'ann@example.org';

async function watching(settings = {}) {
  const at = await service(settings);
  const { secret } = await at.key('pro', 'live', ANN);
  async function matches(email = undefined) {
    await followWatches(at.ingest);
    return (await operate(at, 'watch matches', { email, limit: 1000 })).data;
  }
  return {
    ...{ ...at, ann: secret, matches },
    watch: (email = undefined, domain = BANK) => operate(at, 'watch add', { domain, email }),
    names: async (email = undefined) => (await matches(email)).map(({ url, domain }) => url ?? domain).sort(),
    rows: async (table) => (await at.store.query.selectFrom(table).selectAll().execute()).length,
  };
}

test('a new watch shows the known matches at once, and only later matches are mailed and sent, each once', async () => {
  const [smtp, hook] = [await mailServer(), await endpoint(OUTSIDE)];
  await outsideWorld();
  const at = await watching(smtp.settings);
  await at.account(ANN, { verified: 1 });
  await operate(at, 'webhooks add', { email: ANN, url: hook.url, events: ['watch.match'] });
  // Another watch keeps the consumer at work, so it may reach these names only after the new watch has begun.
  await at.watch(undefined, 'other.example');
  await at.add(['santander-old.test', 'unrelated.test'], { type: 'phishing' });
  await screen(at, ['other-santander.test']);
  const added = await at.call(`/v1/watched/${BANK}`, at.ann, { method: 'PUT' });
  expect(added.body.matches.map(({ domain }) => domain).sort()).toEqual(['other-santander.test', 'santander-old.test']);

  const { next } = (await at.call('/v1/watch/matches', at.ann)).body;
  await at.add(['santaderonline.test'], { type: 'phishing' });
  const match = {
    domain: 'santaderonline.test',
    watched: BANK,
    reason: 'the typo "santader" for "santander" in the name',
    listed: true,
    source: 'operator',
    first_seen: '2030-03-04T12:00:10Z',
  };
  await eventually(() => hook.bodies()).toEqual([
    { type: 'watch.match', timestamp: match.first_seen, data: { matches: [match] } },
  ]);
  await eventually(() => smtp.mails.length).toBe(1);
  expect(smtp.mails[0]).toMatchObject({
    to: ANN,
    text: expect.stringContaining('santaderonline[.]test looks like santander[.]example'),
  });
  expect((await at.call(`/v1/watch/matches?after=${next}`, at.ann)).body).toMatchObject({ data: [match], more: false });

  await at.restart();
  await at.add(['santaderonline.test'], { source: 'second' });
  await screen(at, ['santaderonline.test', 'santander.last.test']);
  await eventually(() => smtp.mails.length).toBe(2);
  await eventually(() => hook.bodies().flatMap(({ data }) => data.matches.map(({ domain }) => domain))).toEqual([
    'santaderonline.test',
    'santander.last.test',
  ]);
  expect(smtp.mails.map(({ text }) => /santader|santander-old/.test(text))).toEqual([true, false]);
});

test("the operator's watch sees every source, and a customer's sees its audience and its own sensors", async () => {
  const at = await watching();
  const [own, other, pending] = [
    await sensorOf(at, { email: ANN }),
    await sensorOf(at, { email: 'bob@example.org' }),
    await sensorOf(at, { email: ANN, status: 'pending' }),
  ];
  await at.watch();
  await at.watch(ANN);
  await at.add([
    'santander-public.test',
    'https://santander-kit.test/a/b.php',
    'https://github.com/evil/santander/raw/main/a1b2c3d4e5.exe',
  ]);
  await at.add(['santander-secret.test'], { source: 'partner', audience: 'internal' });
  await screen(at, ['santander-new.test', 'santander.co.uk', `www.${BANK}`]);
  await screen(at, ['santander-paid-list.test'], { source: 'paid', audience: 'internal' });
  for (const [sensor, name] of [
    [other, 'bob'],
    [other, 'both'],
    [own, 'both'],
    [pending, 'pending'],
  ])
    await sensor.send({ reports: [{ domain: `santander-${name}.test`, type: 'phishing', confidence: 0.3 }] });
  await other.send({ hits: [{ domain: 'santander-asked.test', outcome: 'detected', type: 'phishing', count: 1 }] });

  const shared = [
    'http://github.com/evil/santander/raw/main/a1b2c3d4e5.exe',
    ...['both', 'kit', 'new', 'public'].map((word) => `santander-${word}.test`),
  ];
  expect(await at.names(ANN)).toEqual(shared);
  expect(await at.names()).toEqual(
    [...shared, ...['asked', 'bob', 'paid-list', 'secret'].map((word) => `santander-${word}.test`)].sort(),
  );
  expect((await at.matches()).find(({ domain }) => domain === 'santander-new.test')).toMatchObject({
    listed: false,
    source: 'new names',
  });
  expect(await at.listed()).not.toContain('santander-new.test');

  // What is narrowed or withdrawn leaves the matches at once, and what is widened joins them.
  await operate(at, 'sources set', { name: 'list', audience: 'internal' });
  await operate(at, 'sources remove', { name: 'new names' });
  await operate(at, 'sources set', { name: 'paid', audience: 'public' });
  expect(await at.names(ANN)).toEqual(['santander-both.test', 'santander-paid-list.test']);
  expect((await at.call('/v1/watch/evidence/santander-public.test', at.ann)).status).toBe(404);
  await operate(at, 'accounts set', { email: ANN, audience: 'internal' });
  await scanForWatches(at.ingest);
  expect(await at.names(ANN)).toContain('santander-secret.test');
  expect(await at.names(ANN)).not.toContain('santander-bob.test');
});

test("a customer's watch is private, protects nothing, and ends with the plan and the account", async () => {
  const at = await watching();
  const [own, other] = [await sensorOf(at, { email: ANN }), await sensorOf(at, { email: 'bob@example.org' })];
  await at.add([BANK, 'santander-x.test']);
  expect((await at.watch(ANN)).retracted).toEqual([]);
  expect(await at.listed()).toContain(BANK);
  expect((await at.call('/v1/sensor/orders', own.token)).body).toMatchObject({ watch: [], own_watch: [BANK] });
  expect((await at.call('/v1/sensor/orders', other.token)).text).not.toContain('santander');
  expect([await operate(at, 'watch list'), await at.names(), (await at.read('/v1/watch/matches')).data]).toEqual([
    [],
    [],
    [],
  ]);

  await operate(at, 'accounts set', { email: ANN, plan: 'free' });
  for (const [path, method, status] of [
    ['/v1/watch/matches', 'GET', 403],
    ['/v1/watched/x.example', 'PUT', 403],
    ['/v1/watched', 'GET', 200],
  ])
    expect((await at.call(path, at.ann, { method })).status, path).toBe(status);
  const { id } = await findAccount(at.store, ANN);
  await at.write((session) => emptyAccount(session, id, at.clock()));
  expect([await at.rows('watches'), await at.rows('watchMatches')]).toEqual([0, 0]);

  // A live key of an operator's account must not be able to take a name off the list.
  await at.account('op@example.org', { operator: 1 });
  const { secret } = await at.key('pro', 'live', 'op@example.org');
  expect((await at.call(`/v1/watched/${BANK}`, secret, { method: 'PUT' })).status).toBe(403);
  expect((await at.watch()).retracted).toEqual([BANK]);
});

test("a name that is marked as one's own is no match, for that owner alone, until the mark is taken back", async () => {
  const at = await watching();
  await at.watch();
  await at.watch(ANN);
  await operate(at, 'watch own', { email: ANN, domain: 'santander-jobs.test' });
  await screen(at, ['www.santander-jobs.test', 'santander-cards.test']);
  await at.watch(ANN, 'santander-cards.test');
  expect([await at.names(ANN), (await at.names()).length]).toEqual([[], 2]);
  await operate(at, 'watch disown', { email: ANN, domain: 'santander-jobs.test' });
  expect(await at.names(ANN)).toEqual(['www.santander-jobs.test']);
});

test('the evidence has the URLs, dates, sources and addresses, and its text has nothing internal', async () => {
  const at = await watching();
  await at.add('url,ip\nhttps://santander-kit.test/login.php,203.0.113.7', { type: 'phishing' });
  await at.add('url,ip\nhttps://santander-kit.test/secret.php,203.0.113.8', {
    source: 'partner',
    audience: 'internal',
  });
  await at.watch();
  await at.watch(ANN);
  const [forOperator, forAnn] = [
    await operate(at, 'watch evidence', { name: 'santander-kit.test' }),
    (await at.call('/v1/watch/evidence/santander-kit.test', at.ann)).body,
  ];
  expect(
    forOperator.reports
      .filter(({ kind }) => kind === 'url')
      .map(({ value, internal }) => [value, internal])
      .sort(),
  ).toEqual([
    ['http://santander-kit.test/login.php', false],
    ['http://santander-kit.test/secret.php', true],
  ]);
  expect(forAnn.addresses).toMatchObject([{ ip: '203.0.113.7', shared: false }]);
  expect(forAnn.text).toContain(
    'hxxp://santander-kit[.]test/login[.]php  listed as phishing, first seen 2030-03-04T12:00:10Z, source: operator',
  );
  expect(forOperator.text).toBe(forAnn.text);
  expect(JSON.stringify(forAnn)).not.toMatch(/secret|partner|113\.8/);
});

test('pages of matches add up, a watch stores a limited number of candidates a day, and old candidates go', async () => {
  const at = await watching();
  await at.watch();
  const many = Array.from({ length: MOST_CANDIDATES_A_DAY + 5 }, (_, index) => `santander${index}.test`);
  expect((await screen(at, [...many, 'innocent.test'])).candidates).toMatchObject({
    read: many.length + 1,
    stored: MOST_CANDIDATES_A_DAY,
  });
  expect(await operate(at, 'watch list')).toMatchObject([{ skipped_today: 5 }]);
  const seen = [];
  for (let page = { more: true }; page.more; seen.push(...page.data.map(({ domain }) => domain)))
    page = await operate(at, 'watch matches', { after: page.next, limit: 950 });
  expect(seen).toEqual(many.slice(0, MOST_CANDIDATES_A_DAY));

  at.pass(90 * DAY + MINUTE);
  await screen(at, many.slice(-1));
  await at.write((session) => updateState(session, { certainUntil: at.clock() }));
  await dropHistory(at.ingest);
  expect([await at.names(), await at.rows('candidates'), await at.rows('watchMatches')]).toEqual([
    many.slice(-1),
    1,
    1,
  ]);
});

test('a match is news again when its name is listed, and only then', async () => {
  const at = await watching();
  await at.watch(ANN);
  await screen(at, ['santander-x.test']);
  const pageAfter = async (after) => {
    await followWatches(at.ingest);
    return operate(at, 'watch matches', { email: ANN, after });
  };
  const first = await pageAfter(undefined);
  expect(first.data).toMatchObject([{ listed: false }]);
  await at.add(['santander-x.test']);
  const second = await pageAfter(first.next);
  expect(second.data).toMatchObject([{ domain: 'santander-x.test', listed: true }]);
  await at.add(['https://santander-x.test/login']);
  expect((await pageAfter(second.next)).data).toEqual([]);
  expect(await at.store.query.selectFrom('watchMatches').select('isQuiet').execute()).toEqual([{ isQuiet: 0 }]);
});

test("a customer's alike watches are limited, and an unpaid account's watches store nothing", async () => {
  const at = await watching();
  for (let n = 0; n < 5; n++)
    for (const domain of [`x${n}.${BANK}`, `santander${n}x.test`]) await at.watch(ANN, domain);

  for (const domain of [`more.${BANK}`, 'santander.test'])
    await expect(at.watch(ANN, domain)).rejects.toThrow('limit is 10');
  await operate(at, 'accounts set', { email: ANN, plan: 'free' });
  await screen(at, ['santander-x.test']);
  expect(await at.rows('candidates')).toBe(0);
});

test("a host's internal URLs don't hide its public URL from a customer", async () => {
  const at = await watching();
  await at.watch(ANN);
  await at.add(
    Array.from({ length: 100 }, (_, n) => `https://santander-x.test/inside/${n}`),
    { source: 'partner', audience: 'internal' },
  );
  expect(await at.names(ANN)).toEqual([]);
  await at.add(['https://santander-x.test/open']);
  expect([await at.names(ANN), await at.rows('matchedUrls')]).toEqual([['santander-x.test'], 100]);
});
