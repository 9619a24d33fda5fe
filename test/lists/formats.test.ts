import { get } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LIST_FORMATS } from '../../src/core/list-formats.js';
import { THREAT_TYPES } from '../../src/core/threat.js';
import { SECOND } from '../../src/core/time.js';
import { updateState } from '../../src/store/state.js';
import { service } from '../support/service.js';
import { eventually } from '../support/world.js';

const csv = (rows) => ['domain,type,confidence', ...rows.map((row) => row.join())];

test('each format has its own syntax, and the check name unless it is the plain one', async () => {
  const { add, call, pass } = await service();
  const lists = async () =>
    Object.fromEntries(
      await Promise.all(LIST_FORMATS.map(async (format) => [format, (await call(`/v1/lists/${format}`)).text])),
    );
  expect(Object.entries(await lists()).filter(([, text]) => text === '')).toEqual([['domains', '']]);
  await add(['Bad.Test']);
  pass(SECOND);
  await eventually(async () => (await call('/blocklist.txt')).text).toBe('bad.test\n');
  const check = 'reefbell-check.invalid';
  expect(await lists()).toEqual({
    domains: 'bad.test\n',
    hosts: `0.0.0.0 ${check}\n0.0.0.0 bad.test\n`,
    adblock: `||${check}^\n||bad.test^\n`,
    wildcard: `*.${check}\n*.bad.test\n`,
    dnsmasq: `server=/${check}/\nserver=/bad.test/\n`,
    unbound: `server:\nlocal-zone: "${check}." always_nxdomain\nlocal-zone: "bad.test." always_nxdomain\n`,
    rpz: expect.stringMatching(
      /^\$TTL 60\n@ IN SOA .* 1898856010 .*\n@ IN NS .*\n(?:.*check.*\n){2}bad.test CNAME .\n\*.bad.test CNAME .\n$/,
    ),
    suricata: `${btoa(check)}\nYmFkLnRlc3Q=\n`,
    zeek: `#fields\tindicator\tindicator_type\tmeta.source\tmeta.desc\n${check}\tIntel::DOMAIN\treefbell\tcheck\nbad.test\tIntel::DOMAIN\treefbell\tmalware\n`,
    rbldnsd: `$TTL 60\n:127.0.0.2:Listed by Reefbell\ntest\n.${check}\n.bad.test\n`,
  });
});

test('any filter gives what a simple sort gives, plain and gzipped, with the right length', async () => {
  const { add, url, call, threats, pass, write } = await service();
  // Apart in the log, so that the list has several parts.
  for (let part = 0; part < 4; part++) {
    await write((session) => updateState(session, { head: part * 20_000 }));
    await add(
      csv(
        Array.from({ length: 40 }, (_, n) => [
          `${n % 9 ? 'n' : 'ab--'}${n}.p${part}.test`,
          THREAT_TYPES[n % 5],
          0.6 + ((n * 7) % 4) / 10,
        ]),
      ),
    );
    pass(SECOND);
  }
  await eventually(async () => (await call('/blocklist.txt')).text).toContain('p3');
  const all = await threats();
  const filters = fc.record({
    type: fc.subarray([...THREAT_TYPES]),
    min_confidence: fc.constantFrom(0, 0.54, 0.63, 0.7, 0.81, 1),
    limit: fc.option(fc.integer({ min: 1, max: 170 }), { nil: '' }),
  });
  const property = fc.asyncProperty(filters, async (filter) => {
    const matching = all.filter(
      ({ type, confidence }) =>
        confidence >= filter.min_confidence && (filter.type.length === 0 || filter.type.includes(type)),
    );
    const best = matching
      .filter(({ value }) => !value.startsWith('ab--'))
      .sort((a, b) => b.confidence - a.confidence || b.id - a.id)
      .slice(0, filter.limit || undefined)
      .sort((a, b) => a.id - b.id);
    const expected = ['reefbell-check.invalid', ...best.map(({ value }) => value)]
      .map((name) => `server=/${name}/\n`)
      .join('');
    const path = `/v1/lists/dnsmasq?${new URLSearchParams(filter)}`;
    pass(2 * SECOND);
    const plain = await call(path, undefined, { headers: { 'accept-encoding': 'identity' } });
    expect([plain.text, plain.headers['content-length']]).toEqual([expected, `${expected.length}`]);
    if (!filter.limit) expect(plain.headers['x-reefbell-left-out']).toBe(`${matching.length - best.length}`);
    const zipped = await new Promise((resolve) =>
      get(url() + path, { headers: { 'accept-encoding': 'gzip' } }, resolve),
    );
    expect(gunzipSync(await buffer(zipped)).toString()).toBe(expected);
  });
  await fc.assert(property, { seed: 7, numRuns: 100 });
});

test('a change of confidence makes a new edition of the lists that depend on it, and of no other', async () => {
  const { add, call, pass } = await service();
  await add(['a.test', 'b.test']);
  pass(SECOND);
  await eventually(async () => (await call('/v1/lists/domains?limit=1')).text).toBe('b.test\n');
  const [plain, best] = [await call('/blocklist.txt'), await call('/v1/lists/domains?limit=1')];
  await add(['a.test'], { source: 'second' });
  await eventually(async () => (await call('/v1/lists/domains?min_confidence=0.9')).text).toBe('a.test\n');
  const since = ({ headers }) => ({ headers: { 'if-modified-since': headers['last-modified'] } });
  expect(await call('/v1/lists/domains?limit=1', undefined, since(best))).toMatchObject({
    status: 200,
    text: 'a.test\n',
  });
  expect(await call('/blocklist.txt', undefined, since(plain))).toMatchObject({
    status: 304,
    headers: { etag: plain.headers.etag },
  });
});

test('lists have their own quota, answer HEAD, and name a bad parameter', async () => {
  const { call } = await service();
  const head = await call('/v1/lists/rpz', undefined, { method: 'HEAD' });
  expect(head.headers).toMatchObject({
    'x-ratelimit-limit': '120',
    'content-length': (await call('/v1/lists/rpz')).headers['content-length'],
  });
  for (const [path, message] of [
    ['bind', /format must/],
    ['rpz?type=malware,spam', /type must/],
    ['rpz?limit=0', /limit must/],
    ['rpz?min_confidence=2', /min_confidence must/],
  ]) {
    expect((await call(`/v1/lists/${path}`)).body).toMatchObject({
      status: 400,
      message: expect.stringMatching(message),
    });
  }
});

test("a bulk lookup gives the single lookups' answers in order, for one request", async () => {
  const { add, call, read, key } = await service();
  await add(['bad.test', '203.0.113.7']);
  const { secret } = await key('pro');
  const lookup = (items, as = secret) =>
    call('/v1/threats/lookup', as, { method: 'POST', body: JSON.stringify({ items }) });
  const answer = await lookup(['::ffff:203.0.113.7', 'https://x.bad.test/a', 'good.test', '10.0.0.1']);
  const singles = ['ip/203.0.113.7', 'url?url=https://x.bad.test/a', 'domain/good.test', 'ip/10.0.0.1'];
  expect(answer.body.data).toEqual(await Promise.all(singles.map((path) => read(`/v1/threats/${path}`))));
  expect(answer.headers['x-ratelimit-remaining']).toBe('499');
  expect((await lookup(['bad.test', 'no name'])).body.message).toMatch(/^items\[1\]/);
  expect((await lookup(Array(1001).fill('bad.test'))).body.message).toMatch(/at most 1000/);
  expect((await lookup([], (await key('free')).secret)).status).toBe(403);
});
