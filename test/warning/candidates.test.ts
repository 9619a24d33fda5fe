import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { readDataTile, readNamesTile, tilePath } from '../../src/formats/certificate-log.js';
import { reefbell } from '../support/command.js';
import { corpus, lacksCorpus } from '../support/needs.js';
import { tempFile } from '../support/temp.js';
import { web } from '../support/web.js';

const matched = async (cli) => (await cli.json('watch', 'matches')).data.map(({ domain }) => domain);

test('a tile has its number in groups of three digits', () => {
  expect([tilePath(1, 256), tilePath(1000, 256), tilePath(1_234_067, 17)]).toEqual([
    '001',
    'x001/000',
    'x001/x234/067.p/17',
  ]);
});

test('a daily list is screened at each pull, lists nothing, and may change entirely', async () => {
  const [cli, site] = [reefbell(), await web({ '/daily': 'santander-a.test\ninnocent.test\n' })];
  await cli.json('watch', 'add', 'santander.example');
  await cli.json('feeds', 'add', 'daily', `${site.url}/daily`, '--candidates');
  expect(await cli.json('feeds', 'pull', 'daily')).toMatchObject({
    entries: 1,
    published: 0,
    candidates: { read: 2, stored: 1 },
  });
  site.pages['/daily'] = gzipSync('*.SANTANDER-b.test\r\n');
  await cli.json('feeds', 'pull', 'daily');
  site.pages['/daily'] = '<html><body>Sign in</body></html>';
  expect(await cli.refusal(['feeds', 'pull', 'daily'])).toContain('not a list');
  expect([await matched(cli), (await cli.json('threats')).data]).toEqual([
    ['santander-a.test', 'santander-b.test'],
    [],
  ]);
  await cli.json('feeds', 'remove', 'daily');
  expect(await matched(cli)).toEqual([]);

  const file = tempFile('santander-c.test\n');
  expect((await cli.json('import', file, '--candidates', '--dry-run')).candidates.stored).toBe(1);
  expect(await cli.refusal(['import', file, '--candidates', '--type', 'phishing'])).toContain(
    'Candidates are not threats',
  );
  expect(await cli.refusal(['import', tempFile('203.0.113.7\n'), '--candidates'])).toContain('no domain names');
  expect(await matched(cli)).toEqual([]);
});

describe.skipIf(lacksCorpus())('with real tiles', () => {
  const real = (kind) => readFileSync(corpus(`new-names/ct-tile-${kind}-001`));

  /** The first entries of the real tile, in either form. */
  function firstOf(kind, count) {
    if (kind === 'names') return `${real(kind).toString().split('\n').slice(0, count).join('\n')}\n`;
    const bytes = real(kind);
    let at = 0;
    for (let entry = 0; entry < count; entry++) {
      const isPrecertificate = bytes.readUInt16BE(at + 8) === 1;
      at += isPrecertificate ? 42 : 10;
      for (const size of isPrecertificate ? [3, 2, 3, 2] : [3, 2, 2]) at += size + bytes.readUIntBE(at, size);
    }
    return bytes.subarray(0, at);
  }

  test('a data tile gives the names that its names tile gives, and a cut-off tile is refused', () => {
    const sorted = (entries) => entries.map((names) => [...new Set(names)].sort());
    expect(sorted(readDataTile(real('data')))).toEqual(sorted(readNamesTile(real('names'))));
    expect(readDataTile(real('data'))).toHaveLength(256);
    expect(() => readDataTile(real('data').subarray(0, -7))).toThrow('cut off');
  });

  test.each(['data', 'names'])(
    'a log of %s tiles is followed through a partial tile, a 429, an outage and restarts',
    async (kind) => {
      const [cli, log] = [reefbell(), await web()];
      const entries = readNamesTile(real('names'));
      const namesIn = (from, to) => entries.slice(from, to).reduce((sum, names) => sum + new Set(names).size, 0);
      const grow = (size) =>
        Object.assign(log.pages, {
          '/2030h1/checkpoint': `ct.example/2030h1\n${size}\n${'A'.repeat(43)}=\n\n— ct.example/2030h1 c2ln\n`,
        });
      const tile = (path) => `/2030h1/tile/${kind}/${path}`;
      // Each command opens the store anew, as a restarted server does.
      const pull = async () => (await cli.json('feeds', 'pull', 'ct')).candidates.read;
      await cli.json('watch', 'add', 'mexi.example');
      await cli.json('feeds', 'add', 'ct', `${log.url}/2030h1`, '--candidates');

      grow(256 + 100);
      log.pages[tile('001.p/100')] = (response) =>
        response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(firstOf(kind, 100)));
      expect(await pull()).toBe(namesIn(0, 100));
      expect(await matched(cli)).toContain('mx.mexi.my');
      expect(await pull()).toBe(0);

      grow(256 + 200);
      expect(await cli.refusal(['feeds', 'pull', 'ct'])).toContain("doesn't serve its tile 001.p/200");
      log.pages[tile('001')] = (response) => response.writeHead(429, { 'retry-after': '3600' }).end();
      expect(await cli.refusal(['feeds', 'pull', 'ct'])).toContain('429');
      expect(Date.parse((await cli.json('feeds', 'list'))[0].next_pull)).toBeGreaterThan(Date.now() + 3_500_000);
      log.pages[tile('001')] = (response) => {
        log.pages[tile('001')] = real(kind);
        response.writeHead(429, { 'retry-after': '0' }).end();
      };
      // The partial tile is gone, and the full tile serves in its place.
      expect(await pull()).toBe(namesIn(100, 200));
      grow(256 + 150);
      expect(await pull()).toBe(0);
      grow(512);
      expect(await pull()).toBe(namesIn(200, 256));
      expect((await cli.json('threats')).data).toEqual([]);
    },
  );
});
