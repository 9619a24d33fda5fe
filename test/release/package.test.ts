import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, symlinkSync, writeFileSync } from 'node:fs';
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

test("a git install doesn't hand --allow-scripts down to the npm that installs the build tools", () => {
  const clone = tempDir();
  for (const path of ['package.json', 'scripts/ready.js']) cpSync(path, join(clone, path));
  // npm 11 refuses the flag there. This stand-in prints the flags that it was handed, and then stops the install.
  writeFileSync(join(clone, 'npm'), '#!/bin/sh\nenv | grep ^npm_config_\nexit 1\n', { mode: 0o755 });
  const env = { PATH: `${clone}:/usr/bin:/bin`, npm_config_allow_scripts: 'reefbell', npm_config_offline: 'true' };
  const { stderr } = spawnSync(process.execPath, [join(clone, 'scripts/ready.js'), '--installing'], { env });
  expect(String(stderr).match(/^npm_config_\w+/gm)).toEqual(['npm_config_offline']);
});
