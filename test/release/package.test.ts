import { execFileSync } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { reefbell } from '../support/command.js';
import { call } from '../support/service.js';
import { tempDir } from '../support/temp.js';

test('the files of the package are enough to serve, and hold no sources or tests', async () => {
  const packed = execFileSync('npm', ['pack', '--dry-run', '--ignore-scripts', '--json', '--silent']).toString();
  // Some versions of npm run `prepare` even so, and print its name first.
  const paths = JSON.parse(packed.slice(packed.indexOf('[')))[0].files.map(({ path }) => path);
  const shipped = /^(?:(?:bin|dist|docs|examples|deploy)\/|(?:README|CHANGELOG|SECURITY)\.md$|LICENSE$|package\.json$)/;
  expect(paths.filter((path) => !shipped.test(path))).toEqual([]);

  const root = tempDir();
  for (const path of paths) cpSync(path, join(root, path));
  symlinkSync(resolve('node_modules'), join(root, 'node_modules'));
  const cli = reefbell(tempDir(), {}, root);
  await cli.json('import', join(root, 'examples/threats.csv'));
  const { url } = await cli.serve();
  expect((await call(`${url}/blocklist.txt`)).text).toContain('free-codec.test\n');
  expect((await call(`${url}/assets/app.js`)).status).toBe(200);
});
