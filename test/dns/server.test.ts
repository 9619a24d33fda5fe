import { once } from 'node:events';
import { networkInterfaces } from 'node:os';
import packet from 'dns-packet';
import { describe, expect, test } from 'vitest';
import { Failure } from '../../src/core/failure.js';
import { PLAN_TRANSFERS } from '../../src/core/plans.js';
import { HOUR } from '../../src/core/time.js';
import { peerAddress } from '../../src/dns/transport/sockets.js';
import * as limits from '../../src/dns/zones/limits.js';
import { names } from '../support/temp.js';
import {
  blocks,
  framed,
  memorySource,
  overTcp,
  query,
  recordsOf,
  serve,
  signed,
  tcpPeer,
  udpPeer,
  until,
  ZONE,
} from './support.js';

const LOCAL = ['127.0.0.1/32'];
const hasSix = Object.values(networkInterfaces())
  .flat()
  .some(({ address }) => address === '::1');
const isLinux = process.platform === 'linux';

describe('questions', () => {
  test.each([query('SOA'), query('IXFR', { serial: 1 })])('anyone gets the SOA alone over UDP (%#)', async (bytes) => {
    const reply = await (await udpPeer()).ask((await serve(memorySource())).port, bytes);
    expect(reply).toMatchObject({ id: 7, flag_aa: true, flag_ra: false, authorities: [], additionals: [] });
    expect(recordsOf([reply])).toEqual([100]);
    expect(reply.bytes.length).toBe(query('SOA').length + 44);
  });

  const long = `${'a'.repeat(60)}.${'b'.repeat(60)}`;
  test.each([
    ['REFUSED', 'unknown_zone', query('SOA', { name: 'other.test' })],
    [
      'REFUSED',
      'unknown_zone',
      Buffer.from(query('SOA').toString('latin1').replace('\x02p1\x03', '\x06p1.'), 'latin1'),
    ],
    ['REFUSED', 'other_question', query('ANY')],
    ['REFUSED', 'other_question', query('SOA', { questions: [{ type: 'SOA', name: ZONE, class: 'CH' }] })],
    ['NOTIMP', 'not_implemented', query('AXFR')],
    ['NOTIMP', 'not_implemented', query('SOA', { flags: 5 << 11 })],
    ['FORMERR', 'malformed', query('IXFR')],
    ['FORMERR', 'malformed', query('SOA').subarray(0, 20)],
    ['FORMERR', 'malformed', Buffer.concat([query('SOA').subarray(0, 12), Buffer.of(0xc0, 12, 0, 6, 0, 1)])],
    ['FORMERR', 'malformed', signed(signed(query('SOA'), 0), 0)],
    ['FORMERR', 'malformed', signed(query('SOA'), 0, { macSize: 0 })],
    ['NOTAUTH', 'unknown_zone', signed(query('SOA', { name: long }), 0, { owner: Buffer.of(0xc0, 12) })],
  ])('%s for %s is no longer than the question (%#)', async (rcode, reason, bytes) => {
    const server = await serve(memorySource());
    const reply = await (await udpPeer()).ask(server.port, bytes);
    expect(reply).toMatchObject({ rcode, answers: [] });
    expect(reply.bytes.length).toBeLessThanOrEqual(bytes.length);
    expect(server.counts().refusals).toEqual({ [reason]: 1 });
  });

  test('a response or a scrap gets no reply', async () => {
    const [{ port }, peer] = [await serve(memorySource()), await udpPeer()];
    peer.send(port, packet.encode({ type: 'response', questions: [{ type: 'SOA', name: ZONE }] }));
    peer.send(port, Buffer.alloc(11));
    expect(await peer.ask(port, query('SOA', { id: 9 }))).toMatchObject({ id: 9 });
  });

  test.each([
    [query('A'), limits.MOST_UDP_ERRORS_PER_SECOND, query('SOA')],
    [query('SOA'), limits.MOST_UDP_ANSWERS_PER_SECOND, query('A')],
  ])('errors and answers are rationed apart, by the second (%#)', async (bytes, most, other) => {
    const [server, peer] = [await serve(memorySource()), await udpPeer()];
    for (let count = 0; count < most; count++) await peer.ask(server.port, bytes);
    (await udpPeer(isLinux ? '127.0.0.2' : '127.0.0.1')).send(server.port, bytes);
    await until(() => server.counts().refusals.rate_limit).toBe(1);
    await peer.ask(server.port, other);
    server.time.now += 1000;
    await peer.ask(server.port, bytes);
    expect(peer.received).toHaveLength(most + 2);
  });
});

describe('transfers', () => {
  test('need a key or an allowed address', async () => {
    const source = memorySource(['bad.test'], ['192.0.2.0/24']);
    const { port, time } = await serve(source);
    const replies = await overTcp(port, query('AXFR'), query('IXFR', { serial: 100 }), query('SOA'));
    expect(replies.map(({ rcode }) => rcode)).toEqual(['REFUSED', 'REFUSED', 'NOERROR']);
    expect(source.noted).toEqual([]);
    expect(recordsOf(await overTcp(port, signed(query('AXFR'), time.now)))).toEqual([
      100,
      'NS',
      ...blocks(['bad.test']),
      100,
    ]);
  });

  test.skipIf(!hasSix)('an IPv6 socket knows and notifies IPv4 peers', async () => {
    const [source, secondary] = [memorySource([], LOCAL), await udpPeer()];
    source.targets.push({ port: secondary.port });
    const { port } = await serve(source, '[::ffff:127.0.0.1]:0');
    expect(recordsOf(await overTcp(port, query('AXFR')))).toEqual([100, 'NS', 100]);
    expect(source.noted).toEqual([['127.0.0.1', 100]]);
    await until(() => secondary.received.length).toBe(1);
  });

  test("a peer's address has one spelling", () => {
    expect(['::ffff:127.0.0.1', 'fe80::1%eth0'].map(peerAddress)).toEqual(['127.0.0.1', 'fe80::1']);
  });

  test('IXFR gives the difference, one SOA, or the whole zone', async () => {
    const source = memorySource(['a.test', 'b.test'], LOCAL);
    const server = await serve(source);
    source.change(['b.test', 'c.test']);
    const since = async (serial) => recordsOf(await overTcp(server.port, query('IXFR', { serial })));
    expect(await since(100)).toEqual([101, 100, ...blocks(['a.test']), 101, ...blocks(['c.test']), 101]);
    expect(await since(101)).toEqual([101]);
    for (const serial of [5, 102])
      expect(await since(serial)).toEqual([101, 'NS', ...blocks(['b.test', 'c.test']), 101]);
    expect(server.counts().transfers).toEqual({ axfr: 2, ixfr: 1 });
    expect(source.noted).toEqual(Array(4).fill(['127.0.0.1', 101]));
  });

  test("names that DNS can't carry are left out", async () => {
    const ofLength = (length) => `${'a'.repeat(63)}.`.repeat(3).padEnd(length, 'b');
    const good = [ofLength(250 - ZONE.length), ...names(2000)];
    const { port } = await serve(
      memorySource([ofLength(251 - ZONE.length), 'a..b', '', 'c'.repeat(64), ...good], LOCAL),
    );
    expect(recordsOf(await overTcp(port, query('AXFR')))).toEqual([100, 'NS', ...blocks(good), 100]);
  });

  test('a source that fails halfway gives SERVFAIL and no closing SOA, and is logged once', async () => {
    const source = memorySource([], LOCAL);
    async function* failing() {
      yield Buffer.from(`${names(1000).join('\n')}\n`);
      throw new Failure('The store is away');
    }
    source.whole = async () => ({ serial: 100, names: failing() });
    const server = await serve(source);
    await overTcp(server.port, query('AXFR'));
    const messages = await overTcp(server.port, query('AXFR'));
    expect(messages.at(-1).rcode).toBe('SERVFAIL');
    expect(recordsOf(messages).lastIndexOf(100)).toBe(0);
    expect([source.noted, server.logged]).toEqual([[], ['Serving zones failed: The store is away']]);
  });
});

describe('limits', () => {
  /** Far more than any socket's buffers hold. */
  function hugeSource() {
    const source = Object.assign(memorySource([], LOCAL), { read: 0, isReleased: false });
    const chunk = Buffer.from(`${names(1000).join('\n')}\n`);
    async function* chunks() {
      try {
        for (; source.read < 100_000; source.read++) yield chunk;
      } finally {
        source.isReleased = true;
      }
    }
    source.whole = async () => ({ serial: 100, names: chunks() });
    return source;
  }

  test('a reader that stalls holds back the source, and is dropped', async () => {
    const source = hugeSource();
    const server = await serve(source);
    (await tcpPeer(server.port)).write(framed(query('AXFR')));
    await until(() => source.read).toBeGreaterThan(0);
    // Each question takes a turn of the event loop, in which an unchecked transfer would move on.
    const peer = await udpPeer();
    for (let count = 0; count < 3000; count++) await peer.ask(server.port, query('SOA'));
    expect(source.read).toBeLessThan(700);
    server.time.now += limits.STALL_TIME;
    await until(() => source.isReleased).toBe(true);
    expect([source.noted, server.counts().refusals]).toEqual([[], { timeout: 1 }]);
  });

  test('a reader that keeps reading has only so long', async () => {
    const source = hugeSource();
    const server = await serve(source);
    const start = server.time.now;
    const socket = (await tcpPeer(server.port)).on('data', () => (server.time.now += 1000));
    socket.write(framed(query('AXFR')));
    await until(() => source.isReleased).toBe(true);
    expect(server.time.now - start).toBeGreaterThanOrEqual(limits.TRANSFER_TIME);
    expect([source.noted, server.counts().refusals]).toEqual([[], { timeout: 1 }]);
  });

  test('an address has only so many connections, and idle ones are closed', async () => {
    const server = await serve(memorySource());
    const sockets = [];
    for (let count = 0; count <= limits.MOST_CONNECTIONS_PER_ADDRESS; count++)
      sockets.push((await tcpPeer(server.port)).resume());
    sockets[0].write(Buffer.of(0, 30, 1));
    await until(() => sockets.filter(({ closed }) => closed).length).toBe(1);
    server.time.now += limits.IDLE_TIME;
    await until(() => sockets.every(({ closed }) => closed)).toBe(true);
    expect(recordsOf(await overTcp(server.port, query('SOA')))).toEqual([100]);
  });

  test.skipIf(!isLinux)('when all connections are taken, the oldest idle one gives way', async () => {
    const server = await serve(memorySource());
    const closed = once((await tcpPeer(server.port)).resume(), 'close');
    for (let count = 1; count < limits.MOST_CONNECTIONS; count++)
      await tcpPeer(server.port, `127.0.0.${2 + (count % 8)}`);
    expect(recordsOf(await overTcp(server.port, query('SOA')))).toEqual([100]);
    await closed;
    expect(server.counts().refusals).toEqual({ connection_limit: 1 });
  });

  test('whole transfers are limited by the hour, and polls are not', async () => {
    const { port, time } = await serve(memorySource([], LOCAL));
    const queries = Array(PLAN_TRANSFERS.free.perHour + 1).fill(query('AXFR'));
    const replies = await overTcp(port, ...queries, query('IXFR', { serial: 100 }));
    expect(replies.slice(-3).map(({ rcode }) => rcode)).toEqual(['NOERROR', 'REFUSED', 'NOERROR']);
    time.now += HOUR;
    expect(await overTcp(port, query('AXFR'))).toMatchObject([{ rcode: 'NOERROR' }]);
  });

  test('while stalled readers hold too many differences in memory, others get the whole zone', async () => {
    const source = memorySource(['bad.test'], LOCAL);
    const { port, counts } = await serve(source);
    const sizes = [limits.MOST_NAMES_IN_DIFFERENCES, limits.SMALL_DIFFERENCE, limits.SMALL_DIFFERENCE + 1];
    source.difference = async (_, serial) => ({ serial: 100, removed: [], added: Array(sizes[serial]).fill('a.test') });
    const stalled = await tcpPeer(port);
    stalled.write(framed(query('IXFR', { serial: 0 })));
    await once(stalled, 'readable');
    const recordsFor = async (serial) => recordsOf(await overTcp(port, query('IXFR', { serial })));
    expect(await recordsFor(1)).toHaveLength(4 + 2 * sizes[1]);
    expect(await recordsFor(2)).toEqual([100, 'NS', ...blocks(['bad.test']), 100]);
    stalled.destroy();
    await until(async () => (await recordsFor(2)).length).toBe(4 + 2 * sizes[2]);
    expect(counts().transfers.ixfr).toBe(2);
  });

  test('whole transfers are limited at once', async () => {
    const source = memorySource([], LOCAL);
    const [{ whole }, waiting] = [source, []];
    source.whole = () => new Promise((resolve) => waiting.push(resolve));
    const { port } = await serve(source);
    const running = Array.from({ length: PLAN_TRANSFERS.free.atOnce }, () => overTcp(port, query('AXFR')));
    await until(() => waiting.length).toBe(running.length);
    expect(await overTcp(port, query('AXFR'))).toMatchObject([{ rcode: 'REFUSED' }]);
    source.whole = whole;
    for (const resolve of waiting) resolve(whole());
    await Promise.all(running);
    expect(await overTcp(port, query('AXFR'))).toMatchObject([{ rcode: 'NOERROR' }]);
  });
});

describe('NOTIFY', () => {
  test('goes out at the start and for a change, and a burst goes together', async () => {
    const [source, secondary, current] = [memorySource(), await udpPeer(), await udpPeer()];
    source.targets.push({ port: secondary.port, fetched: { serial: 100, at: 0 } });
    const { port } = await serve(source);
    source.targets.unshift({ port: current.port, fetched: { serial: 110, at: 0 } });
    for (let count = 0; count < 10; count++) source.change([]);
    await until(() => recordsOf(secondary.received)).toEqual([100, 110]);
    expect(secondary.received[0]).toMatchObject({
      opcode: 'NOTIFY',
      additionals: [],
      sender: { port },
      questions: [{ name: ZONE }],
    });
    source.change([]);
    await until(() => recordsOf(current.received)).toEqual([111]);
  });

  test('is repeated a few times, until it is answered', async () => {
    const [source, silent, answering] = [memorySource(), await udpPeer(), await udpPeer()];
    source.targets.push({ port: answering.port }, { port: silent.port });
    const server = await serve(source);
    await until(() => answering.received.length).toBe(1);
    answering.send(server.port, packet.encode({ id: answering.received[0].id, type: 'response', flags: 4 << 11 }));
    await answering.ask(server.port, query('SOA'));
    for (const [index, wait] of limits.NOTIFY_RETRIES.entries()) {
      server.time.now += wait;
      await until(() => silent.received.length).toBe(index + 2);
    }
    server.time.now += 60_000;
    const late = await udpPeer();
    source.targets.push({ port: late.port });
    source.serial--;
    source.change([]);
    await until(() => late.received.length).toBe(1);
    expect([answering.received.length, silent.received.length]).toEqual([2, limits.NOTIFY_RETRIES.length + 1]);
  });
});

describe('listening', () => {
  test('a port in use, for TCP or UDP alone, is a clear failure', async () => {
    for (const { port } of [await serve(memorySource()), await udpPeer()]) {
      const starting = serve(memorySource(), `127.0.0.1:${port}`);
      await expect(starting).rejects.toThrow(Failure);
      await expect(starting).rejects.toThrow(`Port ${port} on 127.0.0.1 is already in use`);
    }
  });

  test.each(['5300', '::1:5300', '127.0.0.1:70000', ':53'])('%s is not an address', async (address) => {
    await expect(serve(memorySource(), address)).rejects.toThrow('--dns takes HOST:PORT');
  });

  test('stopping ends connections and frees the port', async () => {
    const server = await serve(memorySource());
    const socket = (await tcpPeer(server.port)).resume();
    await server.stop();
    await until(() => socket.closed).toBe(true);
    expect((await serve(memorySource(), server.address)).address).toBe(server.address);
  });
});
