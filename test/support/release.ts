import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { reefbell } from './command.js';
import { call } from './service.js';
import { tempDir } from './temp.js';

/** Version 1 of the store, the backup and the sensor's state. */
export const RELEASE = '7f4ebe2';

/** Builds the release from the project's history, once, against the installed packages. Gives its checkout. */
export function releaseRoot() {
  const cache = resolve('.cache/releases');
  const root = join(cache, RELEASE);
  if (existsSync(root)) return root;
  mkdirSync(cache, { recursive: true });
  const draft = mkdtempSync(join(cache, 'draft-'));
  execFileSync('tar', ['-x', '-C', draft], {
    input: execFileSync('git', ['archive', RELEASE], { maxBuffer: 2 ** 28 }),
  });
  symlinkSync(resolve('node_modules'), join(draft, 'node_modules'));
  execFileSync(process.execPath, ['scripts/ready.js', '--installing'], { cwd: draft, stdio: 'pipe' });
  rmSync(join(draft, 'node_modules'));
  try {
    renameSync(draft, root);
  } catch (error) {
    // Another test file finished the same build first.
    if (!existsSync(root)) throw error;
    rmSync(draft, { recursive: true });
  }
  return root;
}

/** The released command line and today's, on one store. */
export function bothVersions(data = tempDir()) {
  return { released: reefbell(data, {}, releaseRoot()), today: reefbell(data) };
}

/** What a key is told at some paths: JSON as values, and lists as text. */
export async function answersAt(url, key, paths) {
  const answers = {};
  for (const path of paths) {
    const { status, body, text } = await call(url + path, key);
    // A zone's serial rises with a restore.
    answers[path] = { status, body: body ?? text.replace(/(hostmaster\S+) \d+/, '$1') };
  }
  return answers;
}
