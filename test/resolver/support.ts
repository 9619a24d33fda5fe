import { execFileSync } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import packet from 'dns-packet';
import { onTestFinished } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { THREAT_TYPES } from '../../src/core/threat.js';
import { resolverSettingsFrom } from '../../src/dns/resolver/filter-settings.js';
import { ResolverListeners } from '../../src/dns/resolver/listeners.js';
import { Resolver } from '../../src/dns/resolver/resolver.js';
import { MessageSplitter } from '../../src/dns/transport/frames.js';
import { parseUpstream } from '../../src/dns/upstream/address.js';
import { withLength } from '../../src/dns/wire.js';
import { reefbell } from '../support/command.js';
import { tempDir } from '../support/temp.js';

export const OPEN = '203.0.113.1';
export const a = (name, data = OPEN, ttl = 300) => ({ type: 'A', name, ttl, data });
export const cname = (name, data) => ({ type: 'CNAME', name, ttl: 300, data });
export const soa = (ttl, minimum) => ({
  type: 'SOA',
  name: 'test',
  ttl,
  data: { mname: 'ns.test', rname: 'x.test', minimum },
});
export const NXDOMAIN = { flags: 3 };

export function replyTo(query, { flags = 0, ...sections }) {
  const { id, questions } = query;
  return packet.encode({ type: 'response', id, questions, flags: flags | packet.RECURSION_AVAILABLE, ...sections });
}

/**
 * A scripted upstream on loopback. `respond` gives the sections of a reply, or nothing to stay silent. By default a name
 * has the records in `records`, or else one address.
 */
export async function upstream(records = {}) {
  const port = await freePort();
  const self = {
    port,
    address: `127.0.0.1:${port}`,
    queries: [],
    asked: (name) => self.queries.filter((query) => query.name === name),
    respond: ({ name, type }) =>
      records[name] ? { answers: records[name] } : type === 'PTR' ? NXDOMAIN : { answers: [a(name)] },
    async take(bytes, send, more) {
      const query = packet.decode(bytes);
      const seen = {
        ...query,
        name: query.questions[0].name.toLowerCase(),
        type: query.questions[0].type,
        send,
        ...more,
      };
      self.queries.push(seen);
      const sections = await self.respond(seen);
      if (sections) send(replyTo(query, sections));
    },
    serveStream(socket) {
      const splitter = new MessageSplitter();
      socket
        .on('error', () => undefined)
        .on('data', (chunk) => {
          splitter.add(chunk);
          for (let bytes = splitter.next(); bytes; bytes = splitter.next())
            self.take(bytes, (reply) => socket.write(withLength(reply)), { tcp: socket });
        });
    },
    close() {
      udp?.close();
      udp = undefined;
      tcp.close();
    },
  };
  let udp = createSocket('udp4');
  udp.on('message', (bytes, from) =>
    self.take(bytes, (reply) => udp?.send(reply, from.port, from.address), { port: from.port }),
  );
  const tcp = createServer(self.serveStream).listen(port, '127.0.0.1');
  await once(udp.bind(port, '127.0.0.1'), 'listening');
  onTestFinished(self.close);
  return self;
}

export function queryFor(name, { type = 'A', flags = 0, edns = {}, ...more } = {}) {
  const additionals = edns ? [{ type: 'OPT', name: '.', udpPayloadSize: 1232, ...edns }] : [];
  const questions = [{ name, type }];
  return packet.encode({
    type: 'query',
    id: 4711,
    flags: flags | packet.RECURSION_DESIRED,
    questions,
    additionals,
    ...more,
  });
}

export function decoded(bytes) {
  const reply = packet.decode(Buffer.from(bytes));
  const error = reply.additionals.find(({ type }) => type === 'OPT')?.options.find(({ code }) => code === 15)?.data;
  return {
    ...reply,
    size: bytes.length,
    error: error && { code: error.readUInt16BE(), text: error.toString('utf8', 2) },
  };
}

/** Sends one query from an address of loopback, and gives the reply. */
export async function ask(port, name, { from = '127.0.0.1', tcp = false, ...options } = {}) {
  const query = Buffer.isBuffer(name) ? name : queryFor(name, options);
  if (tcp) {
    const socket = connect({ port, host: '127.0.0.1', localAddress: from }).end(withLength(query));
    return decoded(Buffer.concat(await socket.toArray()).subarray(2));
  }
  const socket = createSocket('udp4');
  try {
    await once(socket.bind(0, from), 'listening');
    await new Promise((resolve) => socket.connect(port, '127.0.0.1', resolve));
    socket.send(query);
    return decoded((await once(socket, 'message', { signal: AbortSignal.timeout(30_000) }))[0]);
  } finally {
    socket.close();
  }
}

/** The address that a name resolves to, `blocked`, or the reply's code. */
export function outcomeOf({ rcode, answers, error }) {
  return error?.code === 15 ? 'blocked' : (answers.findLast(({ type }) => type === 'A')?.data ?? rcode);
}

export function network(id, rules = {}) {
  const list = { audience: 'public', types: THREAT_TYPES, minConfidence: 0, campaignTypes: [], entryLayers: [] };
  return { id, isHome: false, clients: [], ...list, serviceUrl: 'http://reefbell.test', ...rules };
}

/** The resolver in this process, with an empty list and a clock that moves only when told. */
export async function resolverHere(upstreams, flags = {}) {
  const port = flags.port ?? (await freePort());
  const upstream = upstreams.map((own) => parseUpstream(own.address ?? own));
  const settings = resolverSettingsFrom({ filter: `127.0.0.1:${port}`, upstream, ...flags }, 'serve');
  let now = 1_000_000;
  const [said, lines] = [[], []];
  const say = (message) => said.push(message);
  const deliver = async (some) => lines.push(...some);
  const resolver = new Resolver(settings, { clock: () => now, monotonic: () => now, say, deliver });
  resolver.blocking.listings.begin();
  resolver.blocking.listings.end();
  resolver.networks.change([network('home', { isHome: true })], []);
  const listeners = new ResolverListeners(resolver, settings, say);
  await listeners.open();
  onTestFinished(() => listeners.close().then(() => resolver.upstreams.close()));
  return {
    ...{ port, address: `127.0.0.1:${port}`, resolver, listeners, said, lines },
    ask: (name, options = {}) => ask(port, name, options),
    /** As if from any address. No packet is sent to that address. */
    async askFrom(address, name, { transport = 'udp', ...options } = {}) {
      const reply = await resolver.answer(queryFor(name, options), resolver.networks.clientAt(address), transport);
      return reply.length > 0 ? decoded(reply) : undefined;
    },
    pass(time) {
      now += time;
    },
  };
}

/** `reefbell serve --filter` as a process, with an upstream of its own. */
export async function filteringServer(records = {}, flags = [], cli = reefbell(), env = {}) {
  const [source, port] = [await upstream(records), await freePort()];
  const start = (...more) =>
    cli.serve(['--filter', `127.0.0.1:${port}`, '--upstream', source.address, ...flags, ...more], env);
  const self = {
    ...{ cli, source, port, start, server: await start() },
    ask: (name, options = {}) => ask(port, name, options),
    outcome: async (name, from = undefined) => outcomeOf(await ask(port, name, { from })),
    alerts: async () => (await cli.json('alerts', 'list')).data,
    /** A paying customer's profile. */
    async customer(name, ...settings) {
      await cli.json('keys', 'create', '--email', `${name}@example.org`, '--plan', 'pro');
      return cli.json('profiles', 'add', name, '--email', `${name}@example.org`, ...settings);
    },
  };
  return self;
}

/** A self-signed certificate, which is also its own authority. */
export function certificate(names = 'DNS:dns.example.test,DNS:*.dns.example.test,IP:127.0.0.1', dir = tempDir()) {
  const [cert, key] = [join(dir, 'cert.pem'), join(dir, 'key.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -days 2'.split(' ');
  execFileSync('openssl', [...request, '-addext', `subjectAltName=${names}`, '-keyout', key, '-out', cert], {
    stdio: 'pipe',
  });
  return { cert, key, dir, flags: ['--tls-cert', cert, '--tls-key', key] };
}
