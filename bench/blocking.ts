import { Resolver } from 'node:dns/promises';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { dnsmasqArguments } from '../harness/configs.js';
import { freePort } from '../harness/ports.js';
import { program } from '../harness/programs.js';
import { codeOf } from '../src/core/failure.js';
import { has, newDirectory, seconds, start, stop, until } from './harness.js';
import { postReports } from './load.js';
import { REEFBELL, withThreats } from './reefbell.js';
import { against, report, spread } from './report.js';

const REPORTS = 15;

/** From a sensor's report, through `sync` and a reload, to a real dnsmasq's NXDOMAIN, with 100,000 names listed. */
export async function blocking(): Promise<void> {
  if (!has('dnsmasq', 'apt-get install dnsmasq-base')) return;
  const store = await withThreats('SQLite', 100_000);
  const token = await store.sensor();
  const server = await store.serve();
  const [file, port] = [join(newDirectory(), 'servers'), await freePort()];
  writeFileSync(file, '');
  const dnsmasq = start(program('dnsmasq'), [...dnsmasqArguments(port), `--servers-file=${file}`], 'ignore');
  const resolver = new Resolver({ timeout: 5000, tries: 1 });
  resolver.setServers([`127.0.0.1:${port}`]);
  const isBlocked = (name: string): Promise<boolean> =>
    resolver.resolve4(name).then(
      () => false,
      (error) => codeOf(error) === 'ENOTFOUND',
    );
  await until(() => resolver.resolve4('up.test'));

  for (const [way, key] of [
    ['the stream', ['--key', server.key]],
    ['polling', []],
  ] as const) {
    const flags = [
      '--server',
      server.url,
      ...key,
      '--format',
      'dnsmasq',
      '--output',
      file,
      '--reload',
      `kill -HUP ${dnsmasq.pid}`,
    ];
    const sync = start(process.execPath, [REEFBELL, 'sync', ...flags], 'ignore');
    await until(async () => readFileSync(file).length > 0);
    const delays: number[] = [];
    for (let index = 0; index < REPORTS; index++) {
      await sleep((index * 337) % 2000);
      const name = `by-${way.replace(' ', '-')}-${index}.test`;
      delays.push(await seconds(() => postReports(server.url, token, [name]).then(() => until(() => isBlocked(name)))));
    }
    report(`From a report to a block, by ${way}`, spread(delays, 's'));
    against('  the worst', Math.max(...delays), 'at most', 3, ' s');
    await stop(sync);
  }
  await stop(dnsmasq);
  await stop(server.child);
}
