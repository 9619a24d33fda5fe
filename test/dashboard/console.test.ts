import { expect, test } from 'vitest';
import { MINUTE, SECOND } from '../../src/core/time.js';
import { operator, visitor } from '../support/dashboard.js';
import { sensorOf } from '../support/sensors.js';
import { service } from '../support/service.js';
import { names } from '../support/temp.js';
import { eventually } from '../support/world.js';

test('the front page has live totals, and names only a few threats a minute', async () => {
  const running = await service();
  const front = () => {
    running.pass(SECOND);
    return visitor(running).ok('GET /app/front', { period: '1h' });
  };
  await running.add(names(10));
  const { latest } = await front();
  await running.add(['new.test'], { type: 'botnet' });
  await eventually(async () => (await front()).active).toBe(11);
  const later = await front();
  expect(later.latest).toEqual(latest);
  expect(later.series.points.reduce((sum, { by_type }) => sum + by_type.botnet + by_type.malware, 0)).toBe(11);
  running.pass(MINUTE);
  expect((await front()).latest[0].domain).toBe('new.test');
});

test('a search pages through every match, and takes wildcards as text', async () => {
  const running = await service();
  await running.add([...names(120), 'a_b.test', 'axb.test', 'bücher.test']);
  const op = await operator(running);
  const search = (query) => op.run('threats', query);
  const found = [];
  for (let page = {}; page.next !== null; found.push(...page.data))
    page = await search({ q: 'BAD.te', after: page.next });
  expect(found.map(({ domain }) => domain).sort()).toEqual(names(120).sort());
  expect((await search({ q: 'a_b' })).data).toMatchObject([{ domain: 'a_b.test' }]);
  expect((await search({ q: 'https://bücher.test/x' })).data).toMatchObject([{ domain: 'xn--bcher-kva.test' }]);
  expect((await search({ q: '%' })).data).toEqual([]);
  expect((await search({ type: 'botnet' })).data).toEqual([]);
});

test('the review queue lists or dismisses held names and hints', async () => {
  const running = await service();
  const op = await operator(running);
  const { send } = await sensorOf(running);
  const hint = (domain) => ({ domain, type: 'phishing', confidence: 0.3, reason: 'one typo away' });
  await send({ reports: [hint('paypall.test'), hint('other.test'), hint('sites.google.com')] });
  expect((await op.run('review list', { q: 'pay' })).data).toMatchObject([
    { domain: 'paypall.test', why: 'site: one typo away' },
  ]);

  await op.run('review confirm', { domains: ['paypall.test', 'sites.google.com'] });
  await op.run('review dismiss', { domains: ['other.test'] });
  await send({ reports: [hint('other.test')] });
  expect(await running.listed()).toEqual(['paypall.test', 'sites.google.com']);
  expect((await op.run('overview')).review).toEqual({ appeals: 0, doubted: 0, held: 0, hints: 0 });
});

test('an appeal is against the listed parent, and approving one settles all and lasts', async () => {
  const running = await service();
  await running.add(['shop.test']);
  const [guest, op] = [visitor(running), await operator(running)];
  const appeal = (domain) => guest.ask('POST /app/appeals', { domain, message: 'Cleaned\0 up.' });
  expect((await appeal('clean.test')).body.message).toMatch(/not listed/);
  const tokens = [(await appeal('https://www.shop.test/x')).body, (await appeal('shop.test')).body];
  const appeals = await op.run('appeals list');
  expect(appeals).toMatchObject([{ domain: 'shop.test', message: 'Cleaned up.' }, { domain: 'shop.test' }]);

  await op.run('appeals decide', { id: appeals[0].id, status: 'approved', answer: 'Sorry.' });
  await running.add(['shop.test', 'x.shop.test'], { source: 'again' });
  expect(await running.listed()).toEqual([]);
  for (const token of tokens) expect((await guest.ok('POST /app/appeals/status', token)).status).toBe('approved');
  expect((await op.run('overview')).review).toEqual({ appeals: 0, doubted: 0, held: 0, hints: 0 });
});
