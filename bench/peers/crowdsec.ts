import type { ChildProcess } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../../harness/ports.js';
import { newDirectory, run, start, until } from '../harness.js';
import { post } from '../load.js';

const HOME: string = process.env.CROWDSEC_DIR ?? '/opt/crowdsec';
const AGENT = { 'user-agent': 'crowdsec/v1.4.6' };

export function hasCrowdSec(): boolean {
  if (existsSync(join(HOME, 'usr/bin/crowdsec'))) return true;
  console.log('  Skipping CrowdSec: run .ci/install-crowdsec');
  return false;
}

/** CrowdSec's local API alone, offline and on loopback. It is unpacked and not installed, since installing registers it. */
export class CrowdSec {
  private constructor(
    readonly url: string,
    readonly child: ChildProcess,
    readonly bouncer: Record<string, string>,
    private readonly cscli: (...args: string[]) => Promise<unknown>,
  ) {}

  static async start(): Promise<CrowdSec> {
    const [dir, port] = [newDirectory(), await freePort()];
    const [url, file] = [`http://127.0.0.1:${port}`, join(dir, 'config.yaml')];
    const config = {
      common: { log_media: 'file', log_level: 'error', log_dir: dir },
      config_paths: {
        config_dir: dir,
        data_dir: dir,
        hub_dir: dir,
        index_path: join(dir, 'index.json'),
        simulation_path: join(HOME, 'etc/crowdsec/simulation.yaml'),
      },
      db_config: { type: 'sqlite', db_path: join(dir, 'crowdsec.db'), use_wal: true, flush: { max_items: 10_000_000 } },
      api: {
        client: { credentials_path: join(dir, 'credentials.yaml') },
        server: {
          log_level: 'error',
          listen_uri: `127.0.0.1:${port}`,
          profiles_path: join(HOME, 'etc/crowdsec/profiles.yaml'),
        },
      },
      prometheus: { enabled: false },
    };
    writeFileSync(file, JSON.stringify(config));
    writeFileSync(config.config_paths.index_path, '{}');
    writeFileSync(
      config.api.client.credentials_path,
      JSON.stringify({ url, login: 'bench', password: 'bench-password' }),
    );
    const cscli = (...args: string[]) => run(join(HOME, 'usr/bin/cscli'), ['-c', file, ...args]);
    await cscli('machines', 'add', 'bench', '--password', 'bench-password', '--url', url);
    const key = (await cscli('bouncers', 'add', 'bench', '-o', 'raw')).stdout.trim();
    const child = start(join(HOME, 'usr/bin/crowdsec'), ['-c', file, '-no-cs', '-no-capi'], 'ignore');
    await until(() => fetch(`${url}/health`));
    return new CrowdSec(url, child, { 'x-api-key': key, ...AGENT }, cscli);
  }

  /** The file is CSV with the column `value`. */
  import(scope: string, file: string): Promise<unknown> {
    return this.cscli('decisions', 'import', '--scope', scope, '--duration', '24h', '-i', file);
  }

  /** Gives the way to send names as alerts, each with its decision. */
  async watcher(): Promise<(domains: string[]) => Promise<unknown>> {
    const { token } = JSON.parse(
      await post(`${this.url}/v1/watchers/login`, AGENT, { machine_id: 'bench', password: 'bench-password' }),
    );
    const now = new Date().toISOString();
    const scenario = {
      scenario: 'bench',
      scenario_hash: '',
      scenario_version: '',
      message: '',
      capacity: 0,
      leakspeed: '0',
      simulated: false,
    };
    const alert = (value: string): object => ({
      ...scenario,
      events: [],
      events_count: 1,
      start_at: now,
      stop_at: now,
      source: { scope: 'domain', value },
      decisions: [{ origin: 'cscli', type: 'ban', scope: 'domain', value, duration: '24h', scenario: 'bench' }],
    });
    return (domains) =>
      post(`${this.url}/v1/alerts`, { authorization: `Bearer ${token}`, ...AGENT }, domains.map(alert));
  }
}
