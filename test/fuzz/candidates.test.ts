import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { valuesIn } from '../../src/core/kinds/index.js';
import { readDataTile } from '../../src/formats/certificate-log.js';
import { reefbell } from '../support/command.js';
import { damaged, fuzz, mangled, PATIENT, unlessRefused } from '../support/fuzz.js';
import { corpus, lacksCorpus } from '../support/needs.js';
import { web } from '../support/web.js';

/** Pulls a feed of candidates whose pages `pagesOf` makes. Each pull must work or be refused, and none may list a name. */
async function pullEach(runs, path, arbitrary, pagesOf) {
  const [cli, site] = [reefbell(), await web()];
  await cli.json('watch', 'add', 'santander.example');
  await cli.json('feeds', 'add', 'new', `${site.url}${path}`, '--candidates');
  let pulls = 0;
  await fuzz(
    runs,
    fc.asyncProperty(arbitrary, async (value) => {
      Object.assign(site.pages, pagesOf(value, ++pulls));
      expect((await cli.run(['feeds', 'pull', 'new'])).stderr).not.toMatch(/An unexpected fault|\n +at /);
    }),
  );
  const matched = (await cli.json('watch', 'matches')).data.map(({ domain }) => domain);
  expect(matched.length).toBeGreaterThan(0);
  expect(matched.filter((name) => valuesIn(name)[0] !== name)).toEqual([]);
  expect((await cli.json('threats')).data).toEqual([]);
}

test('a mangled file of candidates gives well-formed matches, or a clear refusal', PATIENT, () => {
  const files = [
    'santander-a.test\n*.SANTANDER-b.test\nxn--santnder-eza.test\n',
    'domain,date\nsantander-c.test,2030-01-02\n',
  ];
  return pullEach(20, '/new.txt', fc.oneof(...files.map(mangled)), (file) => ({ '/new.txt': file }));
});

test('so does a certificate log with a mangled checkpoint or names tile', PATIENT, () => {
  const tile =
    '{"DNS":["santander-a.test","*.b.test"],"Subject":{"CommonName":"santander-c.test"}}\n{"DNS":["d.test"]}\n';
  const checkpoint = '\n2\nAAAA\n\n— log.test AAAA\n';
  const pages = fc.oneof(
    fc.tuple(fc.constant(checkpoint), mangled(tile)),
    fc.tuple(mangled(checkpoint), fc.constant(tile)),
  );
  // A new origin makes the feed start again, so that each tile is read.
  return pullEach(20, '/log/checkpoint', pages, ([rest, names], pull) => ({
    '/log/checkpoint': `log.test/${pull}${rest}`,
    '/log/tile/names/000.p/2': names,
  }));
});

describe.skipIf(lacksCorpus())('a damaged copy of a real data tile', () => {
  test('gives only what can be names, or a clear refusal', PATIENT, async () => {
    const tile = readFileSync(corpus('new-names/ct-tile-data-001'));
    let end = 0;
    for (let entry = 0; entry < 4; entry++) {
      const isPrecertificate = tile.readUInt16BE(end + 8) === 1;
      end += isPrecertificate ? 42 : 10;
      for (const size of isPrecertificate ? [3, 2, 3, 2] : [3, 2, 2]) end += size + tile.readUIntBE(end, size);
    }
    let count = 0;
    await fuzz(
      500,
      fc.asyncProperty(damaged(fc.constant(tile.subarray(0, end))), async (bytes) => {
        const names = (await unlessRefused(() => readDataTile(bytes)))?.flat() ?? [];
        expect(names.filter((name) => !/^[\w*.-]+$/.test(name))).toEqual([]);
        count += names.length;
      }),
    );
    expect(count).toBeGreaterThan(0);
  });
});
