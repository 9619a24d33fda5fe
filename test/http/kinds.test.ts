import { expect, test } from 'vitest';
import { DAY } from '../../src/core/time.js';
import { runMaintenance } from '../../src/jobs/maintenance.js';
import { recount } from '../support/recount.js';
import { service, subscribe } from '../support/service.js';
import { eventually } from '../support/world.js';

const ALL = 'kind=domain,url,address';
const RECORDS = [
  { kind: 'address', value: '203.0.113.0/24', domain: null },
  { kind: 'domain', value: 'bad.test', domain: 'bad.test' },
  { kind: 'url', value: 'http://github.com/evil/tool', domain: 'github.com' },
];
const VALUES = RECORDS.map(({ value }) => value);
const byKind = (records) => records.toSorted((a, b) => a.kind.localeCompare(b.kind));

test('released routes give domains alone, until a kind is asked for', async () => {
  const at = await service();
  const cursor = (await at.call('/blocklist.txt')).headers['x-reefbell-cursor'];
  const [usual, every] = [
    await subscribe(`${at.url()}/v1/threats/feed`, at.operator),
    await subscribe(`${at.url()}/v1/threats/feed?${ALL}`, at.operator),
  ];
  await at.add(VALUES);
  await at.publish();
  const events = (stream) => stream.frames().flatMap(({ data, event }) => (data && !event ? [JSON.parse(data)] : []));
  await eventually(() => [events(usual).length, events(every).length]).toEqual([1, 3]);
  const readers = [
    async (kind) => (await at.read(`/v1/threats/recent?${kind}`)).data,
    async (kind) => (await at.read(`/v1/threats/search?${kind}`)).data,
    async (kind) => (await at.read(`/v1/changes?after=${cursor}&${kind}`)).data.map(({ threat }) => threat),
    async (kind) =>
      (await at.call(`/v1/export?format=jsonl&${kind}`, at.operator)).text
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    (kind) => events(kind ? every : usual),
  ];
  for (const read of readers) {
    expect((await read('')).map(({ domain, kind, value }) => [domain, kind, value])).toEqual([
      ['bad.test', undefined, undefined],
    ]);
    expect(byKind(await read(ALL))).toMatchObject(RECORDS);
  }
  for (const [kind, total] of [
    ['', 1],
    ['kind=url,address', 2],
  ])
    expect((await at.read(`/v1/threats/stats?${kind}`)).total_threats).toBe(total);
  expect((await at.call('/v1/threats/recent?kind=hash')).status).toBe(400);
  expect((await at.call('/blocklist.txt')).text).toBe('bad.test\n');

  at.pass(46 * DAY);
  await runMaintenance(at.ingest);
  const ended = (await at.read(`/v1/changes?after=${cursor}&${ALL}`)).data.filter(({ action }) => action === 'removed');
  expect(byKind(ended.map(({ threat }) => threat))).toMatchObject(
    RECORDS.map((record) => ({ ...record, status: 'expired' })),
  );
  expect(await recount(at.store)).toEqual([]);
});

test('within one timestamp, the most recently seen threats come first', async () => {
  const at = await service();
  await at.add('domain,first_seen\nmiddle.test,2029-01-01\nnew.test,2030-03-01\nold.test,2020-01-01');
  expect((await at.read('/v1/threats/recent')).data.map(({ domain }) => domain)).toEqual([
    'new.test',
    'middle.test',
    'old.test',
  ]);
  expect((await at.read('/v1/threats/recent?limit=1&offset=1')).data).toMatchObject([{ domain: 'middle.test' }]);
});

test('a test key finds made-up threats of every kind', async () => {
  const at = await service();
  const { secret } = await at.key('free', 'test');
  const sample = async (kind) => (await at.call(`/v1/threats/recent?kind=${kind}`, secret)).body.data[0].value;
  const url = await at.call(`/v1/threats/url?url=${encodeURIComponent(await sample('url'))}`, secret);
  const address = await at.call(`/v1/threats/ip/${await sample('address')}`, secret);
  expect([url.body, address.body]).toMatchObject([
    { match: 'url' },
    { listed: true, network: { asn: expect.any(Number) } },
  ]);
});
