import { once } from 'node:events';
import { appendFileSync, linkSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { AUTHORITATIVE_ANSWER, encode, RECURSION_AVAILABLE } from 'dns-packet';
import fc from 'fast-check';
import protobuf from 'protobufjs/minimal.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { fileInput, joinInputs, streamInput } from '../../src/sensor/chunks.js';
import { CONTROL, controlFrame, framingOf } from '../../src/sensor/dnstap/frames.js';
import { MOST_CONNECTIONS, MOST_WAITING } from '../../src/sensor/dnstap/index.js';
import { localSite } from '../../src/sensor/site.js';
import { loadState } from '../../src/sensor/state.js';
import { Tailer } from '../../src/sensor/tailer.js';
import { listener } from '../support/dnstap.js';
import { fuzz } from '../support/fuzz.js';
import { eventsIn, wouldSend } from '../support/logs.js';
import { corpus, lacksCorpus } from '../support/needs.js';
import { tempDir, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';

const [READY, START, STOP] = [CONTROL.ready, CONTROL.start, CONTROL.stop].map(controlFrame);

function message(fields) {
  const writer = protobuf.Writer.create();
  for (const [field, value] of Object.entries(fields)) {
    if (typeof value === 'number') writer.uint32(field * 8).uint32(value);
    else writer.uint32(field * 8 + 2).bytes(Buffer.from(value));
  }
  return writer.finish();
}

function frame(name, { type = 6, version = '', fields = {}, ...packet } = {}) {
  const wire = encode({ id: 7, flags: RECURSION_AVAILABLE, questions: [{ name, type: 'A' }], ...packet });
  const body = message({
    2: version,
    14: message({ 1: type, 4: [10, 0, 0, 5], [type % 2 ? 10 : 14]: wire, ...fields }),
  });
  const length = Buffer.alloc(4);
  length.writeUInt32BE(body.length);
  return Buffer.concat([length, body]);
}

const stream = (...frames) => Buffer.concat([START, ...frames]);
const linesIn = (bytes) => framingOf(bytes)?.(bytes).lines.split('\n').slice(0, -1) ?? [];
const namesIn = (lines) => eventsIn(lines).queries.map(({ name }) => name);
const socketPath = () => join(tempDir(), 'dnstap.sock');

async function sender(...place) {
  const socket = connect(...place).on('error', () => undefined);
  onTestFinished(() => void socket.destroy());
  const heard = [];
  socket.on('data', (bytes) => heard.push(bytes));
  const closed = new Promise((resolve) => socket.on('close', resolve));
  await once(socket, 'connect');
  return { socket, closed, heard: () => Buffer.concat(heard) };
}

describe('the listener', () => {
  test('answers a sender that asks, and reads a query and its reply from different connections as one', async () => {
    const path = socketPath();
    const { read } = await listener(path);
    const [asking, silent] = [await sender(path), await sender(path)];
    asking.socket.write(READY);
    await eventually(asking.heard).toEqual(controlFrame(CONTROL.accept));
    asking.socket.write(stream(frame('a.test'), STOP));
    await asking.closed;
    expect(asking.heard().subarray(-12).toString('hex')).toBe('000000000000000400000005');

    for (const byte of stream(frame('a.test', { type: 5 }), frame('b.test'), STOP))
      await new Promise((resolve) => silent.socket.write(Buffer.of(byte), () => setImmediate(resolve)));
    await eventually(async () => namesIn(await read())).toEqual(['a.test', 'b.test']);
    expect(silent.heard()).toHaveLength(0);
  });

  test('is closed to other users, and replaces only a stale socket', async () => {
    const [path, stale, link, file] = [socketPath(), socketPath(), socketPath(), tempFile('kept')];
    const first = await listener(path);
    expect(statSync(path).mode & 0o777).toBe(0o660);
    await expect(listener(path)).rejects.toThrow('another program listens there');
    await expect(listener(file)).rejects.toThrow('not a socket');
    expect(readFileSync(file, 'utf8')).toBe('kept');

    linkSync(path, stale);
    symlinkSync(stale, link);
    await first.input.close();
    await expect(listener(link)).rejects.toThrow('not a socket');
    const { read } = await listener(stale);
    (await sender(stale)).socket.write(stream(frame('a.test')));
    await eventually(async () => namesIn(await read())).toEqual(['a.test']);
  });

  test('says why it cannot listen', async () => {
    await expect(listener(join(tempDir(), 'none/a'))).rejects.toThrow('its directory does not exist');
    await expect(listener(join(tempDir(), 'a'.repeat(110)))).rejects.toThrow('at most 103 bytes');
    await expect(listener(`0.0.0.0:${await freePort()}`)).rejects.toThrow('loopback');
    await expect(listener('127.0.0.1:70000')).rejects.toThrow('1 to 65535');
  });

  test.each([
    ['text', Buffer.from('GET / HTTP/1.1\r\n\r\n')],
    ['a huge frame', stream(Buffer.from('7fffffff', 'hex'))],
    ['a huge control frame', stream(Buffer.from('000000007fffffff', 'hex'))],
  ])('drops a sender of %s, and no other', async (_, bytes) => {
    const port = await freePort();
    const { read, warnings } = await listener(`127.0.0.1:${port}`);
    const [good, bad] = [await sender(port, '127.0.0.1'), await sender(port, '127.0.0.1')];
    bad.socket.write(bytes);
    await bad.closed;
    good.socket.write(stream(frame('a.test')));
    await eventually(async () => namesIn(await read())).toEqual(['a.test']);
    expect(warnings.join()).toContain('other than dnstap');
  });

  test('limits its connections', async () => {
    const path = socketPath();
    const { warnings } = await listener(path);
    for (let count = 0; count < MOST_CONNECTIONS; count++) await sender(path);
    expect(warnings).toEqual([]);
    await (await sender(path)).closed;
    expect(warnings.join()).toContain('refuses more');
  });

  test('holds a fast sender back, and loses nothing', async () => {
    const path = socketPath();
    const { read, warnings } = await listener(path);
    const large = frame('a.test', { version: 'x'.repeat(50_000) });
    const count = Math.ceil((2 * MOST_WAITING) / large.length);
    (await sender(path)).socket.write(stream(...Array(count).fill(large)));
    await eventually(() => warnings.join()).toContain('faster than they are read');
    expect((await read()).length).toBeLessThan(count / 2);
    await eventually(async () => (await read()).length).toBe(count);
  });

  test('goes on when an input that it is joined with has ended', async () => {
    const path = socketPath();
    const joined = joinInputs([
      streamInput(Readable.from([Buffer.from('last')], { objectMode: false })),
      (await listener(path)).input,
    ]);
    const texts = [];
    const read = async () => {
      for await (const { bytes } of joined.chunks()) texts.push(bytes.toString().trim());
      return texts;
    };
    await eventually(read).toEqual(['last']);
    (await sender(path)).socket.write(stream(frame('a.test')));
    await eventually(read).toEqual(['last', ...linesIn(stream(frame('a.test')))]);
    expect(joined.ended).toBe(false);
  });
});

describe('a message', () => {
  const answers = [{ name: 'a.test', type: 'A', data: '203.0.113.1' }];
  const OWN = AUTHORITATIVE_ANSWER | RECURSION_AVAILABLE;
  const error = (code) => [{ type: 'OPT', name: '.', options: [{ code: 15, data: Buffer.of(0, code) }] }];
  test.each([
    ['a policy that blocks', { answers, fields: { 15: message({ 3: 6 }) } }, 'blocked'],
    ['a policy that passes', { answers, fields: { 15: message({ 3: 3 }) } }, 'resolved'],
    ['the error "filtered"', { answers, additionals: error(17) }, 'blocked'],
    ['the error "stale answer"', { answers, additionals: error(3) }, 'resolved'],
    ["CoreDNS's cached answer", { answers, flags: OWN, version: 'CoreDNS-1.12.0' }, 'resolved'],
    ['an NXDOMAIN that denies recursion', { flags: 3 }, 'blocked'],
    ["an upstream's answer", { answers, type: 4 }, undefined],
  ])('with %s', (_, options, outcome) => {
    expect(eventsIn(linesIn(stream(frame('a.test', options)))).lookups[0]?.outcome).toBe(outcome);
  });

  test('has a printable name and a canonical client', () => {
    const fields = { 4: Buffer.from('fd000000000000000000000000000005', 'hex') };
    expect(eventsIn(linesIn(stream(frame('A\n\x1b b.test', { fields })))).queries).toMatchObject([
      { name: 'a???b.test', client: 'fd00::5' },
    ]);
  });

  test('that is damaged costs no other', () => {
    const good = frame('a.test', { answers, additionals: error(17) });
    const edits = fc.array(fc.tuple(fc.integer({ min: 4, max: good.length - 1 }), fc.nat(255)), { maxLength: 8 });
    fuzz(
      2000,
      fc.property(edits, fc.uint8Array(), (changes, garbage) => {
        const bad = Buffer.from(good);
        for (const [at, byte] of changes) bad[at] = byte;
        const names = namesIn(linesIn(stream(bad, frame('after.test'), garbage)));
        expect(names).toContain('after.test');
        expect(names.join()).toMatch(/^[!-~]+$/);
      }),
    );
  });
});

describe('a file', () => {
  /** Each call is a new run of a sensor, with the same state. It gives what that run's reader would get. */
  function runsOn(path) {
    const site = localSite([], Date.now, () => undefined);
    const state = loadState(undefined, Date.now());
    return async () => {
      const input = fileInput(new Tailer([path], state, site), site, true);
      const lines = [];
      for await (const chunk of input.chunks()) {
        lines.push(...chunk.header(), ...chunk.bytes.toString().trimEnd().split('\n'));
        chunk.pass();
      }
      await input.close();
      return lines;
    };
  }

  test('of dnstap is taken up again in the middle of a frame', async () => {
    const bytes = stream(frame('a.test'), frame('b.test'));
    const path = tempFile(bytes.subarray(0, -9));
    const run = runsOn(path);
    expect(namesIn(await run())).toEqual(['a.test']);
    appendFileSync(path, bytes.subarray(-9));
    expect(namesIn(await run())).toEqual(['b.test']);
  });

  test('of dnstap is taken up again between a query and its reply', async () => {
    const path = tempFile(stream(frame('a.test', { type: 5 })));
    const run = runsOn(path);
    expect(namesIn(await run())).toEqual(['a.test']);
    appendFileSync(path, Buffer.concat([frame('a.test'), frame('b.test')]));
    expect(namesIn(await run())).toEqual(['b.test']);
  });

  test('of text is taken up again between a query and its reply', async () => {
    const path = tempFile('[1:0] info: 10.0.0.5 a.test. A IN\nquery[A] b.test from 10.0.0.6\n');
    const run = runsOn(path);
    expect(namesIn(await run())).toEqual(['a.test', 'b.test']);
    appendFileSync(path, '[1:0] info: 10.0.0.5 a.test. A IN NXDOMAIN 0.1 0 43\nconfig b.test is NXDOMAIN\n');
    expect(eventsIn(await run())).toMatchObject({ queries: [], lookups: [{ name: 'a.test' }, { client: '10.0.0.6' }] });
  });

  test('that is damaged is read up to there, and named', async () => {
    const bytes = stream(frame('a.test'), Buffer.from('no frame'));
    const said = [];
    const { lines } = await wouldSend([], { input: [tempFile(bytes)], say: (message) => said.push(message) });
    expect(lines).toEqual({ dnstap: 1 });
    expect(said.join()).toContain('a dnstap recording that is damaged');
    await expect(wouldSend(bytes)).rejects.toThrow('damaged');
  });
});

describe.skipIf(lacksCorpus())('real recordings', () => {
  test.each(['bind.dnstap', 'unbound.dnstap', 'unbound-signal-ra.dnstap', 'knot.dnstap', 'pdns.protobuf'])(
    '%s',
    (name) => {
      const { queries, lookups } = eventsIn(linesIn(readFileSync(corpus(`more-logs/${name}`))));
      expect(queries.map(({ client }) => client)).toEqual(Array(5).fill('127.0.0.77'));
      expect(lookups.map(({ outcome, name }) => `${outcome} ${name}`).sort()).toEqual([
        'blocked bad.test',
        'blocked land.test',
        'blocked www.bad.test',
        'missing gone.nx.test',
        'resolved fine.test',
      ]);
    },
  );

  test("PowerDNS Recursor's dnstap gets advice", async () => {
    const said = [];
    await wouldSend([], { input: [corpus('more-logs/pdns.dnstap')], say: (message) => said.push(message) });
    expect(said.join()).toContain('protobufServer');
  });
});

test("a forwarder's client subnet names the device, for the query and for its reply", () => {
  const options = [{ code: 8, ip: '192.168.7.50', sourcePrefixLength: 32 }];
  const asking = frame('bad.test', { type: 5, additionals: [{ type: 'OPT', name: '.', options }] });
  const answer = frame('bad.test', { answers: [{ name: 'bad.test', type: 'A', data: '0.0.0.0' }] });
  const { queries, lookups } = eventsIn(linesIn(stream(asking, answer)));
  expect([...queries, ...lookups].map(({ client }) => client)).toEqual(['192.168.7.50', '192.168.7.50']);
});
