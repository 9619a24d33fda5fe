import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../harness/ports.js';
import { asker } from '../harness/resolvers.js';
import { Client } from '../src/client/client.js';
import { has, newDirectory, peakMemory, run, start, stop, until } from './harness.js';
import { fileOf, freshName, MILLION, nameAt, namesFile } from './names.js';
import { type Forwarder, peerForwarders, upstream } from './peers/forwarders.js';
import { REEFBELL, Reefbell, type Server } from './reefbell.js';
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
  const child = start('dnsperf', dnsperf(port, fileOf('mixed.dnsperf', NAMES, mixed), ...flags));
  const chunks: Buffer[] = [];
  child.stdout?.on('data', (chunk) => chunks.push(chunk));
  await sleep(3000);
  await work();
  const ended = new Promise((resolve) => child.once('close', resolve));
  child.kill('SIGINT');
  await ended;
  const output = Buffer.concat(chunks).toString();
  const times = [...output.matchAll(/^> \w+ \S+ A ([\d.]+)$/gm)].map(([, seconds]) => 1000 * Number(seconds));
  // dnsperf's own count of losses includes the queries that were on their way when it was stopped.
  return { times, lost: output.match(/^(?:> T |\[Timeout\])/gm)?.length ?? 0 };
}

async function compareRates(ports: Record<string, number>): Promise<void> {
  const rates: Record<string, number[]> = {};
  for (const port of Object.values(ports)) await run('dnsperf', dnsperf(port, LOADS.cached(), '-n', '2', '-q', '20'));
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

export async function resolver(): Promise<void> {
  if (!has('dnsperf', 'apt-get install dnsperf') || !has('dnsmasq', 'apt-get install dnsmasq-base')) return;
  const store = await Reefbell.empty();
  await store.command('import', namesFile(MILLION), '--type', 'malware');
  const source = await upstream();
  const ports = { 'reefbell serve': await freePort(), 'reefbell sensor': await freePort() };
  const filter = (port: number): string[] => [
    '--filter',
    `127.0.0.1:${port}`,
    '--upstream',
    `127.0.0.1:${source.port}`,
  ];
  const token = await store.sensor();
  const server = await store.serve(...filter(ports['reefbell serve']));
  const own = ['sensor', '--server', server.url, '--token', token, '--state', newDirectory()];
  const sensor = start(process.execPath, [REEFBELL, ...own, ...filter(ports['reefbell sensor'])]);
  await until(async () => (await asker(ports['reefbell sensor'])(nameAt(0))) === 'ENOTFOUND', 100);

  const delays = await reportToBlock(server, await store.sensor(), ports['reefbell sensor']);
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
  against("the sensor's peak memory, with a million names", peakMemory(sensor), 'at most', 250, ' MB');

  const last = nameAt(MILLION - 1, 'second');
  const file = fileOf('second-million.txt', MILLION, (index) => nameAt(index, 'second'));
  let imported: Promise<unknown> | undefined;
  async function importAndLookBack(port: number): Promise<void> {
    imported ??= store.command('import', file, '--type', 'malware');
    await imported;
    await until(async () => (await asker(port)(last)) === 'ENOTFOUND', 200);
    await sleep(6000);
  }
  const loaded = Object.entries(ports).map(async ([name, port]) => ({
    name,
    ...(await underSteadyLoad(port, () => importAndLookBack(port))),
  }));
  for (const { name, times, lost } of await Promise.all(loaded)) {
    against(
      `${name}: p99 of ${figure(times.length)} answers during an import`,
      quantile(times, 0.99),
      'at most',
      10,
      ' ms',
    );
    against('  queries lost', lost, 'at most', 0);
  }
  against("the sensor's peak memory, with two million", peakMemory(sensor), 'at most', 250, ' MB');
  for (const child of [sensor, server.child, source.child]) await stop(child);
}
