import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isRequest } from '../../src/dns/wire.js';
import { admit } from '../../src/dns/zones/request.js';
import {
  blocks,
  exchange,
  framed,
  memorySource,
  overTcp,
  query,
  recordsOf,
  serve,
  signed,
  udpPeer,
} from '../dns/support.js';
import { fuzz, PATIENT } from '../support/fuzz.js';

const NOW = Date.UTC(2026, 0);
const PLAIN = [
  query('SOA'),
  query('AXFR'),
  query('IXFR', { serial: 100 }),
  query('SOA', { additionals: [{ type: 'OPT', name: '.' }] }),
];

const piece = fc.oneof(
  fc.uint8Array({ minLength: 1, maxLength: 2 }),
  fc.constantFrom([], [0], [1], [63], [64], [255], [0xc0, 12], [0xc0, 0], [0xc0, 29], [0xff, 0xff], [0, 250]),
);

/** Good messages with some bytes replaced, put in or cut out. */
function mangled(messages) {
  const edit = fc.tuple(fc.noBias(fc.nat(999)), fc.constantFrom(undefined, undefined, undefined, 0, 1, 999), piece);
  return fc
    .tuple(fc.constantFrom(...messages), fc.array(edit, { minLength: 1, maxLength: 3 }))
    .map(([message, edits]) =>
      edits.reduce((bytes, [place, cut, put]) => {
        const at = place % (bytes.length + 1);
        return Buffer.concat([bytes.subarray(0, at), Buffer.from(put), bytes.subarray(at + (cut ?? put.length))]);
      }, message),
    );
}

const junk = fc.uint8Array({ maxLength: 600, size: 'max' }).map((bytes) => Buffer.from(bytes));

test('no message throws, amplifies, or opens a transfer without a good signature', PATIENT, () => {
  const source = memorySource();
  const good = PLAIN.map((bytes) => signed(bytes, NOW));
  // A signature leaves out the id, and the case of its own names.
  const essence = (bytes) => bytes.toString('latin1', 2).toLowerCase();
  fuzz(
    30_000,
    fc.property(fc.oneof(mangled(PLAIN), mangled(good), junk), fc.constantFrom('udp', 'tcp'), (bytes, transport) => {
      if (!isRequest(bytes)) return;
      const request = admit(bytes, { address: '127.0.0.1', transport }, source, () => NOW);
      if (request.kind === 'refused') expect(request.reply.length).toBeLessThanOrEqual(bytes.length);
      if (request.kind === 'transfer') expect(good.map(essence)).toContain(essence(bytes));
    }),
  );
});

test('the sockets outlast any bytes', PATIENT, async () => {
  const server = await serve(memorySource(['bad.test'], ['127.0.0.1/32']));
  server.time.now = NOW;
  const [sender, prober] = [await udpPeer(), await udpPeer()];
  const good = [...PLAIN, ...PLAIN.map((bytes) => signed(bytes, NOW))];
  const messages = fc.array(fc.oneof(mangled(good), junk), { maxLength: 4 });
  await fuzz(
    500,
    fc.asyncProperty(messages, mangled(good.map(framed)), async (list, stream) => {
      server.time.now = server.time.now === NOW ? NOW + 1000 : NOW;
      for (const bytes of list) sender.send(server.port, bytes);
      await exchange(server.port, Buffer.concat([...list.map(framed), stream]));
      await exchange(server.port, stream);
      expect(recordsOf([await prober.ask(server.port, query('SOA'))])).toEqual([100]);
    }),
  );
  expect(sender.received.length).toBeGreaterThan(100);
  expect(server.logged).toEqual([]);
});

test('names of any shape cross the ends of messages whole', PATIENT, async () => {
  const source = memorySource([], ['127.0.0.1/32']);
  const server = await serve(source);
  const stem = fc.array(fc.integer({ min: 1, max: 63 }), { minLength: 1, maxLength: 3 });
  let old = [];
  await fuzz(
    100,
    fc.asyncProperty(stem, fc.nat(900), async (sizes, count) => {
      server.time.now += 60_000;
      const from = source.serial;
      const [before, rest] = [old, sizes.map((size) => 'x'.repeat(size)).join('.')];
      old = Array.from({ length: count }, (_, index) => `${index}-${from}.${rest}`);
      source.change(old);
      const [to, added] = [from + 1, blocks(old)];
      expect(recordsOf(await overTcp(server.port, query('AXFR')))).toEqual([to, 'NS', ...added, to]);
      const difference = recordsOf(await overTcp(server.port, query('IXFR', { serial: from })));
      expect(difference).toEqual([to, from, ...blocks(before), to, ...added, to]);
    }),
  );
});
