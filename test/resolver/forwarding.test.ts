import { createSocket } from 'node:dgram';
import { connect } from 'node:net';
import packet from 'dns-packet';
import { expect, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { DAY, SECOND } from '../../src/core/time.js';
import { MessageSplitter } from '../../src/dns/transport/frames.js';
import { withLength } from '../../src/dns/wire.js';
import { eventually } from '../support/world.js';
import {
  a,
  cname,
  decoded,
  NXDOMAIN,
  OPEN,
  outcomeOf,
  queryFor,
  replyTo,
  resolverHere,
  soa,
  upstream,
} from './support.js';

async function forwarding(records = {}) {
  const source = await upstream(records);
  return { source, ...(await resolverHere([source])) };
}

const texts = (name, count) =>
  Array.from({ length: count }, (_, at) => ({ type: 'TXT', name, ttl: 60, data: `${at}`.repeat(100).slice(0, 100) }));

test('an answer is cached until its shortest TTL ends, counts down, and keeps the spelling of each question', async () => {
  const { source, ask, pass } = await forwarding({
    'www.test': [cname('www.test', 'host.test'), a('host.test', OPEN, 60)],
  });
  expect((await ask('www.test')).answers.map(({ ttl }) => ttl)).toEqual([300, 60]);
  pass(59 * SECOND);
  const cached = await ask('WwW.tEsT');
  expect(cached).toMatchObject({ id: 4711, questions: [{ name: 'WwW.tEsT' }], answers: [{ ttl: 241 }, { ttl: 1 }] });
  expect(source.asked('www.test')).toHaveLength(1);
  pass(SECOND);
  await ask('www.test');
  expect(source.asked('www.test')).toHaveLength(2);
});

test.each([
  ['NXDOMAIN', { ...NXDOMAIN, authorities: [soa(600, 30)] }, 1],
  ['no data', { authorities: [soa(30, 600)] }, 1],
  ['NXDOMAIN with no SOA', NXDOMAIN, 2],
  ['SERVFAIL', { flags: 2 }, 2],
  ['a TTL of 0', { answers: [a('x.test', OPEN, 0)] }, 2],
  ['a TTL with its top bit set', { answers: [a('x.test', OPEN, 2 ** 31)] }, 2],
])('caching of %s follows RFC 2308 and RFC 2181', async (_what, reply, asked) => {
  const { source, ask, pass } = await forwarding();
  source.respond = () => reply;
  const first = await ask('x.test');
  pass(29 * SECOND);
  expect((await ask('x.test')).rcode).toBe(first.rcode);
  expect(source.asked('x.test')).toHaveLength(asked);
  pass(SECOND);
  await ask('x.test');
  expect(source.asked('x.test')).toHaveLength(asked + 1);
});

test('the DO and CD bits and a client subnet reach the upstream and part the cache, but a cookie does neither', async () => {
  const { source, ask } = await forwarding();
  const nsid = { code: 3, data: Buffer.from('ns1') };
  const additionals = [{ type: 'OPT', name: '.', options: [nsid, { code: 10, data: Buffer.alloc(16) }] }];
  source.respond = ({ name }) => ({ flags: packet.AUTHENTIC_DATA, answers: [a(name)], additionals });
  const subnet = { code: 8, ip: '198.51.100.0', sourcePrefixLength: 24 };
  const kinds = [
    {},
    { edns: { flags: packet.DNSSEC_OK } },
    { flags: packet.CHECKING_DISABLED },
    { edns: { options: [subnet] } },
  ];
  const replies = [];
  for (const kind of [...kinds, ...kinds]) replies.push(await ask('x.test', kind));
  const sent = source
    .asked('x.test')
    .map(({ flag_cd, additionals: [opt] }) => [opt.flag_do, flag_cd, opt.options.length]);
  expect(sent).toEqual([
    [false, false, 0],
    [true, false, 0],
    [false, true, 0],
    [false, false, 1],
  ]);
  expect(replies.slice(4).map(({ flag_ad, flag_cd }) => [flag_ad, flag_cd])).toEqual([
    [false, false],
    [true, false],
    [false, true],
    [false, false],
  ]);

  const withCookie = await ask('x.test', { edns: { options: [{ code: 10, data: Buffer.alloc(8, 1) }] } });
  expect(withCookie.additionals[0].options).toMatchObject([nsid]);
  expect((await ask('x.test', { edns: false })).additionals).toEqual([]);
  expect(source.asked('x.test')).toHaveLength(4);
});

test('equal questions that come together share one upstream query', async () => {
  const { source, askFrom } = await forwarding();
  const replies = await Promise.all(Array.from({ length: 50 }, () => askFrom('127.0.0.1', 'x.test')));
  expect(new Set(replies.map(outcomeOf))).toEqual(new Set([OPEN]));
  expect(source.asked('x.test')).toHaveLength(1);
});

test('a reply with another id, question or sender is ignored, and each query has a random port and id', async () => {
  const { source, ask } = await forwarding();
  const stranger = createSocket('udp4');
  source.respond = async (query) => {
    const forged = { answers: [a(query.name, '203.0.113.66')] };
    const [question] = query.questions;
    query.send(replyTo({ ...query, id: query.id ^ 1 }, forged));
    query.send(replyTo({ ...query, questions: [{ ...question, name: `y${query.name.slice(1)}` }] }, forged));
    query.send(replyTo({ ...query, questions: [{ ...question, type: 'AAAA' }] }, forged));
    await new Promise((sent) => stranger.send(replyTo(query, forged), query.port, '127.0.0.1', sent));
    return { answers: [a(query.name)] };
  };
  for (let number = 0; number < 30; number++) expect(outcomeOf(await ask(`x${number}.test`))).toBe(OPEN);
  stranger.close();
  for (const field of ['port', 'id']) {
    const values = source.queries.map((query) => query[field]);
    expect(new Set(values.slice(1).map((value, at) => value - values[at])).size).toBeGreaterThan(25);
  }
});

test('a truncated reply is fetched over TCP, and a client gets no more than it has room for', async () => {
  const { source, ask } = await forwarding();
  source.respond = ({ name, tcp }) =>
    tcp ? { answers: texts(name, Number.parseInt(name, 10)) } : { flags: packet.TRUNCATED_RESPONSE };
  const size = async (name, options) =>
    ask(name, { type: 'TXT', ...options }).then(({ flag_tc, answers }) => (flag_tc ? 'truncated' : answers.length));
  expect(await size('8.test', {})).toBe(8);
  expect(await size('8.test', { edns: false })).toBe('truncated');
  expect(await size('8.test', { edns: { udpPayloadSize: 600 } })).toBe('truncated');
  expect(await size('30.test', { edns: { udpPayloadSize: 4096 } })).toBe('truncated');
  expect(await size('500.test', { tcp: true })).toBe(500);

  // The upstream may close its connection at any time.
  source.respond = ({ name, tcp }) => {
    if (!tcp) return { flags: packet.TRUNCATED_RESPONSE };
    return source.asked(name).length === 2 ? void tcp.destroy() : { answers: texts(name, 1) };
  };
  expect(await size('again.test', {})).toBe(1);
});

test('an upstream that knows no EDNS is asked without it', async () => {
  const { source, ask } = await forwarding();
  source.respond = ({ name, additionals }) => (additionals.length > 0 ? { flags: 1 } : { answers: [a(name)] });
  expect(outcomeOf(await ask('x.test'))).toBe(OPEN);
  source.respond = (query) =>
    query.additionals.length > 0
      ? void query.send(replyTo({ id: query.id }, { flags: 1 }))
      : { answers: [a(query.name)] };
  expect(outcomeOf(await ask('y.test'))).toBe(OPEN);
});

test('one connection carries many queries, and a slow one holds up no other', async () => {
  const { source, port } = await forwarding();
  source.respond = ({ name }) => (name === 'slow.test' ? undefined : { answers: [a(name)] });
  const names = ['slow.test', ...Array.from({ length: 300 }, (_, at) => `n${at}.test`)];
  const socket = connect(port, '127.0.0.1');
  socket.write(Buffer.concat(names.map((name) => withLength(queryFor(name)))));
  const [splitter, answered] = [new MessageSplitter(), []];
  for await (const chunk of socket) {
    splitter.add(chunk);
    for (let reply = splitter.next(); reply; reply = splitter.next()) answered.push(decoded(reply).questions[0].name);
    if (answered.length === names.length) break;
  }
  expect(answered.toSorted()).toEqual(names.toSorted());
  expect(answered[0]).not.toBe('slow.test');
});

test.each([
  ['is silent', (source) => Object.assign(source, { respond: () => undefined })],
  ['is not running', (source) => source.close()],
  ['fails', (source) => Object.assign(source, { respond: () => ({ flags: 2 }) })],
  ['refuses', (source) => Object.assign(source, { respond: () => ({ flags: 5 }) })],
  [
    'sends junk',
    (source) =>
      Object.assign(source, {
        respond: (query) => void query.send(replyTo(query, { answers: [a('x.test')] }).subarray(0, -3)),
      }),
  ],
  [
    'sends an alias that is spelled with the bytes of a TTL, and so would change in the cache',
    (source) =>
      Object.assign(source, {
        respond: (query) => {
          // The TTL's bytes read as the name "ab", and the pointer leads to them.
          const alias = { type: 'UNKNOWN_5', name: 'x.test', ttl: 0x02616200, data: Buffer.of(0xc0, 36) };
          query.send(replyTo(query, { answers: [alias] }));
        },
      }),
  ],
])('the second upstream answers when the first %s', async (_what, spoil) => {
  const [first, second] = [await upstream(), await upstream()];
  spoil(first);
  const { ask } = await resolverHere([first, second]);
  expect([outcomeOf(await ask('x.test')), outcomeOf(await ask('y.test'))]).toEqual([OPEN, OPEN]);
});

test('a silent upstream is passed over for a while, and then gets its place back', async () => {
  const [first, second] = [await upstream({ 'z.test': [a('z.test', '203.0.113.2')] }), await upstream()];
  const { respond } = first;
  first.respond = () => undefined;
  const { ask, pass, resolver } = await resolverHere([first, second]);
  await ask('x.test');
  expect(resolver.upstreams.all.map(({ isResting }) => isResting)).toEqual([true, false]);
  first.respond = respond;
  second.respond = () => undefined;
  pass(31 * SECOND);
  expect(outcomeOf(await ask('z.test'))).toBe('203.0.113.2');
});

test('an answer that failed validation is not sought from another upstream, nor served stale', async () => {
  const [first, second] = [await upstream(), await upstream()];
  const { ask, pass } = await resolverHere([first, second]);
  await ask('x.test');
  pass(301 * SECOND);
  const bogus = { flags: 2, additionals: [{ type: 'OPT', name: '.', options: [{ code: 15, data: Buffer.of(0, 6) }] }] };
  first.respond = () => bogus;
  second.respond = () => undefined;
  expect(await ask('x.test')).toMatchObject({ rcode: 'SERVFAIL', error: { code: 6 } });
});

test('while every upstream is down, an ended answer is served as stale for three days', async () => {
  const { source, ask, pass, said } = await forwarding();
  await ask('x.test');
  source.close();
  pass(DAY);
  expect(await ask('x.test')).toMatchObject({
    rcode: 'NOERROR',
    answers: [{ data: OPEN, ttl: 30 }],
    error: { code: 3 },
  });
  expect(await ask('never-seen.test')).toMatchObject({ rcode: 'SERVFAIL', error: { code: 22 } });
  expect(said).toEqual([`The upstream ${source.address} can't be used: nothing listens there.`]);
  pass(3 * DAY);
  expect((await ask('x.test')).rcode).toBe('SERVFAIL');
});

test('the cache is bounded', async () => {
  const { source, askFrom, resolver } = await forwarding();
  source.respond = ({ name, tcp }) => (tcp ? { answers: texts(name, 450) } : { flags: packet.TRUNCATED_RESPONSE });
  for (let number = 0; number < 200; number++) await askFrom('127.0.0.1', `n${number}.test`, { type: 'TXT' });
  expect(resolver.forwarder.cachedAnswers).toBeGreaterThan(100);
  expect(resolver.forwarder.cachedAnswers).toBeLessThan(200);
});

test('a forwarding loop is named, and an upstream outside the loop still answers', async () => {
  const port = await freePort();
  const router = await resolverHere([`127.0.0.1:${port}`]);
  const { ask, said } = await resolverHere([router], { port });
  expect((await ask('x.test')).rcode).toBe('SERVFAIL');
  await eventually(() => said.join()).toContain(
    `There is a forwarding loop: a query that was sent to the upstream ${router.address} came back`,
  );
  expect((await ask('y.test')).error.text).toBe(`Forwarding loop through the upstream ${router.address}`);
  await expect(resolverHere([`127.0.0.1:${port}`], { port })).rejects.toThrow('is this resolver itself');

  const otherPort = await freePort();
  const other = await resolverHere([await resolverHere([`127.0.0.1:${otherPort}`]), await upstream()], {
    port: otherPort,
  });
  expect(outcomeOf(await other.ask('x.test'))).toBe(OPEN);
});

test('what is not an ordinary query is refused, and never forwarded', async () => {
  const { source, ask } = await forwarding();
  expect((await ask('x.test', { type: 'AXFR', tcp: true })).rcode).toBe('REFUSED');
  expect((await ask('x.test', { flags: 5 << 11 })).rcode).toBe('NOTIMP');
  expect((await ask('x.test', { questions: [{ name: 'version.bind', type: 'TXT', class: 'CH' }] })).rcode).toBe(
    'REFUSED',
  );
  expect((await ask('x.test', { questions: [] })).rcode).toBe('FORMERR');
  expect((await ask('x.test', { edns: { ednsVersion: 1 } })).additionals).toMatchObject([
    { extendedRcode: 1, ednsVersion: 0 },
  ]);
  expect(source.queries).toEqual([]);
});

test('a client that asks for large answers and reads none makes the resolver hold few of them', async () => {
  const { source, ask, port, resolver } = await forwarding();
  source.respond = ({ name, tcp }) => (tcp ? { answers: texts(name, 450) } : { flags: packet.TRUNCATED_RESPONSE });
  expect((await ask('large.test', { type: 'TXT', tcp: true })).answers).toHaveLength(450);
  const socket = connect(port, '127.0.0.1').pause();
  socket.write(Buffer.concat(Array.from({ length: 1000 }, () => withLength(queryFor('large.test', { type: 'TXT' })))));
  await eventually(() => resolver.results.cached).toBeGreaterThan(0);
  for (let round = 0; round < 20; round++) await ask('large.test');
  // The system's own buffers take some megabytes.
  expect(resolver.results.cached).toBeLessThan(500);
  socket.destroy();
});
