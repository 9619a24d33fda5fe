import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { causeOf, Failure } from '../core/failure.js';
import { MINUTE } from '../core/time.js';
import { replaceFile } from '../formats/writers/replace-file.js';
import { beside } from './draft.js';

const LONGEST_RELOAD: number = 5 * MINUTE;

/** Leaves a marker file, so that the next run repeats a reload that failed or was interrupted. */
export function oweReload(path: string): void {
  replaceFile(beside(path, 'unloaded'), []);
}

export function owesReload(path: string): boolean {
  return existsSync(beside(path, 'unloaded'));
}

export function settleReload(path: string): void {
  rmSync(beside(path, 'unloaded'), { force: true });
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
