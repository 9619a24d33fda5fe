import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { causeOf, Failure } from '../core/failure.js';
import { MINUTE } from '../core/time.js';
import { replaceFile } from '../formats/writers/replace-file.js';

const LONGEST_RELOAD: number = 5 * MINUTE;
/** Resolvers drop their rights before they read a list again. */
const READABLE_BY_ALL = 0o644;
/** The check name, plain or in base64, or else nothing but names. */
const OUR_OWN = /reefbell-check|cmVlZmJlbGwtY2hlY2s|^[\w.\n-]*$/;

/** Hidden, since some resolvers read a whole directory. */
function beside(path: string, ending: string): string {
  return join(dirname(path), `.${basename(path)}.${ending}`);
}

/** A mark on disk, so that a reload which failed, or was cut short, is made up for by the next run. */
export function owesReload(path: string): boolean {
  return existsSync(beside(path, 'unloaded'));
}

export function settleReload(path: string): void {
  rmSync(beside(path, 'unloaded'), { force: true });
}

/** Changes when someone else edits or removes the file. */
export function markOf(path: string): string {
  const stats = existsSync(path) ? statSync(path) : undefined;
  return `${stats?.size} ${stats?.mtimeMs}`;
}

/** Tells whether the file had to change. */
export function writeList(path: string, text: string, say: (message: string) => void): boolean {
  const bytes = Buffer.from(text, 'latin1');
  const stats = existsSync(path) ? statSync(path) : undefined;
  if (stats && !stats.isFile()) throw new Failure(`${path} is not a file; give --output the path of one.`);
  const before = stats && readFileSync(path);
  if (before?.equals(bytes)) return false;
  if (before && !OUR_OWN.test(before.toString('latin1', 0, 1000))) {
    replaceFile(beside(path, 'before'), [before]);
    say(`${path} held something other than a list of ours, which is now at ${beside(path, 'before')}.`);
  }
  replaceFile(beside(path, 'unloaded'), []);
  replaceFile(stats ? realpathSync(path) : path, [bytes], stats ? stats.mode & 0o777 : READABLE_BY_ALL, stats);
  return true;
}

export async function reload(command: string): Promise<void> {
  const env = { ...process.env, REEFBELL_KEY: undefined };
  const child = spawn(command, {
    shell: true,
    stdio: ['ignore', 2, 2],
    env,
    timeout: LONGEST_RELOAD,
    killSignal: 'SIGKILL',
  });
  const [code, signal] = await once(child, 'exit').catch((error: unknown) => [causeOf(error)]);
  if (code !== 0) throw new Failure(`The reload command failed (${signal ?? `status ${code}`}); check --reload.`);
}
