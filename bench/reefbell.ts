import type { ChildProcess } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { type PostgresServer, postgresServer } from '../harness/postgres.js';
import { program } from '../harness/programs.js';
import { Client } from '../src/client/index.js';
import type { StoreLocation } from '../src/store/open.js';
import { firstOutput, has, newDirectory, run, start } from './harness.js';
import { addressAt, fileOf, nameAt, namesFile } from './names.js';

export const REEFBELL: string = 'bin/reefbell.js';
export type Database = 'SQLite' | 'PostgreSQL';

const wanted = process.env.REEFBELL_BENCH_DATABASES?.split(',') ?? ['SQLite', 'PostgreSQL'];
export const DATABASES = wanted.filter(
  (name) => name === 'SQLite' || has('initdb', 'apt-get install postgresql'),
) as Database[];

let postgres: Promise<PostgresServer> | undefined;
let databases = 0;

async function psql(url: string, statement: string): Promise<string> {
  return (await run(program('psql'), ['-Atc', statement, url])).stdout;
}

export async function stopPostgres(): Promise<void> {
  await (await postgres)?.remove();
}

export interface Server {
  url: string;
  /** On PostgreSQL this is a second node, which ends with the first. On SQLite it is the same node. */
  otherUrl: string;
  /** The seconds from the first node's start until it was ready. */
  readyIn: number;
  key: string;
  client: Client;
  child: ChildProcess;
}

async function startNode(flags: string[]): Promise<{ url: string; child: ChildProcess }> {
  const child = start(process.execPath, [REEFBELL, 'serve', '--port', '0', '--json', ...flags]);
  return { url: JSON.parse(await firstOutput(child)).url, child };
}

/** One store, and the built command line on it. */
export class Reefbell {
  readonly flags: string[];
  private key: string | undefined;
  private readonly otherData: string = newDirectory();

  private constructor(readonly location: StoreLocation) {
    this.flags = ['--data', location.data, ...(location.databaseUrl ? ['--database-url', location.databaseUrl] : [])];
  }

  static async empty(database: Database = 'SQLite'): Promise<Reefbell> {
    if (database === 'SQLite') return new Reefbell({ data: newDirectory() });
    postgres ??= postgresServer([]);
    const [{ url }, name] = [await postgres, `bench${++databases}`];
    await psql(url, `create database ${name}`);
    return new Reefbell({ data: newDirectory(), databaseUrl: url.replace(/postgres$/, name) });
  }

  async command<Result>(...args: string[]): Promise<Result> {
    return JSON.parse(
      (await run(process.execPath, [REEFBELL, ...args, ...this.flags, '--json'], { maxBuffer: 2 ** 28 })).stdout,
    );
  }

  async sensor(): Promise<string> {
    return (await this.command<{ token: string }>('sensors', 'add', 'bench', '--hourly-listings', '900000000')).token;
  }

  async serve(...flags: string[]): Promise<Server> {
    if (!this.key) {
      this.key = (
        await this.command<{ key: string }>('keys', 'create', '--email', 'bench@example.org', '--plan', 'enterprise')
      ).key;
      // Limits that are never reached, so that every request is counted and checked against them.
      await this.command('accounts', 'set', 'bench@example.org', '--per-minute', '900000000', '--per-day', '900000000');
    }
    const began = performance.now();
    const { url, child } = await startNode([...this.flags, ...flags]);
    const readyIn = (performance.now() - began) / 1000;
    const { databaseUrl } = this.location;
    const other = databaseUrl ? await startNode(['--data', this.otherData, '--database-url', databaseUrl]) : undefined;
    child.once('exit', () => other?.child.kill('SIGTERM'));
    const client = new Client({ server: url, key: this.key });
    return { url, otherUrl: other?.url ?? url, readyIn, key: this.key, client, child };
  }

  /** What autovacuum would do a minute later, in the middle of someone else's round. */
  async settle(): Promise<void> {
    if (this.location.databaseUrl) await psql(this.location.databaseUrl, 'vacuum analyze');
  }

  async megabytes(): Promise<number> {
    const { data, databaseUrl } = this.location;
    return (
      (databaseUrl
        ? Number(await psql(databaseUrl, 'select pg_database_size(current_database())'))
        : statSync(join(data, 'reefbell.db')).size) /
      2 ** 20
    );
  }
}

const filled = new Map<string, Promise<Reefbell>>();

/** A store with that many threats, made once. With `linked`, each has an address of its own. */
export function withThreats(database: Database, count: number, linked: boolean = false): Promise<Reefbell> {
  async function fill(): Promise<Reefbell> {
    const store = await Reefbell.empty(database);
    const file = linked
      ? fileOf(`linked-${count}.csv`, count, (index) => `${nameAt(index)},${addressAt(index)}`, 'domain,ip\n')
      : namesFile(count);
    await store.command('import', file, '--type', 'malware');
    await store.settle();
    return store;
  }
  const key = `${database} ${count} ${linked}`;
  const store = filled.get(key) ?? fill();
  filled.set(key, store);
  return store;
}

/** Something for each database, made one after the other. */
export async function perDatabase<Value>(
  make: (database: Database) => Value | Promise<Value>,
): Promise<Record<string, Value>> {
  const values: Record<string, Value> = {};
  for (const database of DATABASES) values[database] = await make(database);
  return values;
}

/** Runs a command to its end, and gives its time and its peak memory in MB. */
export async function measure(args: string[]): Promise<{ seconds: number; memory: number }> {
  const report = "data:text/javascript,process.on('exit',()=>console.error('maxRSS',process.resourceUsage().maxRSS))";
  const began = performance.now();
  const { stderr } = await run(process.execPath, ['--import', report, REEFBELL, ...args]);
  return {
    seconds: (performance.now() - began) / 1000,
    memory: Number([...stderr.matchAll(/maxRSS (\d+)/g)].at(-1)?.[1]) / 1024,
  };
}
