import { createHmac } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { connect } from 'node:net';
import packet from 'dns-packet';
import { pino } from 'pino';
import { expect, onTestFinished } from 'vitest';
import { AddressRanges } from '../../src/core/address.js';
import { PLAN_TRANSFERS } from '../../src/core/plans.js';
import { startZoneServer } from '../../src/dns/zones/server.js';
import { JobRunner } from '../../src/jobs/job-runner.js';

export const ZONE = 'p1.rpz.test';
export const KEY = { name: 'key.rpz.test', secret: Buffer.alloc(32, 1) };
export const OLD_KEY = { name: KEY.name, secret: Buffer.alloc(32, 2) };

export const until = (read) => expect.poll(read, { timeout: 60_000, interval: 10 });

/** One zone, which remembers every edition. */
export function memorySource(names = ['bad.test'], from = []) {
  const zone = {
    profileId: 'p1',
    name: ZONE,
    keys: [KEY, OLD_KEY],
    from: new AddressRanges(from),
    transfers: PLAN_TRANSFERS.free,
  };
  const editions = new Map([[100, names]]);
  const listeners = [];
  const source = {
    zone,
    serial: 100,
    noted: [],
    targets: [],
    change(next) {
      editions.set(++source.serial, next);
      for (const listener of listeners) listener();
    },
    find: (name) => (name === ZONE ? zone : undefined),
    serialOf: () => source.serial,
    async whole() {
      const text = Buffer.from(
        editions
          .get(source.serial)
          .map((name) => `${name}\n`)
          .join(''),
      );
      async function* chunks() {
        for (let at = 0; at < text.length; at += 10_000) yield text.subarray(at, at + 10_000);
      }
      return { serial: source.serial, names: chunks() };
    },
    async difference(_, serial) {
      if (!editions.has(serial)) return undefined;
      const [old, now] = [new Set(editions.get(serial)), new Set(editions.get(source.serial))];
      const only = (these, those) => [...these].filter((name) => !those.has(name));
      return { serial: source.serial, removed: only(old, now), added: only(now, old) };
    },
    noteRefusal: () => {},
    noteTransfer: (_, address, serial) => source.noted.push([address, serial]),
    secondaries: () =>
      source.targets.map((target) => ({ zone, serial: source.serial, address: '127.0.0.1', ...target })),
    onChange: (listener) => listeners.push(listener),
  };
  return source;
}

/** Its clock moves only when the test moves it. */
export async function serve(source, address = '127.0.0.1:0') {
  const time = { now: Date.now() };
  const logged = [];
  const log = pino({}, { write: (line) => logged.push(JSON.parse(line).msg) });
  const server = await startZoneServer(source, address, { clock: () => time.now, log, jobs: new JobRunner(log) });
  onTestFinished(server.stop);
  return { ...server, port: Number(server.address.split(':').at(-1)), time, logged };
}

export function query(type, { name = ZONE, serial, ...rest } = {}) {
  const authorities = serial === undefined ? [] : [{ type: 'SOA', name, data: { mname: '.', rname: '.', serial } }];
  return packet.encode({ id: 7, type: 'query', questions: [{ type, name }], authorities, ...rest });
}

const hex = (number, size) => Buffer.from(number.toString(16).padStart(size * 2, '0'), 'hex');

export const framed = (bytes) => Buffer.concat([hex(bytes.length, 2), bytes]);

export function signed(
  bytes,
  now,
  { macSize = 32, name = KEY.name, secret = KEY.secret, owner = packet.name.encode(name) } = {},
) {
  const algorithm = Buffer.concat([packet.name.encode('hmac-sha256'), hex(Math.floor(now / 1000), 6), hex(300, 2)]);
  const covered = Buffer.concat([bytes, packet.name.encode(name), hex(255, 2), hex(0, 4), algorithm, hex(0, 4)]);
  const mac = createHmac('sha256', secret).update(covered).digest().subarray(0, macSize);
  const data = Buffer.concat([algorithm, framed(mac), bytes.subarray(0, 2), hex(0, 4)]);
  const result = Buffer.concat([bytes, owner, hex(250, 2), hex(255, 2), hex(0, 4), framed(data)]);
  result[11]++;
  return result;
}

export async function udpPeer(address = '127.0.0.1') {
  const socket = createSocket('udp4');
  const received = [];
  socket.on('message', (bytes, sender) => received.push({ bytes, sender, ...packet.decode(bytes) }));
  await new Promise((resolve) => socket.bind(0, address, resolve));
  onTestFinished(() => socket.close());
  const send = (port, bytes) => socket.send(bytes, port, '127.0.0.1');
  async function ask(port, bytes) {
    send(port, bytes);
    await once(socket, 'message');
    return received.at(-1);
  }
  return { socket, port: socket.address().port, received, send, ask };
}

export async function tcpPeer(port, localAddress = '127.0.0.1') {
  const socket = connect({ port, host: '127.0.0.1', localAddress }).on('error', () => {});
  onTestFinished(() => socket.destroy());
  await once(socket, 'connect');
  return socket;
}

/** Sends bytes as they are, and gives every whole message that comes before the server closes. */
export async function exchange(port, bytes) {
  const socket = await tcpPeer(port);
  const chunks = [];
  await new Promise((resolve) =>
    socket
      .on('data', (chunk) => chunks.push(chunk))
      .on('close', resolve)
      .end(bytes),
  );
  const messages = [];
  const hasMessage = (rest) => rest.length >= 2 && rest.length >= 2 + rest.readUInt16BE(0);
  for (let rest = Buffer.concat(chunks); hasMessage(rest); rest = rest.subarray(2 + rest.readUInt16BE(0))) {
    const bytes = rest.subarray(2, 2 + rest.readUInt16BE(0));
    messages.push({ bytes, ...packet.decode(bytes) });
  }
  return messages;
}

export const overTcp = (port, ...queries) => exchange(port, Buffer.concat(queries.map(framed)));

export const recordsOf = (messages) =>
  messages
    .flatMap(({ answers }) => answers)
    .map(({ type, name, data }) => (type === 'CNAME' ? `${name} ${data}` : (data.serial ?? type)));

export const blocks = (names) => names.flatMap((name) => [`${name}.${ZONE} .`, `*.${name}.${ZONE} .`]);
