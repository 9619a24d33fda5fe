import packet from 'dns-packet';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readClientQuery } from '../../src/dns/resolver/client-query.js';
import { readLookupLine } from '../../src/dns/resolver/lookup-lines.js';
import { forwardedReply } from '../../src/dns/resolver/replies.js';
import { readUpstreamAnswer } from '../../src/dns/resolver/upstream-answer.js';
import { a, cname, queryFor, replyTo, resolverHere, soa, upstream } from '../resolver/support.js';
import { fuzz } from '../support/fuzz.js';

/** A real message with some bytes changed, cut off or added. Changes favour the bytes that mean something in DNS. */
function damaged(message) {
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 1, 10, 12, 32, 41, 46, 63, 64, 192, 255));
  return fc
    .tuple(
      message,
      fc.array(fc.tuple(fc.nat(), byte), { maxLength: 4 }),
      fc.option(fc.nat(), { freq: 2 }),
      fc.uint8Array({ maxLength: 3 }),
    )
    .map(([bytes, changes, cut, more]) => {
      const copy = Buffer.from(bytes);
      for (const [at, value] of changes) copy[at % copy.length] = value;
      return cut === null ? copy : Buffer.concat([copy.subarray(0, cut % (copy.length + 1)), more]);
    });
}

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

test('any bytes get a well-formed reply or none, a stranger never gets more than it sent, and the history gets whole lines', async () => {
  const source = await upstream();
  source.take = (bytes, send) => send(Buffer.concat([bytes.subarray(0, 2), Buffer.of(0x81, 0x83), bytes.subarray(4)]));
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
});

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
