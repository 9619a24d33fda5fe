import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { revokeKey, rotateKey } from '../../src/access/keys.js';
import { NO_MAKER } from '../../src/core/principal.js';
import { HOUR, MINUTE } from '../../src/core/time.js';
import { service } from '../support/service.js';
import { eventually } from '../support/world.js';

const RECENT = '/v1/threats/recent';
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));
const granted = (answers) => answers.filter((answer) => answer.status === 200).length;
const limitsOf = ({ headers }) => ['limit', 'remaining', 'reset'].map((name) => Number(headers[`x-ratelimit-${name}`]));
const seconds = (time) => Date.parse(time) / 1000;

test('each plan opens its endpoints, and a bad key never falls back to anonymous', async () => {
  const { call, key, pass } = await service();
  const keys = [
    undefined,
    'sk_live_wrong',
    ...(await Promise.all([key('free'), key('pro'), key('free', 'test'), key('pro', 'list')])).map((k) => k.secret),
  ];
  const expected = {
    [RECENT]: [200, 401, 200, 200, 200, 401],
    '/v1/threats/stats': [200, 401, 200, 200, 200, 401],
    '/v1/threats/domain/a.test': [200, 401, 200, 200, 200, 401],
    '/v1/threats/feed': [401, 401, 403, 200, 200, 401],
    '/v1/threats/ip/203.0.113.7': [401, 401, 403, 200, 200, 401],
    '/blocklist.txt': [200, 401, 200, 200, 200, 200],
  };
  for (const [path, statuses] of Object.entries(expected)) {
    pass(MINUTE);
    const answers = await Promise.all(keys.map((secret) => call(path, secret, { method: 'HEAD' })));
    expect({ path, statuses: answers.map((answer) => answer.status) }).toEqual({ path, statuses });
  }
  expect((await call('/v1/threats/feed', keys[2])).body).toMatchObject({
    error: 'Forbidden',
    message: expect.stringContaining('Pro'),
  });
  expect((await call(RECENT, undefined, { headers: { authorization: `bEARER ${keys[3]}` } })).status).toBe(200);
  expect((await call(RECENT, undefined, { headers: { authorization: `Basic ${keys[3]}` } })).status).toBe(401);
});

test("an account's keys share one exact quota, which outlives a restart", async () => {
  const { call, key, pass, restart } = await service();
  const keys = [(await key('free')).secret, (await key('free')).secret];
  expect(limitsOf(await call(RECENT, keys[0]))).toEqual([5, 4, seconds('2030-03-04T12:01Z')]);
  expect(granted(await times(30, (index) => call(RECENT, keys[index % 2])))).toBe(4);
  await restart();
  expect(await call(RECENT, keys[1])).toMatchObject({
    body: { error: 'Too Many Requests' },
    headers: { 'retry-after': '50' },
  });

  for (let minute = 1; minute < 19; minute++) {
    pass(MINUTE);
    expect(granted(await times(6, () => call(RECENT, keys[0])))).toBe(5);
  }
  pass(MINUTE);
  expect(limitsOf(await call(RECENT, keys[0]))).toEqual([100, 4, seconds('2030-03-05T00:00Z')]);
  await times(4, () => call(RECENT, keys[0]));
  pass(HOUR);
  await restart();
  expect((await call(RECENT, keys[0])).status).toBe(429);
  expect(limitsOf(await call(RECENT, (await key('free', 'test')).secret)).slice(0, 2)).toEqual([500, 499]);
});

test('errors count, a preflight does not, and a 429 comes before a 401', async () => {
  const { call } = await service();
  const preflight = await call(RECENT, undefined, {
    method: 'OPTIONS',
    headers: { 'access-control-request-method': 'GET' },
  });
  expect(preflight).toMatchObject({
    status: 204,
    headers: { 'access-control-allow-origin': '*', 'x-ratelimit-remaining': '5' },
  });
  expect(preflight.headers['access-control-allow-headers']).toMatch(/Authorization.*Last-Event-ID/);

  const answers = [
    await call('/v1/nothing'),
    await call(RECENT, undefined, { method: 'POST', body: '{', headers: { 'content-type': 'application/json' } }),
    await call(`${RECENT}?limit=x`),
    await call(RECENT, 'wrong'),
    await call('/v1/threats/feed'),
    await call(RECENT, 'wrong'),
  ];
  expect(answers.map((answer) => [answer.body.status, limitsOf(answer)[1]])).toEqual([
    [404, 4],
    [405, 3],
    [400, 2],
    [401, 1],
    [401, 0],
    [429, 0],
  ]);
  for (const { headers } of answers) {
    expect(headers['access-control-expose-headers']).toContain('X-RateLimit-Remaining');
    expect(headers['cache-control']).toContain('private');
  }
  for (const path of ['/healthz', '/readyz', '/docs', '/openapi.json', '/blocklist.txt'])
    expect((await call(path)).status).toBe(200);
});

test('lists have their own quota, for each address or token', async () => {
  const { call, key } = await service();
  expect(granted(await times(125, () => call('/blocklist.txt')))).toBe(120);
  expect(limitsOf(await call(`/blocklist.txt?token=${(await key('free', 'list')).secret}`)).slice(0, 2)).toEqual([
    120, 119,
  ]);
  expect((await call(RECENT)).status).toBe(200);
});

test('Enterprise is unlimited until limits are set, and suspension stops it', async () => {
  const { call, operator, account } = await service();
  expect(limitsOf(await call(RECENT, operator)).slice(0, 2)).toEqual([1e9, 1e9]);
  await account('enterprise@example.org', { perMinute: 7000 });
  await eventually(async () => limitsOf(await call(RECENT, operator))[0]).toBe(7000);
  await account('enterprise@example.org', { suspended: 1 });
  await eventually(async () => (await call(RECENT, operator)).body.message).toMatch(/suspended/);
});

test('a rotated key works through its grace, and a revoked one stops', async () => {
  const { call, key, write, clock, pass } = await service();
  const old = await key('pro');
  const fresh = await write((session) => rotateKey(session, old.key, NO_MAKER, HOUR, clock()));
  expect(granted([await call(RECENT, old.secret), await call(RECENT, fresh.secret)])).toBe(2);
  pass(HOUR);
  await eventually(async () => (await call(RECENT, old.secret)).body.message).toMatch(/expired/);
  await write((session) => revokeKey(session, fresh.key, clock()));
  expect((await call(RECENT, fresh.secret)).body.message).toMatch(/revoked/);
});

test('behind a named proxy the rightmost untrusted hop pays, an IPv6 /64 as one', async () => {
  const { call } = await service({ trustProxy: ['127.0.0.1/32', '10.0.0.0/8'] });
  const left = async (hops) => limitsOf(await call(RECENT, undefined, { headers: { 'x-forwarded-for': hops } }))[1];
  expect(await left('203.0.113.1')).toBe(4);
  expect(await left('203.0.113.2')).toBe(4);
  expect(await left('198.51.100.9, 203.0.113.1:4711, 10.1.1.1')).toBe(3);
  expect([await left('2001:db8::1'), await left('2001:db8::2'), await left('2001:db8:0:1::1')]).toEqual([4, 3, 4]);
});

test('forwarded headers from anyone else are ignored, with one warning', async () => {
  const { call, logged } = await service();
  const answers = await times(6, (index) =>
    call(RECENT, undefined, { headers: { 'x-forwarded-for': `203.0.113.${index}` } }),
  );
  expect(granted(answers)).toBe(5);
  expect(logged).toEqual([expect.stringContaining('--trust-proxy')]);
});

test('a private service needs a key everywhere, and takes a list token in the URL', async () => {
  const { call, key, operator, logged } = await service({ private: true });
  const token = (await key('free', 'list')).secret;
  for (const path of [
    RECENT,
    '/v1/threats/stats',
    '/v1/threats/domain/a.test',
    '/blocklist.txt',
    `${RECENT}?token=${token}`,
    `/blocklist.txt?token=${operator}`,
  ]) {
    expect({ path, status: (await call(path)).status }).toEqual({ path, status: 401 });
  }
  expect(
    granted([
      await call(`/blocklist.txt?token=${token}`),
      await call('/blocklist.txt', operator),
      await call('/healthz'),
    ]),
  ).toBe(3);
  expect(logged.join()).not.toContain(token);
});

test('a test key sees made-up threats of every type, and no real one', async () => {
  const { add, call, key, read, pass } = await service();
  await add(['real.example.com']);
  const { secret } = await key('free', 'test');
  const { by_type, total_threats } = (await call('/v1/threats/stats?period=30d', secret)).body;
  expect(Math.min(...Object.values(by_type))).toBeGreaterThan(0);
  expect(total_threats).toBeGreaterThan((await call('/v1/threats/stats?period=7d', secret)).body.total_threats);
  expect((await call('/blocklist.txt', secret)).text).toMatch(/^([\w-]+\.(test|example)\n)+$/);
  expect((await call('/v1/threats/ip/203.0.113.7', secret)).body.reputation).toBe('dangerous');
  expect((await read(RECENT)).data).toMatchObject([{ domain: 'real.example.com' }]);

  const newest = async () => (await call(RECENT, secret)).body.data[0].id;
  const before = await newest();
  pass(5000);
  await eventually(newest).not.toBe(before);
});

test('what is not HTTP gets the same error body', async () => {
  const { url } = await service();
  const answer = await text(connect(Number(new URL(url()).port), '127.0.0.1').end('GET /a b c\r\n\r\n'));
  expect(JSON.parse(answer.split('\r\n\r\n')[1])).toMatchObject({ error: 'Bad Request', status: 400 });
});

test('a target is read as HTTP allows it, and a client that has finished sending is still answered', async () => {
  const { url, add, operator } = await service();
  await add(['bad.test']);
  async function ask(line) {
    const socket = connect(Number(new URL(url()).port), '127.0.0.1');
    socket.end(`${line} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${operator}\r\nConnection: close\r\n\r\n`);
    return text(socket);
  }
  for (const target of ['http://x/v1/threats/domain/bad.test?a=b', '/v1/threats/%64omain/bad%2Etest'])
    expect(await ask(`GET ${target}`)).toMatch(/^HTTP\/1.1 200.*"listed":true/s);
  expect(await ask('GET /blocklist.txt')).toMatch(/^HTTP\/1.1 200.*\r\n\r\nbad.test\n$/s);
  for (const target of ['/v1/threats/search?q=bad', '/v1/export', '/v1/lists/rpz'])
    expect(await ask(`GET ${target}`)).toMatch(/^HTTP\/1.1 200.*bad\.test/s);
  expect(await ask('GET /v1/threats/ip/192.0.2.0/24')).toMatch(/^HTTP\/1.1 400.*one IPv4 or IPv6/s);
  expect(await ask('GET /v1/threats/domain/%ff')).toMatch(/^HTTP\/1.1 400.*X-RateLimit-Limit.*percent-encoding/s);
  expect(await ask(`GET ${RECENT}?${'a=b&'.repeat(1500)}limit=0`)).toMatch(/^HTTP\/1.1 400.*limit must be/s);
  expect(await ask('DELETE /v1/reports')).toMatch(/^HTTP\/1.1 405.*Allow: POST, OPTIONS/s);
});

test('lookups that come at once each get their own answer, and see the write before them', async () => {
  const { add, read } = await service();
  for (const round of ['a', 'b']) {
    const name = (index) => `${round}${index}.bad.test`;
    await add(Array.from({ length: 20 }, (_, index) => name(2 * index)));
    const answers = await times(40, (index) => read(`/v1/threats/domain/${name(index)}`));
    expect(answers.map(({ threat }) => threat?.domain)).toEqual(
      answers.map((_, index) => (index % 2 ? undefined : name(index))),
    );
  }
});
