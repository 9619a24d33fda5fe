import { join as joinPath } from 'node:path';
import axe from 'axe-core';
import { expect, test } from 'vitest';
import { PAGES } from '../../src/contract/dashboard/pages.js';
import { browser, join, press, seen } from '../support/browser.js';
import { reefbell } from '../support/command.js';
import { PASSWORD, visitor } from '../support/dashboard.js';
import { lacksProgram } from '../support/needs.js';
import { call } from '../support/service.js';
import { names, tempFile } from '../support/temp.js';
import { web } from '../support/web.js';

const LONG = `${'a-very-long-label-'.repeat(3)}x.${'and-another-one-'.repeat(3)}x.test`;
const LOOKS = [
  ['light', 1280],
  ['dark', 375],
  ['dark', 1280],
  ['light', 375],
];
const SIGNED_IN =
  /^\/(?:console|alerts|summary|webhooks|profile|developers|sensors|account|team|audit-log|customers|security)/;
const UNFILLED = {
  ends: { '/check': '?name=x.test', '/console/threat': '?domain=x.test', '/profile': '?id=none' },
  more: ['/webhooks?id=none'],
};
const COLOUR_RULES = ['color-contrast', 'link-in-text-block'];

async function fill(cli, url) {
  await cli.json('import', 'examples/threats.csv');
  await cli.json('import', tempFile([...names(4), LONG].join('\n')), '--type', 'phishing');
  const feeds = await web({ '/good': names(3, 'f').join('\n') });
  for (const name of ['good', 'broken'])
    await cli.json('feeds', 'add', name, `${feeds.url}/${name}`, '--type', 'botnet');
  const op = visitor({ url: () => url });
  await op.ok('POST /app/sign-in', { email: 'op@example.org', password: PASSWORD });
  await op.run('allow', { domain: 'n0.bad.test', for: '7d', note: 'Cleaned up, says its owner' });
  await op.run('protect', { list: 'partners' }, 'n1.bad.test');
  await op.run('held release', { domain: 'n1.bad.test' });
  await op.run('policy set', { values: { 'lifetime-crawler': '20d' } });
  await op.run('watch add', { domain: 'bank.example' });
  await op.does('sensors add', { name: 'Home lab' });
  for (const kind of ['live', 'test', 'list'])
    await call(`${url}/v1/threats/stats`, (await op.does('keys create', { [kind]: true, name: `A ${kind} one` })).key);
  const profiles = [];
  for (const name of ['Head office', 'Clinic', 'School']) {
    const { id } = await op.run('profiles add', { name });
    await op.run('profiles allow', { id, domain: 'n2.bad.test' });
    profiles.push(id);
  }
  await op.run('profiles block', { id: profiles[0], domain: LONG, for: '7d' });
  const hook = await op.run('webhooks add', { url: `${feeds.url}/good`, events: ['alert'] });
  await op.run('webhooks test', { id: hook.id });
  const off = await op.run('webhooks add', { url: `${feeds.url}/broken`, style: 'slack' });
  await op.run('webhooks test', { id: off.id });
  await op.run('webhooks set', { id: off.id, enabled: false });
  const { token: secret } = await op.run('sensors add', { name: 'Office', profile: profiles[0] });
  const reports = [
    { domain: 'paypall.test', type: 'phishing', confidence: 0.3, reason: 'one typo away from paypal.com' },
    { domain: 'c2.test', type: 'botnet', family: 'Emotet', reference: `https://reports.example/${LONG}` },
  ];
  const hits = [
    { domain: 'c2.test', outcome: 'earlier', count: 12, client_numbers: [1, 2], clients: ['192.0.2.7', '2001:db8::7'] },
    { domain: LONG, outcome: 'blocked', count: 1234 },
  ];
  await call(`${url}/v1/reports`, secret, {
    method: 'POST',
    body: JSON.stringify({
      batch_id: '1',
      reports,
      hits,
      withheld: { count: 9, domain_count: 2, client_count: 6 },
      blocks: [{ domain: LONG, count: 1234 }],
    }),
  });
  const { token } = await op.ok('POST /app/appeals', {
    domain: LONG,
    message: 'We were broken into, and have cleaned up.',
    contact: 'web@shop.example',
  });
  const invited = await op.run('accounts invite', { email: 'new@example.org' });
  const ends = {
    '/check': `?name=${LONG}`,
    '/console/threat': `?domain=${LONG}`,
    '/profile': `?id=${profiles[0]}`,
    '/appeal': `#${token}`,
    '/invite': new URL(invited.link).hash,
  };
  return { ends, more: [`/webhooks?id=${off.id}`] };
}

/** What is wrong with one part of a page, in each look. With REEFBELL_SCREENSHOTS set to a folder, it leaves pictures. */
async function inspect(page, part, name) {
  const problems = [];
  for (const [index, [colorScheme, width]] of LOOKS.entries()) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 700 });
    const look = `${name}-${colorScheme}-${width}`;
    // The first two looks have both layouts, so the others can differ from them only in the rules about colour.
    const runOnly = index < 2 ? undefined : COLOUR_RULES;
    const found = await page.evaluate(
      async ([part, runOnly]) => {
        // To save time, what passed is neither described nor sent here.
        const { violations } = await window.axe.run(part, { runOnly, resultTypes: ['violations'] });
        const { scrollWidth, clientWidth } = document.querySelector(part);
        const faults = violations.map(({ id, nodes }) => `${id} at ${nodes[0].html}`);
        return scrollWidth > clientWidth ? [...faults, 'too wide'] : faults;
      },
      [part, runOnly],
    );
    problems.push(...found.map((problem) => `${look}: ${problem}`));
    const folder = process.env.REEFBELL_SCREENSHOTS;
    if (folder) await page.screenshot({ path: joinPath(folder, `${look}.png`), fullPage: part === 'html' });
  }
  return problems;
}

/** Opens each kind of dialog that a page has, by keyboard. */
async function inspectDialogs(page, name) {
  const problems = [];
  const buttons = page.locator('[aria-haspopup=dialog]');
  for (const words of new Set(await buttons.allTextContents())) {
    const button = buttons.getByText(words, { exact: true }).first();
    await button.press('Enter');
    await page.getByRole('dialog').waitFor();
    problems.push(...(await inspect(page, 'dialog', `${name}-dialog-${words}`)));
    await page.keyboard.press('Escape');
    await page.getByRole('dialog').waitFor({ state: 'hidden' });
    if (!(await button.evaluate((element) => element === document.activeElement)))
      problems.push(`${name}: the focus is not back on ${words}`);
  }
  return problems;
}

test.skipIf(lacksProgram('chromium')).each(['empty', 'full', 'failing'])(
  'every page passes axe and fits its screen when %s',
  { timeout: 600_000 },
  async (state) => {
    const cli = reefbell();
    const { url, operator_link } = await cli.serve();
    const newPage = await browser();
    const [guest, op] = [await newPage(), await newPage()];
    await join(op, operator_link, 'op@example.org');
    const { ends, more } = state === 'full' ? await fill(cli, url) : UNFILLED;
    const problems = [];
    for (const page of state === 'failing' ? [guest, op] : [])
      await page.route(/\/app\/(?!site)/, (route) => route.abort());

    for (const path of [...PAGES, ...more, '/docs']) {
      const page = SIGNED_IN.test(path) ? op : guest;
      await page.goto(url + path + (ends[path] ?? ''));
      await page.locator('h1').waitFor();
      await page.locator('.loading').first().waitFor({ state: 'detached' });
      await page.evaluate(axe.source);
      const name = `${state}${path.replace(/=.*/, '').replace(/[/?]/g, '_')}`;
      problems.push(...(await inspect(page, 'html', name)));
      if (state === 'full') problems.push(...(await inspectDialogs(page, name)));
    }
    expect(problems).toEqual([]);
  },
);

test.skipIf(lacksProgram('chromium'))(
  'so do a secret, a refusal in a dialog and an offer to undo',
  { timeout: 180_000 },
  async () => {
    const { url, operator_link } = await reefbell().serve();
    const page = await (await browser())();
    await join(page, operator_link, 'op@example.org');
    await page.evaluate(axe.source);
    const problems = [];

    await page.getByRole('link', { name: 'Allowlist' }).click();
    await page.getByLabel('Domain').fill(LONG);
    await press(page, 'Allow');
    await page.getByRole('button', { name: 'Undo' }).waitFor();
    problems.push(...(await inspect(page, '.toast', 'undo')));
    await press(page, 'Close');

    await page.getByRole('link', { name: 'Developers' }).click();
    await press(page, 'Create key');
    await seen(page.getByRole('dialog'), url);
    problems.push(...(await inspect(page, 'dialog', 'dialog-secret')));
    await press(page, 'Done');

    await page.getByRole('link', { name: 'Account', exact: true }).click();
    await press(page, 'Delete this account');
    await page.getByLabel('Your password').fill('not the password');
    await press(page, 'Delete');
    await page.getByRole('dialog').getByRole('alert').waitFor();
    problems.push(...(await inspect(page, 'dialog', 'dialog-refusal')));
    expect(problems).toEqual([]);
  },
);
