import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { buildSync } from 'esbuild';
import { reefbell } from './command.js';
import { call } from './service.js';
import { tempDir } from './temp.js';

/** The commit of each release. */
export const RELEASES = { '0.1': '7f4ebe2', '0.2': 'c12a47a' };

/** Builds the release from the project's history, once, against the installed packages. Gives its checkout. */
export function releaseRoot(commit) {
  const cache = resolve('.cache/releases');
  const root = join(cache, commit);
  if (existsSync(root)) return root;
  mkdirSync(cache, { recursive: true });
  const draft = mkdtempSync(join(cache, 'draft-'));
  execFileSync('tar', ['-x', '-C', draft], {
    input: execFileSync('git', ['archive', commit], { maxBuffer: 2 ** 28 }),
  });
  symlinkSync(resolve('node_modules'), join(draft, 'node_modules'));
  const run = (script) => execFileSync(process.execPath, [script], { cwd: draft, stdio: 'pipe' });
  run('scripts/third-party-names.js');
  // The release's own build also checks types, which takes twenty times as long.
  buildSync({ absWorkingDir: draft, entryPoints: ['src/**/*.ts'], outdir: 'dist', format: 'esm', target: 'esnext' });
  cpSync(join(draft, 'src'), join(draft, 'dist'), { recursive: true, filter: (path) => !path.endsWith('.ts') });
  run('scripts/build-web.js');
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

/** A page of the manual that came with a release. */
export function releasedPage(commit, name) {
  return readFileSync(join(releaseRoot(commit), `docs/${name}.md`), 'utf8');
}

/** The released command line and today's, on one store. */
export function bothVersions(commit, data = tempDir()) {
  return { released: reefbell(data, {}, releaseRoot(commit)), today: reefbell(data) };
}

/** What a key is told at some paths: JSON as values, and lists as text. */
export async function answersAt(url, key, paths) {
  const answers = {};
  for (const path of paths) {
    const { status, body, text } = await call(url + path, key);
    // Within one second, the order of recent threats is not the same in every release.
    if (path.includes('/recent')) body.data.sort((a, b) => a.domain.localeCompare(b.domain));
    // A zone's serial rises with a restore.
    answers[path] = { status, body: body ?? text.replace(/(hostmaster\S+) \d+/, '$1') };
  }
  return answers;
}
