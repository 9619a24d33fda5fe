import { expect, test } from 'vitest';
import { gradeOf } from '../../src/core/listings.js';
import { THREAT_TYPES } from '../../src/core/threat.js';
import { SECOND } from '../../src/core/time.js';
import { readLookupLine } from '../../src/dns/resolver/lookup-lines.js';
import { parseUpstream } from '../../src/dns/upstream/address.js';
import { a, NXDOMAIN, network, OPEN, outcomeOf, queryFor, resolverHere, upstream } from './support.js';

async function provider(flags = {}) {
  const source = await upstream();
  const here = await resolverHere([source], flags);
  const customers = [
    network('ann', { clients: ['198.51.100.0/25', '2001:db8:a::/48'] }),
    network('bob', { linked: '198.51.100.200/32' }),
  ];
  here.resolver.networks.change(customers, []);
  here.resolver.networks.setHomeRanges(['192.168.1.0/24']);
  return { source, ...here };
}

async function tally(count, ask) {
  const outcomes = {};
  for (let number = 0; number < count; number++) {
    const reply = await ask(number);
    const outcome = !reply ? 'dropped' : reply.flag_tc ? 'truncated' : outcomeOf(reply);
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  }
  return outcomes;
}

test('a stranger is refused with no more bytes than it sent, and only so often', async () => {
  const { askFrom, source, said } = await provider();
  for (const address of ['127.0.0.9', '::1', '192.168.1.7', '::ffff:198.51.100.5', '2001:db8:a::1', '198.51.100.200'])
    expect(outcomeOf(await askFrom(address, 'x.test')), address).toBe(OPEN);
  for (const address of ['192.168.2.7', '198.51.100.201', '2001:db8:b::1', 'fe80::1%eth0'])
    expect(await askFrom(address, 'secret.test')).toMatchObject({
      rcode: 'REFUSED',
      size: queryFor('secret.test').length,
    });
  expect(said).toEqual([expect.stringContaining('Refused a query from 192.168.2.7')]);
  expect(await tally(150, (number) => askFrom(`192.0.2.${number}`, 'secret.test'))).toEqual({
    REFUSED: 100,
    dropped: 50,
  });
  expect(source.asked('secret.test')).toEqual([]);
});

test("a client's flood costs only that client, and a profile's only that profile", async () => {
  const { askFrom, pass } = await provider({ filterRate: 20 });
  expect(await tally(200, () => askFrom('198.51.100.1', 'x.test'))).toEqual({
    [OPEN]: 20,
    truncated: 100,
    dropped: 80,
  });
  expect(await tally(21, () => askFrom('198.51.100.1', 'x.test', { transport: 'connection' }))).toEqual({
    [OPEN]: 20,
    REFUSED: 1,
  });
  expect(await tally(250, (number) => askFrom(`198.51.100.${2 + (number % 100)}`, 'x.test'))).toEqual({
    [OPEN]: 180,
    truncated: 70,
  });
  expect(outcomeOf(await askFrom('198.51.100.200', 'x.test'))).toBe(OPEN);
  expect(await tally(300, () => askFrom('127.0.0.1', 'x.test'))).toEqual({ [OPEN]: 300 });
  pass(SECOND);
  expect(outcomeOf(await askFrom('198.51.100.1', 'x.test'))).toBe(OPEN);
});

test('a public address, which can be forged, gets few large answers over UDP', async () => {
  const { askFrom, source } = await provider();
  source.respond = ({ name }) => ({ answers: Array.from({ length: 40 }, () => a(name)) });
  expect(await tally(80, () => askFrom('198.51.100.1', 'x.test'))).toEqual({ [OPEN]: 50, truncated: 30 });
  expect(await tally(80, () => askFrom('192.168.1.7', 'x.test'))).toEqual({ [OPEN]: 80 });
  expect(await askFrom('198.51.100.200', 'x.test', { type: 'ANY' })).toMatchObject({ flag_tc: true, answers: [] });
});

test("one profile's lookups leave no trace in another's answers", async () => {
  const { askFrom, pass, source } = await provider();
  await askFrom('198.51.100.1', 'x.test');
  pass(100 * SECOND);
  expect((await askFrom('198.51.100.200', 'x.test')).answers[0].ttl).toBe(300);
  expect(source.asked('x.test')).toHaveLength(2);
});

const LOCAL_QUESTIONS = [
  ['printer', 'A'],
  ['nas.lan', 'A'],
  ['tv.home.arpa', 'AAAA'],
  ['_ldap._tcp.office.internal', 'SRV'],
  ['7.1.168.192.in-addr.arpa', 'PTR'],
  ['9.0.20.172.in-addr.arpa', 'PTR'],
  ['lb._dns-sd._udp.0.0.0.10.in-addr.arpa', 'PTR'],
  [`${'0.'.repeat(30)}d.f.ip6.arpa`, 'PTR'],
];

test('local names go to the local upstream alone, and only from the home network', async () => {
  const [outside, router] = [await upstream(), await upstream()];
  const { askFrom, resolver } = await resolverHere([outside], { localUpstream: [parseUpstream(router.address)] });
  resolver.networks.change([network('ann', { clients: ['198.51.100.0/24'] })], []);
  for (const [name, type] of LOCAL_QUESTIONS) {
    expect((await askFrom('198.51.100.1', name, { type })).rcode).toBe('NXDOMAIN');
    expect(router.asked(name)).toEqual([]);
    await askFrom('127.0.0.1', name, { type });
    expect(router.asked(name)).toHaveLength(1);
  }
  expect(outside.queries).toEqual([]);
  const publicOnes = [
    ['com', 'DS'],
    ['org', 'A'],
    ['.', 'DNSKEY'],
    ['home.arpa', 'DS'],
    ['9.0.32.172.in-addr.arpa', 'PTR'],
    ['lan.example.org', 'A'],
  ];
  for (const [name, type] of publicOnes) await askFrom('127.0.0.1', name, { type });
  expect(outside.queries.map(({ name }) => name)).toEqual(publicOnes.map(([name]) => name));
});

test('with only an outside upstream, local names do not exist', async () => {
  const { askFrom, resolver } = await resolverHere([`tls://127.0.0.1:${(await upstream()).port}`]);
  for (const [name, type] of LOCAL_QUESTIONS)
    expect((await askFrom('127.0.0.1', name, { type })).rcode).toBe('NXDOMAIN');
  expect(resolver.upstreams.all).toMatchObject([{ openQueries: 0, failures: 0 }]);
});

test('devices are not told how to get past the filter', async () => {
  const { ask, source } = await provider();
  expect((await ask('use-application-dns.net')).rcode).toBe('NXDOMAIN');
  expect(await ask('_dns.resolver.arpa', { type: 'SRV' })).toMatchObject({ rcode: 'NOERROR', answers: [] });
  expect(outcomeOf(await ask('reefbell-check.invalid'))).toBe('blocked');
  expect(source.queries).toEqual([]);
});

test('a device is named before its first lookup is recorded, and loses the name with its lease', async () => {
  const { askFrom, source, resolver, lines, pass } = await provider();
  const { respond } = source;
  const recorded = async () => {
    await resolver.recorder.flush(true);
    return lines
      .map(([, text]) => text)
      .join('')
      .replace(/^\S+ /gm, '');
  };
  source.respond = (query) =>
    query.type === 'PTR' ? { answers: [{ type: 'PTR', name: query.name, data: 'laptop.lan' }] } : respond(query);
  await askFrom('192.168.1.7', 'x.test');
  await expect.poll(recorded, { timeout: 30_000 }).toContain('x.test');
  await expect.poll(recorded, { timeout: 30_000 }).toContain('192.168.1.7 laptop.lan device');
  source.respond = (query) => (query.type === 'PTR' ? NXDOMAIN : respond(query));
  pass(3600 * SECOND);
  await askFrom('192.168.1.7', 'x.test');
  await expect.poll(recorded, { timeout: 30_000 }).toContain('192.168.1.7  device');
});

test("one profile's queries for a silent zone leave room for another's", async () => {
  const { askFrom, source } = await provider();
  const { respond } = source;
  source.respond = (query) => (query.name.endsWith('silent.test') ? undefined : respond(query));
  const flood = Array.from({ length: 2100 }, (_, at) => askFrom(`198.51.100.${at % 100}`, `n${at}.silent.test`));
  expect((await flood.at(-1)).error.text).toBe('Too many queries wait for an answer');
  await expect.poll(async () => outcomeOf(await askFrom('198.51.100.200', 'x.test')), { timeout: 60_000 }).toBe(OPEN);
  await Promise.all(flood);
});

test('every lookup is recorded once, however its repeats are added up', async () => {
  const { askFrom, resolver, lines, pass } = await provider();
  for (let number = 0; number < 300; number++) {
    await askFrom(`198.51.100.${number % 50 < 45 ? 1 : 2}`, 'x.test');
    pass(number % 7 === 0 ? 400 : 10);
    if (number % 11 === 0) await resolver.recorder.flush();
  }
  await resolver.recorder.flush(true);
  const events = lines.flatMap(([, text]) => text.split('\n').slice(0, -1)).map(readLookupLine);
  const total = (client) => events.reduce((sum, event) => sum + (event.client === client ? event.count : 0), 0);
  expect([total('198.51.100.1'), total('198.51.100.2')]).toEqual([270, 30]);
  expect(events.length).toBeLessThan(100);
});

test('until the protections have been read, only a name with a listed address fails', async () => {
  const { ask, resolver, source } = await provider();
  source.respond = ({ name }) => ({ answers: [a(name, name === 'c2.test' ? '198.51.100.66' : OPEN)] });
  resolver.blocking.listings.apply([
    { value: '198.51.100.66', audiences: 3, grade: gradeOf(THREAT_TYPES.indexOf('botnet'), 90), listedAt: 0 },
  ]);
  expect([outcomeOf(await ask('x.test')), outcomeOf(await ask('c2.test'))]).toEqual([OPEN, 'SERVFAIL']);
  resolver.blocking.hasProtections = true;
  expect(outcomeOf(await ask('c2.test'))).toBe('blocked');
});
