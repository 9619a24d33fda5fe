import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AUTHORITATIVE_ANSWER, decode, encode, RECURSION_AVAILABLE, RECURSION_DESIRED } from 'dns-packet';
import { describe, expect, onTestFailed, onTestFinished, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { asker, RESOLVER_COMMANDS } from '../../harness/resolvers.js';
import { launch } from '../support/command.js';
import { listener } from '../support/dnstap.js';
import { eventsIn } from '../support/logs.js';
import { lacksProgram } from '../support/needs.js';
import { tempDir } from '../support/temp.js';
import { eventually } from '../support/world.js';

const CLIENT = '127.0.0.77';
const ZONE = `$TTL 60
@ SOA localhost. root.localhost. 1 3600 600 86400 60
@ NS localhost.
bad.test CNAME .
*.bad.test CNAME .
land.test A 192.0.2.99
mute.test CNAME *.
ok.test CNAME rpz-passthru.
`;
/** The second www.bad.test comes from a cache. */
const BLOCKED = ['www.bad.test', 'www.bad.test', 'bad.test', 'land.test', 'mute.test'];
const ASKED = [
  ...BLOCKED,
  'ok.test',
  'fine.test',
  'fine.test',
  'alias.test',
  'gone.test',
  'bare.test',
  'empty.test',
  'fail.test',
];

const shown = (heading) =>
  readFileSync('docs/logs.md', 'utf8')
    .split(`\n### ${heading}\n`)[1]
    .split(/```\w*\n/)[1];

/** Each resolver's configuration, from its policy zone's file and the lines on the page. */
const CONFIGS = {
  BIND: (zone, options, rest = '') => ({
    options: `response-policy { zone "rpz.test"; } min-update-interval 0; ${options}`,
    'named.conf.local': `zone "rpz.test" { type primary; file "${zone}"; }; ${rest}`,
  }),
  Unbound: (zone, lines) => ({
    'unbound.conf': `server:\nmodule-config: "respip iterator"\nrpz:\nname: rpz.test\nzonefile: "${zone}"\nrpz-log: yes\n${lines}`,
  }),
  'Knot Resolver': (zone, lines) => ({
    'kresd.conf': `${lines}
      policy.add(policy.suffix(policy.ANSWER({}, true), {todname('mute.test')}))
      policy.add(policy.suffix(policy.STUB('127.0.0.1@UPSTREAM'), {todname('ok.test')}))
      policy.add(policy.rpz(policy.DENY, '${zone}', false))`,
  }),
  'PowerDNS Recursor': (zone, lines, settings) => ({
    'recursor.conf': settings,
    'recursor.lua': `rpzFile('${zone}')\n${lines}`,
  }),
};

function replyTo({ name, type }) {
  const data = { mname: 'ns.test', rname: 'root.test', serial: 1, minimum: 60 };
  const authorities = [{ name: 'test', type: 'SOA', ttl: 60, data }];
  const address = (name) => ({ name, type: 'A', ttl: 60, data: '192.0.2.1' });
  if (name === 'gone.test') return { code: 3, authorities };
  if (name === 'bare.test') return { code: 3 };
  if (name === 'fail.test') return { code: 2 };
  if (name === 'empty.test' || type !== 'A') return { authorities };
  if (name !== 'alias.test') return { answers: [address(name)] };
  return { answers: [{ name, type: 'CNAME', ttl: 60, data: 'cdn.test' }, address('cdn.test')] };
}

async function udpSocket(address) {
  const socket = createSocket('udp4').bind(0, address);
  onTestFinished(() => void socket.close());
  await once(socket, 'listening');
  return socket;
}

/** It claims authority, which must not pass for a resolver's own. */
async function upstream() {
  const socket = await udpSocket('127.0.0.1');
  socket.on('message', (bytes, from) => {
    const { id, questions } = decode(bytes);
    const { code = 0, ...sections } = replyTo({ ...questions[0], name: questions[0].name.toLowerCase() });
    const flags = AUTHORITATIVE_ANSWER | RECURSION_AVAILABLE | RECURSION_DESIRED | code;
    socket.send(encode({ type: 'response', id, flags, questions, ...sections }), from.port, from.address);
  });
  return socket.address().port;
}

/** Starts a resolver, and asks it for each name. */
async function exercise(name, dir, edns, ...lines) {
  const room = { dir, port: await freePort(), upstream: await upstream() };
  writeFileSync(join(dir, 'rpz'), `$ORIGIN rpz.test.\n${ZONE}`);
  const config = JSON.stringify(CONFIGS[name](join(dir, 'rpz'), ...lines)).replace('UPSTREAM', room.upstream);
  const running = launch(...RESOLVER_COMMANDS[name.replace('Recursor', 'Recursor 4')](room, JSON.parse(config)));
  onTestFailed(() => console.error(running.stderr.slice(-3000)));
  let tries = 0;
  await eventually(() => asker(room.port)(`up${tries++}.bad.test`)).toBe('ENOTFOUND');

  const socket = await udpSocket(CLIENT);
  for (const [id, name] of ASKED.entries()) {
    const additionals = edns ? [{ type: 'OPT', name: '.', udpPayloadSize: 1232 }] : [];
    socket.send(
      encode({ id, flags: RECURSION_DESIRED, questions: [{ name, type: 'A' }], additionals }),
      room.port,
      '127.0.0.1',
    );
    await once(socket, 'message');
  }
  return running;
}

function summaryOf(lines) {
  const { queries, lookups } = eventsIn(lines);
  const own = (events) => events.filter(({ client }) => client === CLIENT);
  const named = (outcome) =>
    own(lookups)
      .filter((lookup) => lookup.outcome === outcome)
      .map(({ name, aliases = [], addresses = [] }) =>
        outcome === 'resolved' ? [name, ...aliases, ...addresses].join(' ') : name,
      )
      .sort();
  const timely = own(queries).filter(({ time }) => Math.abs(time - Date.now()) < 600_000);
  return {
    asked: timely.map(({ name }) => name).sort(),
    blocked: named('blocked'),
    missing: named('missing'),
    resolved: named('resolved'),
  };
}

const ALWAYS = { asked: ASKED.toSorted(), blocked: BLOCKED.toSorted() };
const MISSING = ['bare.test', 'gone.test'];

describe.skipIf(['named', 'unbound', 'kresd', 'pdns_recursor'].some(lacksProgram))('with the lines in the docs', () => {
  describe.each([true, false])('and EDNS %s', (edns) => {
    test.each(Object.keys(CONFIGS))('%s streams each query, block and answer', async (name) => {
      const dir = tempDir();
      const place = name === 'PowerDNS Recursor' ? `127.0.0.1:${await freePort()}` : join(dir, 'dnstap.sock');
      const { read, warnings } = await listener(place);
      await exercise(name, dir, edns, shown(name).replace(/\/run\/reefbell\/dnstap.sock|127.0.0.1:6000/, place));
      await eventually(async () => summaryOf(await read())).toEqual({
        ...ALWAYS,
        missing: MISSING,
        resolved: ['alias.test cdn.test 192.0.2.1', 'fine.test 192.0.2.1', 'fine.test 192.0.2.1', 'ok.test 192.0.2.1'],
      });
      expect([warnings, eventsIn(await read()).formats.includes(undefined)]).toEqual([[], false]);
    });
  });

  test("BIND's log has each query and block", async () => {
    const dir = tempDir();
    const path = join(dir, 'queries.log');
    await exercise('BIND', dir, true, '', shown("BIND's log").replace('/var/log/named', dir));
    const lines = () => (existsSync(path) ? readFileSync(path, 'utf8').trimEnd().split('\n') : []);
    await eventually(() => summaryOf(lines())).toMatchObject(ALWAYS);
    expect(new Set(eventsIn(lines()).formats)).toEqual(new Set(['BIND']));
  });

  test.each(['', 'log-queries: yes', 'log-queries: yes\nlog-tag-queryreply: yes\nlog-time-ascii: yes'])(
    "Unbound's log has each query, block and failure, also with %j",
    async (more) => {
      const running = await exercise('Unbound', tempDir(), true, shown("Unbound's log") + more);
      await eventually(() => summaryOf(running.stderr.split('\n'))).toMatchObject({ ...ALWAYS, missing: MISSING });
    },
  );

  test("PowerDNS Recursor's log has each query", async () => {
    const running = await exercise('PowerDNS Recursor', tempDir(), true, '', 'quiet=no');
    await eventually(() => summaryOf(running.stderr.split('\n')).asked).toEqual(ALWAYS.asked);
  });
});
