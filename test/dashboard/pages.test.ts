import { join as joinPath } from 'node:path';
import axe from 'axe-core';
import { expect, test } from 'vitest';
import { PAGES } from '../../src/contract/dashboard/pages.js';
import { browser, join } from '../support/browser.js';
import { reefbell } from '../support/command.js';
import { lacksProgram } from '../support/needs.js';
import { call } from '../support/service.js';
import { names, tempFile } from '../support/temp.js';
import { PASSWORD, visitor } from '../support/visitor.js';
import { web } from '../support/web.js';

const LONG = `${'a-very-long-label-'.repeat(3)}x.${'and-another-one-'.repeat(3)}x.test`;
const LOOKS = [
  ['light', 1280],
  ['dark', 375],
  ['dark', 1280],
  ['light', 375],
];

async function fill(cli, url) {
  await cli.json('import', 'examples/threats.csv');
  await cli.json('import', tempFile([...names(4), LONG].join('\n')), '--type', 'phishing');
  const feeds = await web({ '/good': names(3, 'f').join('\n') });
  for (const name of ['good', 'broken'])
    await cli.json('feeds', 'add', name, `${feeds.url}/${name}`, '--type', 'botnet');
  const op = visitor({ url: () => url });
  await op.ok('POST /app/sign-in', { email: 'op@example.org', password: PASSWORD });
  await op.ok('POST /app/console/allow', { domain: 'n0.bad.test' });
  await op.ok('POST /app/console/watch/add', { domain: 'bank.example' });
  await op.ok('POST /app/sensors/offer', { name: 'Home lab' });
  for (const kind of ['live', 'test', 'list'])
    await call(
      `${url}/v1/threats/stats`,
      (await op.ok('POST /app/keys/create', { kind, name: `A ${kind} one` })).secret,
    );
  const { secret } = await op.ok('POST /app/console/sensors/add', { name: 'Office' });
  const reports = [
    { domain: 'paypall.test', type: 'phishing', confidence: 0.3, reason: 'one typo away from paypal.com' },
  ];
  await call(`${url}/v1/reports`, secret, {
    method: 'POST',
    body: JSON.stringify({ batch_id: '1', reports, blocks: [{ domain: LONG, count: 1234 }] }),
  });
  const { token } = await op.ok('POST /app/appeals', {
    domain: LONG,
    message: 'We were broken into, and have cleaned up.',
    contact: 'web@shop.example',
  });
  const invited = await op.ok('POST /app/console/accounts/invite', { email: 'new@example.org' });
  return {
    '/check': `?name=${LONG}`,
    '/console/threat': `?domain=${LONG}`,
    '/appeal': `#${token}`,
    '/invite': `#${invited.token}`,
  };
}

// With REEFBELL_SCREENSHOTS set to a folder, it also leaves a picture of each.
test.skipIf(lacksProgram('chromium')).each(['empty', 'full', 'failing'])(
  'every page passes axe and fits its screen when %s',
  { timeout: 600_000 },
  async (state) => {
    const cli = reefbell();
    const { url, operator_link } = await cli.serve();
    const newPage = await browser();
    const [guest, op] = [await newPage(), await newPage()];
    await join(op, operator_link, 'op@example.org');
    const ends =
      state === 'full' ? await fill(cli, url) : { '/check': '?name=x.test', '/console/threat': '?domain=x.test' };
    const problems = [];
    for (const page of state === 'failing' ? [guest, op] : [])
      await page.route(/\/app\/(?!site)/, (route) => route.abort());

    for (const path of [...PAGES, '/docs']) {
      const page = /^\/(?:console|developers|sensors|account)/.test(path) ? op : guest;
      await page.goto(url + path + (ends[path] ?? ''));
      await page.locator('h1').waitFor();
      await page.locator('.loading').first().waitFor({ state: 'detached' });
      await page.evaluate(axe.source);
      for (const [index, [colorScheme, width]] of LOOKS.entries()) {
        await page.emulateMedia({ colorScheme });
        await page.setViewportSize({ width, height: 700 });
        const name = `${state}-${colorScheme}-${width}${path.replaceAll('/', '_')}`;
        // Between them, the first two looks have both colours and both layouts.
        const { violations = [] } = index < 2 ? await page.evaluate(() => window.axe.run()) : {};
        problems.push(...violations.map(({ id, nodes }) => `${name}: ${id} at ${nodes[0].html}`));
        if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth))
          problems.push(`${name}: too wide`);
        const folder = process.env.REEFBELL_SCREENSHOTS;
        if (folder) await page.screenshot({ path: joinPath(folder, `${name}.png`), fullPage: true });
      }
    }
    expect(problems).toEqual([]);
  },
);
