// Installs and builds whatever is missing or out of date, so that `npm start` works on a fresh clone.
// It runs before any dependency exists, hence plain JavaScript and no imports but Node's own.
import { execFileSync, execSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const BUILD_INPUTS = ['src', 'web', 'scripts', 'tsconfig.json', 'tsconfig.build.json', 'package-lock.json'];
const BUILD_STAMP = 'dist/.built';
/** @type {import('node:child_process').StdioOptions} Standard output is left to the command that follows. */
const stdio = ['ignore', 2, 2];

/** @returns {boolean} */
function dependenciesAreCurrent() {
  /** @type {{ packages: Record<string, { version: string, optional?: boolean }> }} */
  const lock = JSON.parse(readFileSync('package-lock.json', 'utf8'));
  return Object.entries(lock.packages).every(([path, wanted]) => {
    if (path === '' || wanted.optional) return true;
    const manifest = `${path}/package.json`;
    return existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === wanted.version;
  });
}

/** SQLite is compiled for one major version of Node. An interrupted rebuild leaves none at all. @returns {boolean} */
function sqliteLoads() {
  return spawnSync(process.execPath, ['-e', "require('better-sqlite3')(':memory:')"]).status === 0;
}

function rebuildSqlite() {
  console.error(`Rebuilding SQLite for Node ${process.versions.node}. This can take about two minutes...`);
  execSync('npm rebuild better-sqlite3', { stdio });
  if (!sqliteLoads())
    throw new Error(
      `SQLite still doesn't load; check npm's "ignore-scripts" and "nodedir" settings, and run "npm ci".`,
    );
}

/** @param {string} path @returns {string[]} */
function filesIn(path) {
  if (!statSync(path).isDirectory()) return path.endsWith('.generated.ts') ? [] : [path];
  return readdirSync(path)
    .sort()
    .flatMap((name) => filesIn(`${path}/${name}`));
}

function build() {
  const hash = createHash('sha256');
  for (const file of BUILD_INPUTS.flatMap(filesIn)) hash.update(file).update(readFileSync(file));
  const digest = hash.digest('hex');
  const current = existsSync(BUILD_STAMP) && readFileSync(BUILD_STAMP, 'utf8') === digest;
  if (current && !process.argv.includes('--force')) return;

  console.error('Building Reefbell...');
  rmSync('dist', { recursive: true, force: true });
  execFileSync(process.execPath, ['scripts/third-party-names.js'], { stdio });
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.build.json'], { stdio });
  execFileSync(process.execPath, ['scripts/bundle.js'], { stdio });
  execFileSync(process.execPath, ['scripts/build-web.js'], { stdio });
  writeFileSync(BUILD_STAMP, digest);
}

try {
  if (process.argv.includes('--installing')) {
    // `npm install --global <git URL>` prepares the clone without its build tools.
    if (!existsSync('node_modules/typescript')) {
      // npm hands its flags down in the environment, and refuses `--allow-scripts` in an install that isn't global.
      const env = { ...process.env, npm_config_allow_scripts: undefined };
      execSync('npm ci --include=dev --ignore-scripts --no-global --prefix=.', { stdio, env });
    }
  } else if (!dependenciesAreCurrent()) {
    console.error('Installing dependencies. Where SQLite has to be compiled, this takes about two minutes...');
    execSync('npm ci --include=dev', { stdio });
  } else if (!sqliteLoads()) {
    rebuildSqlite();
  }
  build();
} catch (error) {
  console.error(`Reefbell could not be set up: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}
