import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from './ports.js';
import { program } from './programs.js';

const NOBODY = 65_534;

export interface PostgresServer {
  url: string;
  start(): Promise<void>;
  stop(): Promise<void>;
  remove(): Promise<void>;
}

/** A throw-away PostgreSQL on loopback. */
export async function postgresServer(settings: string[]): Promise<PostgresServer> {
  const dir = mkdtempSync(join(tmpdir(), 'reefbell-postgres-'));
  const port = await freePort();
  // PostgreSQL refuses to run as root.
  const user: { uid?: number; gid?: number; cwd?: string } =
    process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY, cwd: dir } : {};
  if (user.uid) chownSync(dir, NOBODY, NOBODY);
  execFileSync(
    program('initdb'),
    ['-D', dir, '-U', 'reefbell', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'],
    user,
  );
  const options = [`port=${port}`, 'listen_addresses=127.0.0.1', 'unix_socket_directories=', ...settings].flatMap(
    (setting) => ['-c', setting],
  );
  let child: ChildProcess;

  async function start(): Promise<void> {
    child = spawn(program('postgres'), ['-D', dir, ...options], { ...user, stdio: ['ignore', 'ignore', 'pipe'] });
    let said = '';
    await new Promise<void>((resolve, reject) => {
      child.once('exit', () => reject(new Error(said)));
      child.stderr?.on('data', (data) => {
        said = said.slice(-1000) + data;
        if (said.includes('ready to accept')) resolve();
      });
    });
  }

  /** At once, as in a crash. */
  async function stop(): Promise<void> {
    if (child.exitCode === null && child.kill('SIGQUIT')) await once(child, 'exit');
  }

  await start();
  const remove = () => stop().then(() => rmSync(dir, { recursive: true, force: true }));
  return { url: `postgres://reefbell@127.0.0.1:${port}/postgres`, start, stop, remove };
}
