import { copyFileSync, existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { setUpFor } from '../../src/contract/set-up.js';
import { launch, reefbell } from '../support/command.js';
import { lacksProgram } from '../support/needs.js';
import { tempDir, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';

/** Downloads a list with the options that Pi-hole's gravity gives curl, and keeps the old copy where gravity does. */
function gravity(url) {
  const [saved, buffer] = ['list', 'buffer'].map((name) => join(tempDir(), name));
  return async () => {
    const etag = `${saved}.etag`;
    const known = existsSync(saved) ? ['--etag-compare', etag, '-z', saved] : [];
    rmSync(buffer, { force: true });
    const curl = launch('curl', [
      '-s',
      '-L',
      '--compressed',
      '--etag-save',
      etag,
      ...known,
      '-w',
      '%{http_code}',
      url,
      '-o',
      buffer,
    ]);
    await curl.exit;
    if (curl.stdout === '200' && existsSync(buffer) && statSync(buffer).size > 0) copyFileSync(buffer, saved);
    return readFileSync(saved, 'utf8').trim().split('\n');
  };
}

test.skipIf(lacksProgram('curl'))(
  "Pi-hole's downloads follow a profile's allows, also below a listed parent",
  async () => {
    const cli = reefbell();
    await cli.json('import', tempFile('bad.test\nshop.test'), '--type', 'malware');
    const profile = await cli.json('profiles', 'add', 'home');
    const { url } = await cli.serve();
    const [blocks, allows] = setUpFor('Pi-hole', profile, url).steps.map(({ lines }) => gravity(lines));
    expect(await blocks()).toContain('||bad.test^');
    expect(await allows()).toEqual([expect.stringMatching(/^! /)]);

    await cli.json('profiles', 'allow', profile.id, 'bad.test');
    await cli.json('profiles', 'allow', profile.id, 'pay.shop.test');
    await eventually(blocks).not.toContain('||bad.test^');
    await eventually(async () => (await allows()).slice(1)).toEqual(['@@||bad.test^', '@@||pay.shop.test^']);

    for (const name of ['bad.test', 'pay.shop.test']) await cli.json('profiles', 'allow', profile.id, name, '--remove');
    await eventually(blocks).toContain('||bad.test^');
    await eventually(allows).toHaveLength(1);
  },
);
