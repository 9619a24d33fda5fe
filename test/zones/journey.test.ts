import { describe, expect, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { browser, join, press, seen } from '../support/browser.js';
import { reefbell } from '../support/command.js';
import { expectAnswers, resolver } from '../support/dns.js';
import { lacksProgram } from '../support/needs.js';
import { call } from '../support/service.js';
import { tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';

const shown = (page, place) => page.locator(`pre[data-label="the lines for ${place}"]`).textContent();

/** A new customer, on the page of a new profile. */
async function customer() {
  const cli = reefbell();
  await cli.json('import', tempFile('bad.test\nshop.test'), '--type', 'malware');
  const server = await cli.serve(['--dns', `127.0.0.1:${await freePort()}`]);
  const newPage = await browser();
  const page = await newPage();
  await join(page, `${server.url}/sign-up`, 'ann@example.org');
  await page.getByRole('link', { name: 'Set up your resolver' }).click();
  await page.getByLabel("Network's name").fill('<b>Office</b>');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: '<b>Office</b>' }).waitFor();
  return { cli, server, page, newPage };
}

describe.skipIf(['chromium', 'unbound', 'dnsmasq'].some(lacksProgram))('a customer', () => {
  test('goes from sign-up to a blocking Unbound, and allows a name with one button', async () => {
    const { cli, page } = await customer();
    const unbound = await resolver('Unbound');
    // A customer's resolver is told on port 53, which a test can't count on having.
    const id = new URL(page.url()).searchParams.get('id');
    await cli.json('profiles', 'set', id, '--notify', `127.0.0.1:${unbound.port}`);
    await press(page, 'Unbound');
    await page.getByLabel("Unbound's address").fill('127.0.0.1');
    await press(page, 'Add the address');
    await seen(page, 'These may transfer: 127.0.0.1');
    await unbound.start({ 'unbound.conf': await shown(page, 'unbound.conf') });
    await expectAnswers([unbound], { blocked: ['bad.test', 'pay.shop.test'], open: ['good.test'] });
    await page.getByRole('row', { name: /127\.0\.0\.1.*up to date/ }).waitFor();

    await page.getByLabel('Name or URL to check').fill('https://pay.shop.test/cart');
    await press(page, 'Check');
    await seen(page, 'The rest of shop.test stays blocked');
    await press(page, 'Allow for this network');
    await seen(page, 'not blocked');
    await expectAnswers([unbound], { blocked: ['bad.test', 'shop.test'], open: ['pay.shop.test'] });
    await press(page, 'Undo');
    await expectAnswers([unbound], { blocked: ['pay.shop.test'] });
  });

  test('is warned before blocking a popular site, and changes, rotates and removes the profile', async () => {
    const { server, page, newPage } = await customer();
    await press(page, 'Pi-hole');
    const address = await shown(page, 'a blocklist');
    const list = async () => (await call(address)).text;
    await page.getByLabel('Rule').selectOption('Block');
    await page.getByLabel('Domain', { exact: true }).fill('github.com');
    await page.getByLabel('How long').selectOption('A week');
    await press(page, 'Add');
    await page.getByRole('button', { name: 'Block it anyway' }).waitFor();
    expect(await list()).not.toContain('github.com');
    await press(page, 'Block it anyway');
    await eventually(list).toContain('||github.com^');
    await press(page, 'Remove github.com');
    await eventually(list).not.toContain('github.com');
    await press(page, 'Undo');
    await page.getByRole('row', { name: /github\.com.*in 7 days/ }).waitFor();

    await press(page, 'Change <b>Office</b>');
    await page.getByLabel('Malware').uncheck();
    await press(page, 'Change');
    await eventually(list).not.toContain('bad.test');

    await press(page, 'Rotate <b>Office</b>');
    await page.getByLabel('The old ones stop').selectOption('Now');
    await press(page, 'Rotate');
    await eventually(async () => (await call(address)).status).toBe(401);
    await eventually(() => shown(page, 'a blocklist')).not.toBe(address);
    expect((await call(await shown(page, 'a blocklist'))).text).toContain('||github.com^');

    const op = await newPage();
    await join(op, server.operator_link, 'op@example.org');
    await op.getByRole('navigation', { name: 'Console' }).getByRole('link', { name: 'Profiles' }).click();
    await op.getByRole('link', { name: '<b>Office</b>' }).click();
    await seen(op, 'It belongs to ann@example.org');

    await press(page, 'Remove <b>Office</b>');
    await press(page, 'Remove');
    await seen(page, 'You have no profile yet');
  });
});
