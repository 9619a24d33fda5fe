import { expect, test, vi } from 'vitest';
import { VISITOR } from '../../src/core/principal.js';
import { DAY, MINUTE } from '../../src/core/time.js';
import { pullFeed } from '../../src/feeds/pull.js';
import { subscribe } from '../../src/feeds/subscriptions.js';
import { runMaintenance } from '../../src/jobs/maintenance.js';
import { changeProtection } from '../../src/operations/protect.js';
import { operate } from '../support/operate.js';
import { publisherOn } from '../support/publisher.js';
import { service } from '../support/service.js';
import { web } from '../support/web.js';
import { world } from '../support/world.js';

test('ranges count in lookups, and are listed less what is shared', async () => {
  const at = await service();
  const { skipped } = await at.add([
    '203.0.113.0/24',
    '2001:db8:1::/48',
    '198.51.100.7',
    '8.8.8.8',
    '8.0.0.0/7',
    '192.0.2.9/24',
    'bad.test',
  ]);
  expect(skipped.counts()).toEqual({ 'range wider than /10': 1, 'range with host bits set': 1 });
  await at.add(['198.51.100.8'], { source: 'secret', audience: 'internal' });
  await changeProtection(at.ingest, 'cdn', [{ kind: 'address', value: '203.0.113.64/26' }], 'add');
  await at.publish();
  const reputations = async () =>
    Promise.all(
      ['203.0.113.200', '2001:db8:1::5', '203.0.113.70', '203.0.114.1'].map(
        async (ip) => (await at.read(`/v1/threats/ip/${ip}`)).reputation,
      ),
    );
  expect(await reputations()).toEqual(['dangerous', 'dangerous', 'shared', 'unknown']);
  await at.restart();
  expect(await reputations()).toEqual(['dangerous', 'dangerous', 'shared', 'unknown']);

  const token = (await at.key('pro', 'list')).secret;
  const list = await at.call(`/v1/lists/addresses?token=${token}`);
  expect(list.text).toBe('198.51.100.7\n2001:db8:1::/48\n203.0.113.0/26\n203.0.113.128/25\n');
  expect(
    (await at.call('/v1/lists/addresses', token, { headers: { 'if-none-match': list.headers.etag } })).status,
  ).toBe(304);
  expect((await at.call('/v1/lists/addresses')).status).toBe(401);
  expect((await at.call('/v1/lists/addresses', (await at.key('free', 'list')).secret)).status).toBe(403);
  expect((await at.call('/blocklist.txt')).text).toBe('bad.test\n');
});

test('a lookup of a host that only a browser would take finds its listed parent', async () => {
  const at = await service();
  await at.add(['worse.test']);
  expect(await at.read(`/v1/threats/domain/${encodeURIComponent('https://!z!.worse.test/')}`)).toMatchObject({
    listed: true,
  });
});

/** A service whose feeds are pages that the test sets. */
async function withFeeds() {
  const [at, site] = [await service(), await web()];
  async function feed(name, page, settings = {}) {
    site.pages[`/${name}`] = page;
    const usual = {
      type: 'exploit',
      interval: 1000 * DAY,
      header: null,
      protects: null,
      recentOnly: 0,
      restricted: false,
    };
    await subscribe(at.ingest, [{ name, url: `${site.url}/${name}`, ...usual, ...settings }], { delay: 1000 * DAY });
    await pullFeed(at.ingest, name, { timeout: MINUTE });
  }
  return { ...at, feed, ip: (address) => at.read(`/v1/threats/ip/${address}`) };
}

test('an answer says how bad an address is, why, since when and whose network it is', async () => {
  const { feed, ip, read } = await withFeeds();
  await feed('owners', '203.0.113.0\t203.0.113.255\t64496\tNL\tEXAMPLE-NET', { protects: 'network', type: null });
  await feed('exits', '203.0.113.7', { protects: 'address', label: 'tor', type: null });
  await feed(
    'one',
    'ip,first_seen,last_seen\n203.0.113.7,2030-01-02,2030-03-01\n203.0.113.8,2030-01-02,2030-02-01\n203.0.113.9,2030-01-02,2030-03-01',
  );
  await feed('two', '203.0.113.9\n198.51.100.1');
  expect(await ip('203.0.113.7')).toMatchObject({
    reputation: 'dangerous',
    listed: true,
    last_seen: '2030-03-01T00:00:00Z',
    threat: { kind: 'address', value: '203.0.113.7', type: 'exploit', first_seen: '2030-01-02T00:00:00Z' },
    evidence: [{ source: 'operator', type: 'exploit', last_seen: '2030-03-01T00:00:00Z' }],
    network: { range: '203.0.113.0/24', asn: 64496, name: 'EXAMPLE-NET', country: 'NL' },
    labels: ['tor'],
  });
  const [older, newer, agreed] = [await ip('203.0.113.8'), await ip('203.0.113.7'), await ip('203.0.113.9')];
  expect(older.score).toBeLessThan(newer.score);
  expect(newer.score).toBeLessThan(agreed.score);
  for (const query of ['asn=64496', 'ip=203.0.113.0/24'])
    expect((await read(`/v1/threats/search?kind=address&${query}`)).data).toHaveLength(3);
});

test("a feed's old entries are weak, now or later, and those of an imported file are not", async () => {
  const { feed, add, listed, pass, ingest, ip } = await withFeeds();
  await feed('cloud', '198.51.100.0/24', { protects: 'address', label: 'cloud', type: null });
  await feed('dated', 'ip,last_seen\n203.0.113.1,2029-06-01\n203.0.113.2,2030-01-20\n198.51.100.3,2030-02-20');
  await add('ip,last_seen\n203.0.113.4,2029-06-01');
  expect(await listed('public', 'address')).toEqual(['203.0.113.2', '203.0.113.4']);
  expect(await ip('203.0.113.1')).toMatchObject({ reputation: 'suspicious', listed: false });
  pass(3 * DAY);
  await runMaintenance(ingest);
  expect(await listed('public', 'address')).toEqual(['203.0.113.4']);
});

test('shared addresses are never listed, and research scanners are crawlers', async () => {
  const at = await withFeeds();
  await at.feed('scanners', '203.0.113.5', { protects: 'address', label: 'scanner', type: null });
  await at.add(['104.21.32.6', '8.8.8.8', '66.249.66.1', '203.0.113.5'], { type: 'botnet' });
  expect(await Promise.all(['104.21.32.6', '8.8.8.8', '66.249.66.1', '203.0.113.5'].map(at.ip))).toMatchObject([
    ...['cdn', 'resolver', 'search-engine'].map((label) => ({ reputation: 'shared', listed: false, labels: [label] })),
    { reputation: 'suspicious', threat: { type: 'crawler' }, labels: ['scanner'] },
  ]);
  await expect(operate(at, 'held release', { domain: '8.8.8.8' })).rejects.toThrow(/never listed/);
  await operate(at, 'feeds remove', { name: 'scanners' });
  expect(await at.ip('203.0.113.5')).toMatchObject({ reputation: 'dangerous', threat: { type: 'botnet' } });
});

test('allowing a range takes off the addresses and URLs in it, until the allow is removed', async () => {
  const at = await withFeeds();
  await at.add(['203.0.113.5', 'http://203.0.113.6/i', '203.0.113.200']);
  await operate(at, 'allow', { domain: '203.0.113.0/25' });
  expect([await at.listed('public', 'address'), await at.listed('public', 'url')]).toEqual([['203.0.113.200'], []]);
  await expect(operate(at, 'allow', { domain: '0.0.0.0/0' })).rejects.toThrow(/wider than/);
  await operate(at, 'allow --remove', { domain: '203.0.113.0/25' });
  expect((await at.ip('203.0.113.5')).listed).toBe(true);
});

test('an address lookup reads no SQL', async () => {
  const at = await world();
  await at.add('domain,ip\nbad.test,203.0.113.7\n203.0.113.0/24,');
  const views = (await publisherOn(at.store, at.clock)).viewsFor(VISITOR);
  const reads = [vi.spyOn(at.store.query.getExecutor(), 'executeQuery'), vi.spyOn(at.store, 'snapshot')];
  expect(await views.address('203.0.113.7')).toMatchObject({
    listed: true,
    threat_count: 2,
    evidence: [{ type: 'malware' }],
  });
  expect(reads.flatMap(({ mock }) => mock.calls)).toEqual([]);
});
