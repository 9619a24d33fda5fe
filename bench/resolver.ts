import type { ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../harness/ports.js';
import { asker } from '../harness/resolvers.js';
import { Client } from '../src/client/client.js';
import { has, newDirectory, peakMemory, run, start, stop, until } from './harness.js';
import { fileOf, freshName, MILLION, nameAt } from './names.js';
import { type Forwarder, peerForwarders, upstream } from './peers/forwarders.js';
import { REEFBELL, Reefbell, type Server, withThreats } from './reefbell.js';
import { against, figure, median, quantile, report, spread } from './report.js';

/** How many different names each load asks for. dnsmasq's cache holds this many. */
const NAMES = 5000;
const ROUNDS = 5;
const SECONDS = 4;
const STEADY_RATE = 5000;

const LOADS = {
  cached: () => fileOf('cached.dnsperf', NAMES, (index) => `${nameAt(index, 'ordinary')} A`),
  blocked: () => fileOf('blocked.dnsperf', NAMES, (index) => `${nameAt(index * 199)} A`),
};

function dnsperf(port: number, file: string, ...flags: string[]): string[] {
  return ['-s', '127.0.0.1', '-p', `${port}`, '-d', file, '-e', ...flags];
}

function fillCache(port: number, file: string): Promise<unknown> {
  return run('dnsperf', dnsperf(port, file, '-n', '2', '-q', '20'));
}

async function rate(port: number, load: keyof typeof LOADS): Promise<number> {
  const { stdout } = await run('dnsperf', dnsperf(port, LOADS[load](), '-l', `${SECONDS}`));
  const code = load === 'cached' ? 'NOERROR' : 'NXDOMAIN';
  if (!new RegExp(`Response codes: +${code} \\d+ \\(100`).test(stdout)) throw new Error(`wrong answers:\n${stdout}`);
  return Number(/Queries per second: +([\d.]+)/.exec(stdout)?.[1]);
}

/** Keeps up a steady load until `work` is done. Gives each answer's time in milliseconds, and how many were lost. */
async function underSteadyLoad(port: number, work: () => Promise<unknown>): Promise<{ times: number[]; lost: number }> {
  // One query in a hundred is for a name that the import lists, so that looking back has something to find.
  const mixed = (index: number): string => `${index % 100 ? nameAt(index, 'ordinary') : nameAt(index, 'second')} A`;
  const flags = ['-Q', `${STEADY_RATE}`, '-q', '20000', '-b', '2048', '-l', '3600', '-v'];
  // dnsperf's own timing would suffer if it had to wait for a pipe or a disk, so it prints to memory.
  const printed = `/dev/shm/reefbell-bench-${randomUUID()}`;
  const file = fileOf('mixed.dnsperf', NAMES, mixed);
  await fillCache(port, file);
  const load = dnsperf(port, file, ...flags);
  const child = start('sh', ['-c', `exec dnsperf "$@" > ${printed}`, 'sh', ...load]);
  await sleep(3000);
  await work();
  child.kill('SIGINT');
  await once(child, 'exit');
  const output = readFileSync(printed, 'latin1');
  rmSync(printed);
  const times = [...output.matchAll(/^> \w+ \S+ A ([\d.]+)$/gm)].map(([, seconds]) => 1000 * Number(seconds));
  // dnsperf's own count of losses includes the queries that were on their way when it was stopped.
  return { times, lost: output.match(/^(?:> T |\[Timeout\])/gm)?.length ?? 0 };
}

async function compareRates(ports: Record<string, number>): Promise<void> {
  const rates: Record<string, number[]> = {};
  for (const port of Object.values(ports)) await fillCache(port, LOADS.cached());
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, port] of Object.entries(ports)) {
      for (const load of name === 'CoreDNS' ? (['cached'] as const) : (['cached', 'blocked'] as const)) {
        rates[`${name}, ${load}`] = [...(rates[`${name}, ${load}`] ?? []), await rate(port, load)];
        // What a history still has to write must not slow the next program down.
        await sleep(1000);
      }
    }
  }
  for (const [what, values] of Object.entries(rates)) report(what, spread(values, 'a second'));
  for (const what of Object.keys(rates).filter((name) => name.startsWith('reefbell'))) {
    for (const [peer, target] of [
      ['CoreDNS, cached', 1],
      ['Unbound, cached', 0.35],
    ] as const) {
      const ratios = rates[peer]?.map((value, round) => (rates[what]?.[round] ?? 0) / value);
      if (ratios) against(`${what}, against ${peer}`, median(ratios), 'at least', target);
    }
  }
}

async function reportToBlock({ url }: Server, token: string, port: number): Promise<number[]> {
  const [client, ask] = [new Client({ server: url, key: token }), asker(port)];
  const delays: number[] = [];
  for (let round = 0; round < 100; round++) {
    const domain = freshName();
    const began = performance.now();
    const reported = client.report({ batch_id: randomUUID(), reports: [{ domain, type: 'malware', confidence: 1 }] });
    await until(async () => (await ask(domain)) === 'ENOTFOUND', 2);
    delays.push(performance.now() - began);
    await reported;
    await sleep(200);
  }
  return delays;
}

type Runner = 'reefbell serve' | 'reefbell sensor';

interface Service {
  store: Reefbell;
  server: Server;
  sensor: ChildProcess | undefined;
  ports: Record<string, number>;
}

/** A server on a copy of the store with a million names, and a resolver in it, in a sensor, or in both. */
async function service(source: Forwarder, runners: readonly Runner[]): Promise<Service> {
  const store = await Reefbell.empty();
  cpSync((await withThreats('SQLite', MILLION)).location.data, store.location.data, { recursive: true });
  const ports: Record<string, number> = {};
  for (const runner of runners) ports[runner] = await freePort();
  const filter = (runner: Runner): string[] =>
    ports[runner] ? ['--filter', `127.0.0.1:${ports[runner]}`, '--upstream', `127.0.0.1:${source.port}`] : [];
  const server = await store.serve(...filter('reefbell serve'));
  const own = ['sensor', '--server', server.url, '--token', await store.sensor(), '--state', newDirectory()];
  const sensor = ports['reefbell sensor']
    ? start(process.execPath, [REEFBELL, ...own, ...filter('reefbell sensor')])
    : undefined;
  for (const port of Object.values(ports)) await until(async () => (await asker(port)(nameAt(0))) === 'ENOTFOUND', 100);
  return { store, server, sensor, ports };
}

async function stopService({ sensor, server }: Service): Promise<void> {
  if (sensor) await stop(sensor);
  await stop(server.child);
}

async function atFullSpeed(source: Forwarder): Promise<void> {
  const running = await service(source, ['reefbell serve', 'reefbell sensor']);
  const { store, server, sensor, ports } = running;
  const delays = await reportToBlock(server, await store.sensor(), ports['reefbell sensor'] ?? 0);
  against(
    `from a report to a block at a site, p99 (median ${figure(median(delays))} ms)`,
    quantile(delays, 0.99),
    'at most',
    250,
    ' ms',
  );
  const peers: Record<string, Forwarder> = {};
  const blocked = Array.from({ length: MILLION }, (_, index) => nameAt(index));
  for (const [name, begin] of Object.entries(peerForwarders(source.port, blocked))) peers[name] = await begin();
  await compareRates({
    ...ports,
    ...Object.fromEntries(Object.entries(peers).map(([name, { port }]) => [name, port])),
  });
  for (const { child } of Object.values(peers)) await stop(child);
  if (sensor) against("the sensor's peak memory", peakMemory(sensor), 'at most', 250, ' MB');
  report("the server's peak memory", `${figure(peakMemory(server.child))} MB`);
  await stopService(running);
}

async function duringImport(source: Forwarder, runner: Runner): Promise<void> {
  const running = await service(source, [runner]);
  const port = running.ports[runner] ?? 0;
  const file = fileOf('second-million.txt', MILLION, (index) => nameAt(index, 'second'));
  const { times, lost } = await underSteadyLoad(port, async () => {
    await running.store.command('import', file, '--type', 'malware');
    await running.store.command(
      'import',
      fileOf('last.txt', 1, () => 'the-last-one.test'),
      '--type',
      'malware',
    );
    await until(async () => (await asker(port)('the-last-one.test')) === 'ENOTFOUND', 200);
    await sleep(6000);
  });
  const { data } = await running.store.command<{ data: { outcome: string }[] }>('alerts', 'list', '--limit', '1000');
  if (!data.some(({ outcome }) => outcome === 'earlier')) throw new Error('looking back found nothing');
  against(
    `${runner}: p99 of ${figure(times.length)} answers during an import`,
    quantile(times, 0.99),
    'at most',
    10,
    ' ms',
  );
  against(`  queries lost (the slowest answer took ${figure(quantile(times, 1))} ms)`, lost, 'at most', 0);
  if (running.sensor)
    against('  peak memory, with two million names', peakMemory(running.sensor), 'at most', 250, ' MB');
  await stopService(running);
}

export async function resolver(): Promise<void> {
  if (!has('dnsperf', 'apt-get install dnsperf') || !has('dnsmasq', 'apt-get install dnsmasq-base')) return;
  const source = await upstream();
  await atFullSpeed(source);
  for (const runner of ['reefbell serve', 'reefbell sensor'] as const) await duringImport(source, runner);
  await stop(source.child);
}
