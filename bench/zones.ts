import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { dnsmasqArguments } from '../harness/configs.js';
import { freePort } from '../harness/ports.js';
import { program } from '../harness/programs.js';
import { asker, pasted, RESOLVER_COMMANDS } from '../harness/resolvers.js';
import { type ProfileSecrets, setUpFor } from '../src/contract/set-up.js';
import { compare } from './compare.js';
import { has, newDirectory, run, seconds, start, stop, until } from './harness.js';
import { bearer, post, postReports } from './load.js';
import { freshName, MILLION, nameAt } from './names.js';
import { type Reefbell, type Server, withThreats } from './reefbell.js';
import { against, figure, median, report, spread } from './report.js';
import { axfr, Secondary } from './secondary.js';
import { slowestDuring } from './slowest.js';

const NAMES = Number(process.env.REEFBELL_BENCH_NAMES ?? MILLION);
const [REPORTS, ROUNDS, SECONDARIES] = [11, 5, 200];
const RESOLVERS = [
  ['Unbound', 'unbound', 'unbound'],
  ['BIND', 'named', 'bind9'],
  ['PowerDNS Recursor 4', 'pdns_recursor', 'pdns-recursor'],
] as const;

interface Service {
  store: Reefbell;
  server: Server;
  /** The zone server's. */
  port: number;
  sensor: string;
}

type Profile = ProfileSecrets & { id: string };

export async function zones(): Promise<void> {
  if (!has('dig', 'apt-get install bind9-dnsutils') || !has('dnsmasq', 'apt-get install dnsmasq-base')) return;
  const [store, port] = [await withThreats('SQLite', NAMES), await freePort()];
  const sensor = await store.sensor();
  const service = { store, port, sensor, server: await store.serve('--dns', `127.0.0.1:${port}`) };
  await until(() => service.server.client.ready().then(() => true), 100);
  report('Names', figure(NAMES));
  for (const [name, command, debian] of RESOLVERS)
    if (has(command, `apt-get install ${debian}`)) await reportToBlock(service, name);
  if (has('named', 'apt-get install bind9')) await wholeTransfer(service);
  await manySecondaries(service);
  await stop(service.server.child);
}

async function addProfile({ store, port }: Service, ...flags: string[]): Promise<Profile> {
  return { ...(await store.command<Profile>('profiles', 'add', 'bench', ...flags)), dns: `127.0.0.1:${port}` };
}

async function dig(port: number, ...args: string[]): Promise<string> {
  return (await run(program('dig'), ['@127.0.0.1', '-p', `${port}`, ...args], { maxBuffer: 2 ** 29 })).stdout;
}

async function serialOf(port: number, zone: string): Promise<number> {
  return Number((await dig(port, '+short', '+tries=1', zone, 'SOA')).split(' ')[2]);
}

/** With the lines of the profile's page. The name is asked for all the while, so it is cached when the block comes. */
async function reportToBlock(service: Service, name: (typeof RESOLVERS)[number][0]): Promise<void> {
  const room = { dir: newDirectory(), port: await freePort(), upstream: await freePort() };
  const profile = await addProfile(service, '--from', '127.0.0.1', '--notify', `127.0.0.1:${room.port}`);
  await until(() => serialOf(service.port, profile.zone), 100);
  const upstream = start(program('dnsmasq'), dnsmasqArguments(room.upstream), 'ignore');
  const lines = pasted(setUpFor(name, profile, service.server.url).steps);
  const resolver = start(...RESOLVER_COMMANDS[name](room, lines), 'ignore');
  const ask = asker(room.port);
  const blocks = (domain: string): Promise<void> => until(async () => (await ask(domain)) === 'ENOTFOUND');
  const reported = (domain: string): Promise<void> =>
    postReports(service.server.url, service.sensor, [domain]).then(() => blocks(domain));
  report(`${name}: the first transfer`, `${figure(await seconds(() => blocks(nameAt(1))))} s`);
  // Not counted: BIND blocks some names before it has taken in the whole zone.
  await reported(`first-${room.port}.test`);
  const delays: number[] = [];
  for (let index = 0; index < REPORTS; index++) {
    await sleep(500 + ((index * 337) % 1000));
    delays.push(await seconds(() => reported(`by-${room.port}-${index}.test`)));
  }
  report('  from a report to a block', spread(delays, 's'));
  if (name === 'Unbound') against('  the median', median(delays), 'at most', 1, ' s');
  await stop(resolver);
  await stop(upstream);
  await service.store.command('profiles', 'remove', profile.id);
}

/** BIND is the primary of what Reefbell sent, with the same key. */
async function wholeTransfer(service: Service): Promise<void> {
  const [dir, port] = [newDirectory(), await freePort()];
  // Or NOTIFY would go to this machine's port 53.
  const profile = await addProfile(service, '--notify', `127.0.0.1:${port}`);
  const { zone, tsig } = profile;
  await until(() => serialOf(service.port, zone), 100);
  const text = await dig(service.port, '-y', `${tsig.algorithm}:${tsig.name}:${tsig.secret}`, zone, 'AXFR');
  const records = Number(/XFR size: (\d+)/.exec(text)?.[1]);
  if (!(records > 2 * NAMES) || /^;; (?:WARNING|Couldn't verify)/m.test(text)) throw new Error(text.slice(-500));
  writeFileSync(join(dir, 'zone'), text.replace(/^.*\sANY\s+TSIG\s.*\n/gm, ''));
  const config = `key "${tsig.name}" { algorithm ${tsig.algorithm}; secret "${tsig.secret}"; };
    zone "${zone}" { type primary; file "zone"; notify no; allow-transfer { key "${tsig.name}"; }; };`;
  const command = RESOLVER_COMMANDS.BIND(
    { dir, port, upstream: service.port },
    { options: 'recursion no;', 'named.conf.local': config },
  );
  const bind = start(...command, 'ignore');
  await until(() => serialOf(port, zone), 500);
  const rate = (at: number) => async (): Promise<number> => records / (await seconds(() => axfr(at, profile, records)));
  await compare({
    title: `A signed AXFR of ${figure(records)} records`,
    unit: 'records/s',
    rounds: ROUNDS,
    ours: { SQLite: rate(service.port) },
    peer: { name: 'BIND', measure: rate(port) },
    target: ['at least', 5],
  });
  await stop(bind);
  await service.store.command('profiles', 'remove', profile.id);
}

/** Each has a profile with a block of its own, so that no two zones are alike. */
async function followers({ store, server, port }: Service): Promise<Secondary[]> {
  const email = 'operator@example.org';
  await store.command('keys', 'create', '--email', email);
  await store.command('accounts', 'set', email, '--operator');
  const admin = bearer((await store.command<{ key: string }>('keys', 'create', '--email', email, '--admin')).key);
  const made: [Secondary, Profile][] = [];
  for (let index = 0; index < SECONDARIES; index++) {
    const secondary = new Secondary();
    const settings = { name: `n${index}`, notify: [`127.0.0.1:${await secondary.listen()}`] };
    const profile: Profile = JSON.parse(await post(`${server.url}/v1/admin/profiles`, admin, settings));
    const own = `${server.url}/v1/admin/profiles/${profile.id}/blocks/own-${index}.test`;
    const headers = { ...admin, 'content-type': 'application/json' };
    const { ok } = await fetch(own, { method: 'PUT', headers, body: '{}' });
    if (!ok) throw new Error(`${own} failed`);
    made.push([secondary, profile]);
  }
  await sleep(2000);
  for (const [secondary, profile] of made) secondary.follow(port, profile, await serialOf(port, profile.zone));
  return made.map(([secondary]) => secondary);
}

async function manySecondaries(service: Service): Promise<void> {
  const { server, sensor } = service;
  const secondaries = await followers(service);
  const delays: number[] = [];
  const slowest = await slowestDuring(server, async () => {
    for (let round = 0; round < ROUNDS; round++) {
      await sleep(1500);
      const name = freshName();
      const reached = async (): Promise<boolean> =>
        secondaries.every(({ changed }) => changed.some((owner) => owner.startsWith(`${name}.`)));
      delays.push(await seconds(() => postReports(server.url, sensor, [name]).then(() => until(reached))));
    }
  });
  report(`One change reaching ${SECONDARIES} secondaries`, spread(delays, 's'));
  against('  the worst', Math.max(...delays), 'at most', 2, ' s');
  against('  the slowest HTTP request meanwhile', slowest, 'at most', 250, ' ms');
  for (const secondary of secondaries) secondary.close();
}
