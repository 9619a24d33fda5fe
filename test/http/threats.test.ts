import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE, SECOND } from '../../src/core/time.js';
import { addLinks } from '../../src/ingest/links.js';
import { allow } from '../../src/operations/allow.js';
import { service } from '../support/service.js';
import { names } from '../support/temp.js';
import { eventually } from '../support/world.js';

test('recent gives whole records, newest first, in pages that neither repeat nor skip', async () => {
  const { add, read, pass } = await service();
  await add(names(45));
  pass(SECOND);
  await add('domain,type,date\nnew.bad.test,phishing,2020-01-02');
  const first = await read('/v1/threats/recent');
  expect(first.pagination).toEqual({ limit: 20, offset: 0, total: 46 });
  expect(first.data[0]).toEqual({
    id: expect.stringMatching(/^thr_\w+$/),
    timestamp: '2030-03-04T12:00:11Z',
    domain: 'new.bad.test',
    type: 'phishing',
    confidence: 0.72,
    first_seen: '2020-01-02T00:00:00Z',
    blocked_by: 0,
    status: 'active',
  });
  const pages = await Promise.all([0, 20, 40, 60].map((offset) => read(`/v1/threats/recent?offset=${offset}`)));
  expect(pages.map((page) => page.data.length)).toEqual([20, 20, 6, 0]);
  expect(new Set(pages.flatMap((page) => page.data.map((threat) => threat.id))).size).toBe(46);
  expect((await read('/v1/threats/recent?type=phishing&limit=&colour=red')).pagination.total).toBe(1);

  pass(DAY - 500);
  expect(await read('/v1/threats/recent')).toMatchObject({
    data: [{ domain: 'new.bad.test' }],
    pagination: { total: 1 },
  });
});

test('a bad parameter is a 400 that says what to change', async () => {
  const { call, operator } = await service();
  expect((await call('/v1/threats/recent?limit=101', operator)).body).toEqual({
    error: 'Bad Request',
    message: 'limit must be a whole number from 1 to 100',
    status: 400,
  });
  const queries = ['limit=0', 'limit=1e1', 'limit=1.0', 'limit=%205', 'offset=-1', 'type=Malware', 'limit=5&limit=5'];
  const paths = [
    'stats?period=2h',
    'ip/1.2.3',
    'ip/1.2.3.0/24',
    'ip/a.test',
    'ip/%zz',
    `ip/${'1'.repeat(500)}`,
    'ip/1.2.3.4?domains=x',
  ];
  for (const path of [...queries.map((query) => `recent?${query}`), ...paths, 'domain/a%20b', 'feed?after=x']) {
    const { status, headers, body } = await call(`/v1/threats/${path}`, operator);
    expect({ path, status, error: body.error }).toEqual({ path, status: 400, error: 'Bad Request' });
    expect(headers).toHaveProperty('x-ratelimit-remaining');
  }
});

test('stats count listings less retractions, distinct addresses, and the trend', async () => {
  const { add, read, pass, ingest } = await service();
  expect(await read('/v1/threats/stats')).toEqual({
    period: '24h',
    total_threats: 0,
    by_type: { phishing: 0, malware: 0, botnet: 0, exploit: 0, crawler: 0 },
    unique_ips: 0,
    blocked_requests: 0,
    trend: 'stable',
  });
  await add('domain,ip\na.bad.test,203.0.113.1\nb.bad.test,203.0.113.2\nc.bad.test,10.0.0.1');
  pass(HOUR + 2 * MINUTE);
  await add('domain,ip\nd.bad.test,203.0.113.2\ne.bad.test,203.0.113.2 203.0.113.3\ngithub.com,203.0.113.4', {
    type: 'botnet',
  });
  expect(await read('/v1/threats/stats?period=1h')).toMatchObject({
    total_threats: 2,
    unique_ips: 2,
    trend: 'decreasing',
    trend_percent: -33.3,
  });
  const day = await read('/v1/threats/stats');
  expect(day).toMatchObject({
    total_threats: 5,
    by_type: { malware: 3, botnet: 2 },
    unique_ips: 3,
    trend: 'increasing',
  });
  expect(day).not.toHaveProperty('trend_percent');

  await allow(ingest, 'd.bad.test');
  await allow(ingest, 'e.bad.test');
  await eventually(() => read('/v1/threats/stats')).toMatchObject({ total_threats: 3, unique_ips: 2 });
  expect(await read('/v1/threats/stats?period=1h')).toMatchObject({ total_threats: 0, unique_ips: 0 });
});

test('an expired threat leaves the list but stays in the statistics, even when a later listing is retracted', async () => {
  const { add, read, pass, listed, ingest } = await service();
  await add('domain,ip\na.bad.test,203.0.113.1', { type: 'phishing' });
  pass(15 * DAY);
  await eventually(listed).toEqual([]);
  expect(await read('/v1/threats/stats?period=30d')).toMatchObject({ total_threats: 1, unique_ips: 1 });

  await add('domain,ip\na.bad.test,203.0.113.1\na.bad.test,203.0.113.2');
  await eventually(() => read('/v1/threats/stats?period=30d')).toMatchObject({ total_threats: 2, unique_ips: 2 });
  await allow(ingest, 'a.bad.test');
  await eventually(() => read('/v1/threats/stats?period=30d')).toMatchObject({ total_threats: 1, unique_ips: 1 });
});

test('an address has the first reputation that fits', async () => {
  const { add, read, ingest, clock, pass } = await service();
  const ip = (address) => read(`/v1/threats/ip/${address}`);
  await add(
    'domain,ip,confidence\na.bad.test,203.0.113.1 104.21.32.6\n2001:db8::1\n203.0.113.2,,40\ngithub.com,203.0.113.3',
  );
  expect(await ip('::ffff:203.0.113.1')).toEqual({
    ip: '203.0.113.1',
    reputation: 'dangerous',
    threat_count: 1,
    last_seen: '2030-03-04T12:00:10Z',
    domains: [{ domain: 'a.bad.test', type: 'malware', first_seen: '2030-03-04T12:00:10Z' }],
    listed: false,
    threat: null,
    score: 0.6,
    evidence: [],
    context: { families: [], tags: [], references: [] },
    network: null,
    labels: [],
  });
  expect(await ip('104.21.32.6?domains=names')).toMatchObject({
    reputation: 'shared',
    threat_count: 1,
    domains: ['a.bad.test'],
  });
  expect(await ip('2001:DB8:0::0001')).toMatchObject({ ip: '2001:db8::1', reputation: 'dangerous', threat_count: 1 });
  expect(await ip('203.0.113.2')).toMatchObject({ reputation: 'suspicious', threat_count: 0 });
  expect(await ip('203.0.113.3')).toMatchObject({
    ip: '203.0.113.3',
    reputation: 'unknown',
    threat_count: 0,
    last_seen: null,
    domains: [],
  });

  const resolves = async (domain) => {
    await add([domain]);
    const link = {
      domain,
      address: '203.0.113.9',
      sourceId: 1,
      audience: 'public',
      internal: 0,
      tied: 0,
      lastSeen: clock(),
      expiresAt: clock() + DAY,
    };
    await ingest.transactions.run((step) => addLinks(step, [link]));
  };
  for (const domain of ['a.one.test', 'b.one.test', 'two.test']) await resolves(domain);
  expect(await ip('203.0.113.9')).toMatchObject({ reputation: 'suspicious', threat_count: 3 });
  await resolves('three.test');
  expect(await ip('203.0.113.9')).toMatchObject({ reputation: 'dangerous', domains: { 0: { domain: 'three.test' } } });
  pass(DAY);
  expect(await ip('203.0.113.9')).toMatchObject({ reputation: 'unknown' });
});

test('a domain lookup finds a listed parent, and shows nothing of an unlisted name or of a file', async () => {
  const { add, read } = await service();
  await add(['bücher.test', 'github.com'], { source: 'secret-file.txt' });
  expect(await read('/v1/threats/domain/WWW.bücher.test.')).toEqual({
    domain: 'www.xn--bcher-kva.test',
    campaign: null,
    context: { families: [], tags: [], references: [] },
    ips: [],
    history: [],
    listed: true,
    threat: expect.objectContaining({ domain: 'xn--bcher-kva.test' }),
    evidence: [{ source: 'operator', type: 'malware', first_seen: '2030-03-04T12:00:10Z' }],
  });
  for (const domain of ['github.com', 'pages.dev']) {
    expect(await read(`/v1/threats/domain/${domain}`)).toMatchObject({
      domain,
      listed: false,
      threat: null,
      evidence: [],
    });
  }
});
