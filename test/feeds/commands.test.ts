import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { chooseFromCatalogue } from '../../src/feeds/subscriptions.js';
import { catalogueMirror } from '../support/catalogue.js';
import { launch, reefbell } from '../support/command.js';
import { corpus, lacksCorpus, lacksProgram } from '../support/needs.js';
import { call } from '../support/service.js';
import { tempDir } from '../support/temp.js';
import { web } from '../support/web.js';
import { eventually } from '../support/world.js';

const RECOMMENDED = chooseFromCatalogue('recommended');

test('the server keeps a feed fresh by itself, and its secrets are never shown', async () => {
  const site = await web({ '/f?key=hush': 'a.bad.test\ngithub.com\nnonsense' });
  const { json, serve, run, refusal } = reefbell();
  const server = await serve();
  const list = async () =>
    (await call(`${server.url}/v1/threats/recent`, server.key)).body.data.map((threat) => threat.domain);
  await json(
    'feeds',
    'add',
    'mine',
    `${site.url}/f?key=hush`,
    '--type',
    'botnet',
    '--interval',
    '1s',
    '--header',
    'Auth-Key: hush',
  );
  await eventually(list).toEqual(['a.bad.test']);
  await eventually(() => json('feeds', 'list')).toMatchObject([{ entries: 2, held: 1, skipped: 1, last_error: null }]);
  site.pages['/f?key=hush'] = 'b.bad.test';
  await eventually(list).toEqual(['b.bad.test']);

  site.close();
  expect(await refusal(['feeds', 'pull', 'mine'])).toMatch(/mine was not updated.*Could not reach/);
  await eventually(() => json('feeds', 'list')).toMatchObject([{ stale: true }]);
  expect((await run(['feeds', 'list', '--json'])).stdout + server.stderr).not.toContain('hush');
  expect(await json('feeds', 'remove', 'mine')).toMatchObject({ retracted: 1 });
});

test('with no network, the service starts, names the feeds it could not reach, and serves what it has', async () => {
  const gone = await web();
  gone.close();
  const { json, serve } = reefbell();
  await json('import', 'examples/threats.csv');
  const server = await serve(['--feeds', 'recommended', '--catalogue-mirror', gone.url]);
  await eventually(() => server.stderr.match(/was not updated. Could not reach/g)).toHaveLength(RECOMMENDED.length);
  expect((await call(`${server.url}/blocklist.txt`)).text).toContain('free-codec.test');
});

test('a feed that may not be republished needs accepted terms, and is internal for good on a public service', async () => {
  const mirror = await web({ '/openphish': 'http://a.bad.test/' });
  const { run, serve, refusal } = reefbell(tempDir(), { REEFBELL_CATALOGUE_MIRROR: mirror.url });
  const enable = (...flags) => run(['feeds', 'enable', 'openphish', ...flags]);
  expect(await enable()).toMatchObject({ code: 1, stderr: expect.stringMatching(/Personal use.*--accept-terms/s) });
  const { url, key } = await serve();
  expect(await enable('--accept-terms')).toMatchObject({ code: 0 });
  await eventually(async () => (await call(`${url}/blocklist.txt`, key)).text).toBe('a.bad.test\n');
  expect((await call(`${url}/blocklist.txt`)).text).toBe('');
  expect(await refusal(['sources', 'set', 'openphish', '--audience', 'public'])).toContain('always internal');
});

test.skipIf(lacksProgram('script') || process.platform !== 'linux')(
  'a first start in a terminal offers the feeds',
  async () => {
    const mirror = await web();
    const env = { REEFBELL_DATA: tempDir(), REEFBELL_CATALOGUE_MIRROR: mirror.url };
    const terminal = launch(
      'script',
      ['-qec', `exec "${process.execPath}" bin/reefbell.js serve --port 0`, '/dev/null'],
      { env },
    );
    await eventually(() => terminal.stdout).toContain('[y/N]');
    expect(mirror.requests).toEqual([]);
    terminal.child.stdin.write('y\n');
    await eventually(() => mirror.requests.length).toBe(RECOMMENDED.length);
    terminal.child.stdin.write('\u0003');
    expect(await terminal.exit).toBe(0);
  },
);

describe.skipIf(lacksCorpus())('on copies of the real feeds', () => {
  test('the recommended feeds fill the service, protection first, with credit', async () => {
    const mirror = await catalogueMirror();
    const { json, serve } = reefbell();
    await json('feeds', 'enable', 'recommended', '--catalogue-mirror', mirror.url);
    const protection = RECOMMENDED.filter(({ protects }) => protects).map(({ name }) => `/${name}`);
    expect(
      mirror.requests
        .slice(0, protection.length)
        .map(({ url }) => url)
        .sort(),
    ).toEqual(protection.sort());

    const { url } = await serve();
    const list = (await call(`${url}/blocklist.txt`)).text.trim().split('\n');
    expect(list.length).toBeGreaterThan(60_000);
    const popular = new Set(JSON.parse(readFileSync(corpus('names/benign-umbrella-top10k.json'), 'utf8')).list);
    // ShadowWhisperer names both, and no protection list has them.
    expect(list.filter((name) => popular.has(name)).sort()).toEqual(['rtbscale.com', 'tsdtocl.com']);
    expect(
      Object.values((await call(`${url}/v1/threats/stats?kind=domain,url,address`)).body.by_type).map(Boolean),
    ).toEqual(Array(5).fill(true));
    expect((await call(`${url}/v1/sources`)).body.data).toContainEqual(
      expect.objectContaining({ credit: 'Echap', licence: expect.stringContaining('CC BY') }),
    );
    expect((await call(`${url}/v1/threats/domain/13-5.org`)).body.evidence).toMatchObject([
      { source: 'echap-stalkerware', type: 'botnet' },
    ]);
  });
});
