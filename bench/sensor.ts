import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { newDirectory, scratch, start, stop } from './harness.js';
import { MILLION, nameAt } from './names.js';
import { measure, REEFBELL, type Server, withThreats } from './reefbell.js';
import { against, figure, median, quantile, report, spread } from './report.js';

const LOOKUPS = 400_000;
const ALERTS = 300;

/** Five lines a lookup, from 250 clients, for 50,000 names. One in fifty is listed and blocked, and one in twenty fails. */
function writeLog(path: string): number {
  writeFileSync(path, '');
  let count = 0;
  // Recent, or the history would not keep them.
  const began = Date.now() - LOOKUPS * 20;
  for (let block = 0; block < LOOKUPS; block += 1000) {
    const lines: string[] = [];
    for (let index = block; index < block + 1000; index++) {
      const prefix = `${new Date(began + index * 20).toString().replace(/^\w+ (\w+ \d+) \d+ (\S+).*/, '$1 $2')} dnsmasq[812]: `;
      const name = index % 50 === 0 ? nameAt(index % 100_000) : nameAt((index * 7919) % 50_000, 'ordinary');
      const forwarded = `forwarded ${name} to 127.0.0.1#5335`;
      const rest =
        index % 50 === 0
          ? [`gravity blocked ${name} is 0.0.0.0`]
          : index % 20 === 1
            ? [forwarded, `reply ${name} is NXDOMAIN`]
            : [
                forwarded,
                `reply ${name} is <CNAME>`,
                ...[1, 2].map((host) => `reply e${index % 999}.cdn.example is 203.0.113.${host}`),
              ];
      for (const message of [`query[A] ${name} from 192.168.1.${index % 250}`, ...rest])
        lines.push(`${prefix}${message}\n`);
    }
    appendFileSync(path, lines.join(''));
    count += lines.length;
  }
  return count;
}

export async function sensor(): Promise<void> {
  const store = await withThreats('SQLite', MILLION);
  const server = await store.serve();
  const token = await store.sensor();
  const command = (): string[] => ['sensor', '--server', server.url, '--token', token, '--state', newDirectory()];

  const log = join(scratch, 'dnsmasq.log');
  const lines = writeLog(log);
  const alone = [];
  for (let round = 0; round < 3; round++)
    alone.push(await measure([...command(), '--once', '--detectors', 'none', '--history', '0', log]));
  against(
    'with no detectors or history, lines a second',
    median(alone.map((run) => lines / run.seconds)),
    'at least',
    200_000,
  );
  against('  peak memory', Math.max(...alone.map((run) => run.memory)), 'at most', 150, ' MB');
  const runs = [];
  for (let round = 0; round < 3; round++) runs.push(await measure([...command(), '--once', log]));
  const rates = runs.map((run) => lines / run.seconds);
  report(`${figure(lines)} dnsmasq lines, with fetching a million names`, spread(rates, 'a second'));
  against('  with both detectors and the history, lines a second', median(rates), 'at least', 100_000);
  against('  peak memory', Math.max(...runs.map((run) => run.memory)), 'at most', 200, ' MB');

  against(
    'from a log line to a subscriber, p99',
    quantile(await delays(server, command()), 0.99),
    'at most',
    1000,
    ' ms',
  );
  await stop(server.child);
}

async function delays({ url, key }: Server, command: string[]): Promise<number[]> {
  const log = join(scratch, 'eve.json');
  const writtenAt = new Map<string, number>();
  const alert = (name: string): void => {
    const rule = { signature: 'ET MALWARE X', category: 'A Network Trojan was detected' };
    writtenAt.set(name, performance.now());
    appendFileSync(
      log,
      `${JSON.stringify({ event_type: 'alert', src_ip: '10.0.0.5', dest_ip: '203.0.113.7', alert: rule, tls: { sni: name } })}\n`,
    );
  };
  const { body } = await fetch(`${url}/v1/threats/feed`, { headers: { authorization: `Bearer ${key}` } });
  alert('ready.test');
  const agent = start(process.execPath, [REEFBELL, ...command, log]);

  const found: number[] = [];
  for await (const chunk of body ?? []) {
    for (const [, name = ''] of Buffer.from(chunk)
      .toString()
      .matchAll(/"domain":"(.*?)"/g)) {
      if (name !== 'ready.test') found.push(performance.now() - (writtenAt.get(name) ?? 0));
      else
        for (let index = 0; index < ALERTS; index++) void sleep(index * 37).then(() => alert(nameAt(index, 'alert')));
    }
    if (found.length >= ALERTS) break;
  }
  await stop(agent);
  return found;
}
