import { expect, test } from 'vitest';
import { DAY } from '../../src/core/time.js';
import { isLearningDue } from '../../src/ingest/campaigns/learn.js';
import { readState } from '../../src/store/state.js';
import { operate } from '../support/operate.js';
import { sensorOf } from '../support/sensors.js';
import { service } from '../support/service.js';
import { eventually } from '../support/world.js';
import { MONEX, PATTERN, screen } from './support.js';

const NEW = 'info-monex.fresh.test';

async function withCampaign(options = {}) {
  const at = await service();
  await at.add(MONEX, { type: 'phishing', ...options });
  const learn = () => operate(at, 'campaigns learn');
  await learn();
  const campaignOf = async (name = NEW, key = at.operator) =>
    (await at.call(`/v1/threats/domain/${name}`, key)).body.campaign;
  const review = async (input = {}) =>
    (await operate(at, 'review list', { all: true, ...input })).data.map(({ domain, reason }) => `${domain} ${reason}`);
  return { ...at, learn, campaignOf, review };
}

test('the server learns after an import by itself, and a paid caller sees the campaign of a listed or an unlisted name', async () => {
  const at = await service();
  await at.add([...MONEX, 'other.test'], { type: 'phishing' });
  const campaign = { id: expect.stringMatching(/^cmp_/), pattern: PATTERN, size: MONEX.length };
  await eventually(() => at.read(`/v1/threats/domain/${NEW}`)).toMatchObject({ listed: false, campaign });
  expect(await at.read(`/v1/threats/domain/${MONEX[0]}`)).toMatchObject({ listed: true, campaign });
  for (const name of ['other.test', 'info-monex.github.com'])
    expect((await at.read(`/v1/threats/domain/${name}`)).campaign).toBeNull();
  expect((await at.call(`/v1/threats/domain/${NEW}`)).body).not.toHaveProperty('campaign');
  const { id } = (await at.read(`/v1/threats/domain/${NEW}`)).campaign;
  expect((await at.read(`/v1/threats/search?campaign=${id}`)).data.map(({ domain }) => domain).sort()).toEqual(
    MONEX.toSorted(),
  );
  expect((await at.read('/v1/threats/search?campaign=cmp_none')).data).toEqual([]);
  expect((await operate(at, 'threats', { campaign: id })).data).toHaveLength(MONEX.length);

  await operate(at, 'campaigns learn');
  const state = await readState(at.store);
  expect([isLearningDue(state, at.clock() + DAY - 1), isLearningDue(state, at.clock() + DAY)]).toEqual([false, true]);
  at.pass(91 * DAY);
  expect(await operate(at, 'campaigns learn')).toEqual({ public: 0, internal: 0 });
});

test('what is learned from internal evidence is internal, from the moment that a source is narrowed', async () => {
  const at = await withCampaign();
  const [member, inside] = [await sensorOf(at, { email: 'ann@example.org' }), await sensorOf(at)];
  const patterns = async ({ token }) =>
    (await at.call('/v1/sensor/campaigns', token)).body.data.map(({ pattern }) => pattern);
  expect(await patterns(member)).toEqual([PATTERN]);
  await operate(at, 'sources set', { name: 'list', audience: 'internal' });
  expect([await at.campaignOf(), await patterns(member)]).toEqual([null, []]);
  await at.learn();
  expect([await at.campaignOf(), await patterns(member), await patterns(inside)]).toEqual([null, [], [PATTERN]]);

  await screen(at, [NEW]);
  await operate(at, 'campaigns confirm', { id: PATTERN });
  expect([await at.listed('public'), await at.listed()]).toEqual([[], expect.arrayContaining([NEW])]);
});

test('a match lists nothing, until the operator lists the matches together', async () => {
  const at = await withCampaign();
  const names = ['a', 'b', 'c', 'd'].map((site) => `info-monex.${site}.test`);
  expect((await screen(at, [...names, MONEX[0], 'innocent.test'])).candidates).toEqual({
    read: 6,
    stored: 4,
    watches: 0,
    campaigns: 4,
  });
  await (await sensorOf(at, { email: 'ann@example.org' })).send({
    reports: [{ domain: 'weak.test', type: 'phishing' }],
  });
  expect([await at.listed(), (await operate(at, 'explain', { subject: names[0] })).evidence]).toEqual([
    MONEX.toSorted(),
    [],
  ]);
  const paged = [];
  for (let page = { more: true }; page.more; paged.push(...page.data.map(({ domain }) => domain)))
    page = await operate(at, 'review list', { all: true, after: page.next ?? undefined, limit: 2 });
  expect(paged).toEqual(['weak.test', ...names.toReversed()]);
  // Only a name that a site has seen needs a decision.
  expect(await at.review({ all: false })).toEqual(['weak.test weak']);
  const seen = { domain: names[2], outcome: 'detected', type: 'phishing', count: 1, client_numbers: [1] };
  expect((await (await sensorOf(at)).send({ hits: [seen] })).body.rejected).toEqual([]);
  expect(await at.review({ all: false })).toEqual(['weak.test weak', `${names[2]} campaign`]);
  expect((await operate(at, 'overview')).review.hints).toBe(2);

  await operate(at, 'review dismiss', { domains: [names[0]] });
  await operate(at, 'review confirm', { domains: [names[1]] });
  await at.learn();
  await screen(at, [names[0]], { source: 'again' });
  expect(await at.review({ dismissed: true })).toEqual([`${names[0]} campaign`]);
  expect(await operate(at, 'campaigns show', { id: PATTERN })).toMatchObject({
    size: 7,
    waiting: 2,
    days: [{ day: '2030-03-04', added: 7, size: 7 }],
  });
  expect((await operate(at, 'campaigns confirm', { id: PATTERN })).domains.sort()).toEqual(names.slice(2));
  expect([await at.listed('public'), await at.review()]).toEqual([
    [...MONEX, ...names.slice(1)].sort(),
    ['weak.test weak'],
  ]);
});

test('a pattern is dropped when it fits an allowed or a protected name', async () => {
  const at = await withCampaign();
  await screen(at, [NEW]);
  await operate(at, 'allow', { domain: 'info-monex.innocent.test' });
  expect([await at.campaignOf(), await at.review()]).toEqual([null, []]);
  expect(await at.learn()).toEqual({ public: 0, internal: 0 });
  await operate(at, 'allow --remove', { domain: 'info-monex.innocent.test' });
  await at.learn();
  expect(await at.review()).toEqual([`${NEW} campaign`]);
  await operate(at, 'watch add', { domain: 'info-monex.bank.test' });
  await eventually(at.campaignOf).toBeNull();
});

test('a dismissed campaign stays dismissed, also in other words, until it is restored', async () => {
  const at = await withCampaign();
  await screen(at, [NEW]);
  const { id } = await operate(at, 'campaigns dismiss', { id: PATTERN });
  expect([await at.campaignOf(), await at.review()]).toEqual([null, []]);
  await at.add(
    MONEX.flatMap((name) => [name.replace('.test', 'x.test'), name.replace('.test', '.example')]),
    { type: 'phishing' },
  );
  expect(await at.learn()).toEqual({ public: 0, internal: 0 });
  await operate(at, 'campaigns restore', { id });
  expect(await at.review()).toEqual([`${NEW} campaign`]);
});

test('related threats share an address that is not shared, a campaign or a family', async () => {
  const at = await withCampaign();
  const rows = [
    `${MONEX[0]},203.0.113.7,Vidar`,
    `${MONEX[0]},104.16.0.1,Vidar`,
    'neighbour.test,203.0.113.7,',
    'cdn.test,104.16.0.1,',
    'cousin.test,,win.vidar',
  ];
  await at.add(['domain,ip,family', ...rows], { source: 'report' });
  await at.add(['domain,ip,family', 'secret.test,203.0.113.7,Vidar'], { source: 'partner', audience: 'internal' });
  const related = async (name) =>
    (await at.read(`/v1/threats/domain/${name}/related`)).data.map(
      ({ threat, because }) => `${threat.domain}: ${because}`,
    );
  const members = (names) => names.map((name) => `${name}: the same campaign, ${PATTERN}`);
  expect((await related(MONEX[0])).sort()).toEqual(
    [
      'cousin.test: the same family, Vidar',
      ...members(MONEX.slice(1)),
      'neighbour.test: the same address, 203.0.113.7',
    ].sort(),
  );
  expect([(await related(NEW)).sort(), await related('innocent.test')]).toEqual([members(MONEX).sort(), []]);
  expect((await at.call(`/v1/threats/domain/${NEW}/related`, (await at.key('free')).secret)).status).toBe(403);
  expect((await operate(at, 'campaigns show', { id: PATTERN })).related.map(({ domain }) => domain).sort()).toEqual([
    'neighbour.test',
    'secret.test',
  ]);
});

test("the order of related threats doesn't reveal which name had internal evidence first", async () => {
  const at = await withCampaign();
  await at.add(['b.test'], { source: 'partner', audience: 'internal' });
  await at.add(['domain,ip', ...['a', 'b', 'c', 'd'].map((label) => `${label}.test,203.0.113.7`)], {
    source: 'report',
  });
  const { data } = await at.read('/v1/threats/domain/d.test/related');
  expect(data.map(({ threat }) => threat.domain)).toEqual(['a.test', 'b.test', 'c.test']);
});

test('a sensor that invents names fills only its own share of review', async () => {
  const at = await withCampaign();
  const hits = Array.from({ length: 1200 }, (_, n) => ({
    domain: `info-monex.made${n}.test`,
    outcome: 'detected',
    type: 'phishing',
    count: 1,
  }));
  await (await sensorOf(at)).send({ hits });
  expect(await at.store.query.selectFrom('campaignHints').select('domain').execute()).toHaveLength(1000);
  expect((await screen(at, [NEW])).candidates.campaigns).toBe(1);
});
