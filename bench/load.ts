import { writeFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { program } from '../harness/programs.js';
import { has, run, scratch } from './harness.js';

export function hasWrk(): boolean {
  return has('wrk', 'apt-get install wrk');
}

export interface Load {
  connections: number;
  headers?: Record<string, string>;
  /** A file of paths, from which each request takes one at random. */
  paths?: string;
  seconds?: number;
}

const SCRIPT = join(scratch, 'paths.lua');
writeFileSync(
  SCRIPT,
  `local paths = {}
  function init(args) math.randomseed(os.time()); for line in io.lines(args[1]) do paths[#paths + 1] = line end end
  function request() return wrk.format(nil, paths[math.random(#paths)]) end`,
);

/** Requests a second that wrk reaches on loopback. Any answer but a 2xx spoils the run. */
export async function requestRate(
  url: string,
  { connections, headers = {}, paths, seconds = 2 }: Load,
): Promise<number> {
  const flags = Object.entries(headers).flatMap(([name, value]) => ['-H', `${name}: ${value}`]);
  const target = paths ? ['-s', SCRIPT, url, '--', paths] : [url];
  const { stdout } = await run(program('wrk'), [
    '-t1',
    `-c${connections}`,
    `-d${seconds}s`,
    '--timeout',
    '30s',
    ...flags,
    ...target,
  ]);
  if (/Non-2xx|Socket errors/.test(stdout)) throw new Error(`requests failed:\n${stdout}`);
  return Number(/Requests\/sec:\s+([\d.]+)/.exec(stdout)?.[1]);
}

/**
 * Loads a server for a while, and gives the way to measure it, each time after a second that isn't counted.
 * The kernel may have dropped its store's pages while the others were filled or had their turn.
 */
export async function warmed(url: string, load: Load): Promise<() => Promise<number>> {
  await requestRate(url, { ...load, seconds: 15 });
  return () => requestRate(url, { ...load, seconds: 1 }).then(() => requestRate(url, load));
}

export function bearer(key: string): Record<string, string> {
  return { authorization: `Bearer ${key}` };
}

const agent = new Agent({ keepAlive: true, timeout: 2000 });

/** Lighter than fetch, which would take a share of the two cores that are being measured. */
export function post(url: string, headers: Record<string, string>, body: unknown): Promise<string> {
  return new Promise((resolve, reject) => {
    const sending = request(
      url,
      { method: 'POST', agent, headers: { 'content-type': 'application/json', ...headers } },
      (response) => {
        let text = '';
        response.on('data', (chunk) => {
          text += chunk;
        });
        response.on('end', () =>
          (response.statusCode ?? 500) < 300 ? resolve(text) : reject(new Error(`${url}: ${text}`)),
        );
      },
    );
    sending.on('error', reject).end(JSON.stringify(body));
  });
}

export function postReports(url: string, token: string, domains: string[]): Promise<string> {
  return post(`${url}/v1/reports`, bearer(token), {
    batch_id: domains[0],
    reports: domains.map((domain) => ({ domain, type: 'malware' })),
  });
}

/** Names a second that one sender gets stored, in batches of 100. With more senders, CrowdSec's database is locked. */
export async function intakeRate(send: (domains: string[]) => Promise<unknown>, name: () => string): Promise<number> {
  const began = performance.now();
  let sent = 0;
  for (; performance.now() - began < 3000; sent += 100) await send(Array.from({ length: 100 }, name));
  return (sent * 1000) / (performance.now() - began);
}
