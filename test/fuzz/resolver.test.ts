import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect as connectHttp2 } from 'node:http2';
import { connect } from 'node:tls';
import packet from 'dns-packet';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { DAY } from '../../src/core/time.js';
import { readClientQuery } from '../../src/dns/resolver/client-query.js';
import { readLookupLine } from '../../src/dns/resolver/lookup-lines.js';
import { forwardedReply } from '../../src/dns/resolver/replies.js';
import { readUpstreamAnswer } from '../../src/dns/resolver/upstream-answer.js';
import { withLength } from '../../src/dns/wire.js';
import {
  a,
  certificate,
  cname,
  decoded,
  network,
  OPEN,
  outcomeOf,
  queryFor,
  replyTo,
  resolverHere,
  soa,
  upstream,
} from '../resolver/support.js';
import { damaged, fuzz, mangled, PATIENT } from '../support/fuzz.js';
import { lacksProgram } from '../support/needs.js';

const name = fc.constantFrom('x.test', 'www.bad.test', `${`${'a'.repeat(63)}.`.repeat(3)}test`, '.', 'printer');
const edns = fc.constantFrom(
  false,
  {},
  {
    flags: packet.DNSSEC_OK,
    options: [
      { code: 12, length: 20 },
      { code: 3, data: Buffer.of(1) },
    ],
  },
);
const query = fc.tuple(name, edns).map(([asked, own]) => queryFor(asked, { edns: own }));

test(
  'any bytes get a well-formed reply or none, a stranger never gets more than it sent, and the history gets whole lines',
  PATIENT,
  async () => {
    const source = await upstream();
    source.take = (bytes, send) =>
      send(Buffer.concat([bytes.subarray(0, 2), Buffer.of(0x81, 0x83), bytes.subarray(4)]));
    const { resolver, lines, pass } = await resolverHere([source]);
    resolver.blocking.listings.apply([{ value: 'bad.test', audiences: 3, grade: 1, listedAt: 0 }]);
    const answer = (bytes, address) => resolver.answer(bytes, resolver.networks.clientAt(address), 'udp');
    await fuzz(
      3000,
      fc.asyncProperty(fc.oneof(damaged(query), damaged(query), fc.uint8Array().map(Buffer.from)), async (bytes) => {
        pass(1000);
        expect((await answer(bytes, '192.0.2.1')).length).toBeLessThanOrEqual(bytes.length);
        const reply = await answer(bytes, '127.0.0.1');
        expect(reply.length === 0).toBe(bytes.length < 12 || bytes[2] >= 0x80);
        if (reply.length === 0) return;
        expect([reply.readUInt16BE(), reply[2] >> 7]).toEqual([bytes.readUInt16BE(), 1]);
        expect(reply.length).toBeLessThanOrEqual(1232);
        if (reply.length > 12) expect(readUpstreamAnswer(reply)).toBeDefined();
      }),
    );
    await resolver.recorder.flush();
    const recorded = lines.flatMap(([, text]) => text.split('\n').slice(0, -1));
    expect(recorded.length).toBeGreaterThan(100);
    for (const line of recorded)
      expect([line, readLookupLine(line).client]).toEqual([expect.stringMatching(/^[ -~]+$/), '127.0.0.1']);
  },
);

const record = fc.constantFrom(
  a('x.test'),
  cname('x.test', 'y.test'),
  soa(60, 30),
  { type: 'AAAA', name: 'y.test', ttl: 99, data: '::ffff:203.0.113.9' },
  { type: 'UNKNOWN_65', name: 'x.test', ttl: 99, data: Buffer.from('00010000040008cb007101cb007102', 'hex') },
  { type: 'TXT', name: 'x.test', ttl: 99, data: 'x'.repeat(200) },
);
const records = fc.array(record, { maxLength: 4 });
const opt = fc.constantFrom([], [{ type: 'OPT', name: '.', options: [{ code: 15, data: Buffer.of(0, 6) }] }]);
const reply = fc
  .tuple(records, records, records, opt)
  .map(([answers, authorities, more, last]) =>
    replyTo(packet.decode(queryFor('x.test')), { answers, authorities, additionals: [...more, ...last] }),
  );

test("an upstream's reply is passed on as dns-packet reads it, and a damaged one is refused or stays readable", () => {
  const asked = readClientQuery(queryFor('x.test'));
  fuzz(
    500,
    fc.property(reply, (bytes) => {
      const [before, after] = [bytes, forwardedReply(asked, readUpstreamAnswer(bytes), 0, 0xffff)].map((own) =>
        packet.decode(own),
      );
      const sections = ({ answers, authorities, additionals }) => [
        answers,
        authorities,
        additionals.filter(({ type }) => type !== 'OPT'),
      ];
      expect(sections(after)).toEqual(sections(before));
    }),
  );
  fuzz(
    5000,
    fc.property(damaged(reply), fc.constantFrom(512, 0xffff), (bytes, room) => {
      const answer = bytes.subarray(12, 24).equals(asked.bytes.subarray(12, 24))
        ? readUpstreamAnswer(bytes)
        : undefined;
      const sent = answer && forwardedReply(asked, answer, Math.max(0, answer.lifetime - 1), room);
      if (sent) expect([sent.length <= room, readUpstreamAnswer(sent)?.addresses]).toEqual([true, answer.addresses]);
    }),
  );
});

const faultsIn = (said) => said.filter((message) => message.startsWith('Answering a query failed'));

test('after any reply from an upstream, over UDP or TCP, the client gets a readable answer', PATIENT, async () => {
  const source = await upstream();
  const { ask, resolver, said, pass } = await resolverHere([source]);
  const client = resolver.networks.clientAt('127.0.0.1');
  await fuzz(
    300,
    fc.asyncProperty(damaged(reply), fc.boolean(), async (bytes, isOverTcp) => {
      // Nothing is left in the cache, not even as a stale answer.
      pass(5 * DAY);
      source.take = (asked, send, { tcp }) => {
        const query = packet.decode(asked);
        if (isOverTcp && !tcp) return send(replyTo(query, { flags: packet.TRUNCATED_RESPONSE }));
        send(Buffer.concat([asked.subarray(0, 2), bytes.subarray(2)]));
        // The resolver ignores some replies, and would then wait for its time-out.
        send(replyTo(query, { answers: [a('x.test')] }));
      };
      const answer = Buffer.from(await resolver.answer(queryFor('x.test'), client, 'udp'));
      expect([answer.readUInt16BE(), readUpstreamAnswer(answer) !== undefined]).toEqual([4711, true]);
    }),
  );
  source.take = (asked, send) => send(replyTo(packet.decode(asked), { answers: [a('y.test')] }));
  expect([outcomeOf(await ask('y.test')), faultsIn(said)]).toEqual([OPEN, []]);
});

describe.skipIf(lacksProgram('openssl'))('DoT and DoH', () => {
  test('the ports outlast any bytes, and a bad request gets a 4xx', PATIENT, async () => {
    const [source, own, tls, https] = [await upstream(), certificate(), await freePort(), await freePort()];
    source.take = (bytes, send) =>
      send(Buffer.concat([bytes.subarray(0, 2), Buffer.of(0x81, 0x83), bytes.subarray(4)]));
    const ports = { filterTls: `127.0.0.1:${tls}`, filterHttps: `127.0.0.1:${https}` };
    const { resolver, said, pass } = await resolverHere([source], { ...ports, tlsCert: own.cert, tlsKey: own.key });
    resolver.networks.change([network('roaming', { resolverId: 'abc123' })], []);
    resolver.blocking.listings.apply([{ value: 'bad.test', audiences: 3, grade: 1, listedAt: 0 }]);
    const trust = { ca: readFileSync(own.cert), checkServerIdentity: () => undefined };
    const session = connectHttp2(`https://127.0.0.1:${https}`, trust);
    onTestFinished(() => session.destroy());

    async function overTls(port, servername, bytes) {
      const socket = connect({ host: '127.0.0.1', port, servername, ...trust });
      const chunks = [];
      socket.on('data', (chunk) => chunks.push(chunk)).on('error', () => undefined);
      await new Promise((resolve) => socket.end(bytes).on('close', resolve));
      return Buffer.concat(chunks);
    }
    async function overHttp2(path, body) {
      const headers = { ':path': path, ':method': body ? 'POST' : 'GET', 'content-type': 'application/dns-message' };
      const stream = session.request(headers, { endStream: !body });
      if (body) stream.end(body);
      // A stream that is closed with no answer has no status.
      const [{ ':status': status } = {}] = await Promise.race([once(stream, 'response'), once(stream, 'close')]);
      return { status, body: Buffer.concat(await stream.toArray()) };
    }
    expect((await overHttp2('//[')).status).toBe(404);
    const inAscii = (text) => text.replace(/[^!-~]/g, '%c3');
    const device = mangled('laptop').map(inAscii);
    const good = queryFor('www.bad.test');
    const request = `GET /dns-query/abc123?dns=${good.toString('base64url')} HTTP/1.1\r\nHost: x\r\n\r\n`;
    const path = fc.oneof(
      device.map((name) => `/dns-query/abc123/${name}`),
      mangled('dns-query/abc123').map((text) => `/${inAscii(text)}`),
    );
    await fuzz(
      40,
      fc.asyncProperty(
        fc.array(damaged(query), { minLength: 1, maxLength: 3 }),
        damaged(query.map(withLength)),
        fc.tuple(device, path, mangled(request)),
        async (queries, stream, [name, target, text]) => {
          pass(1000);
          const host = `${name.slice(0, 200)}-abc123.dns.example.test`;
          await overTls(tls, host, Buffer.concat([...queries.map(withLength), stream]));
          await overTls(https, host, text);
          expect((await overHttp2(target, queries[0])).status).toBeLessThan(500);
          expect((await overHttp2(`${target}?dns=${queries[0].toString('base64url')}`)).status).toBeLessThan(500);
          const replies = [
            (await overTls(tls, 'abc123.dns.example.test', withLength(good))).subarray(2),
            (await overHttp2('/dns-query/abc123', good)).body,
          ];
          expect(replies.map((bytes) => outcomeOf(decoded(bytes)))).toEqual(['blocked', 'blocked']);
        },
      ),
    );
    expect(faultsIn(said)).toEqual([]);
  });
});
