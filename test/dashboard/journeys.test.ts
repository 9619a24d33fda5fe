import { execSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { browser, join, press, seen } from '../support/browser.js';
import { reefbell } from '../support/command.js';
import { lacksProgram } from '../support/needs.js';
import { call, subscribe } from '../support/service.js';
import { eventually } from '../support/world.js';

describe.skipIf(lacksProgram('chromium'))('in a browser', () => {
  async function started() {
    const server = await reefbell().serve();
    const newPage = await browser();
    const op = await newPage();
    await join(op, server.operator_link, 'op@example.org');
    async function paste(names) {
      await op.goto(`${server.url}/console/add`);
      await op.getByLabel('Paste names').fill(names);
      await press(op, 'Preview');
      await press(op, 'Apply');
      await seen(op, 'Added as');
    }
    const blocklist = async () => (await call(`${server.url}/blocklist.txt`)).text;
    return { ...server, op, page: await newPage(), paste, blocklist };
  }

  test('sign up, make a key, meet a 403, be upgraded, and watch a threat arrive', async () => {
    const { url, op, page, paste } = await started();
    await join(page, `${url}/sign-up`, 'ann@example.org');
    await page.getByLabel('Name', { exact: true }).fill('<b>my app</b>');
    await page.keyboard.press('Enter');
    const curl = await page.locator('dialog pre').last().textContent();
    expect(JSON.parse(execSync(`${curl} -s --noproxy '*'`))).toMatchObject({ data: [] });
    await page.keyboard.press('Escape');
    await seen(page, '<b>my app</b>');
    expect(await page.locator('body').innerText()).not.toContain(/sk_live_\w+/.exec(curl)[0]);

    await page.getByLabel('Endpoint').selectOption('Live stream (Pro)');
    await press(page, 'Connect');
    await page.getByRole('status').getByText('403').waitFor();

    await op.getByRole('link', { name: 'Accounts', exact: true }).click();
    await press(op, 'Change ann@example.org');
    await op.getByLabel('Plan', { exact: true }).selectOption('Pro');
    await press(op, 'Change');
    await seen(page, 'Pro plan');
    await press(page, 'Connect');
    await seen(page, 'Connected');
    await paste('hxxp://live[.]test/login');
    await eventually(() => page.getByLabel('Answer').inputValue()).toContain('"domain":"live.test"');
  });

  test('add a sensor, and revoke it from a dialog that starts on Cancel', async () => {
    const { url, op } = await started();
    await op.goto(`${url}/console/sensors`);
    await op.getByLabel('Name').fill('Office');
    await press(op, 'Add a sensor');
    await press(op, 'Done');
    await seen(op, 'not started');
    await op.getByRole('button', { name: 'Revoke Office' }).press('Enter');
    await op.getByRole('dialog').waitFor();
    expect(await op.evaluate(() => document.activeElement.textContent)).toBe('Cancel');
    await press(op, 'Revoke');
    await seen(op, 'revoked');
  });

  test('appeal, approve, and it is gone from the list and the stream', async () => {
    const { url, key, op, page, paste, blocklist } = await started();
    await paste('shop.test\nbad.test');
    const stream = await subscribe(`${url}/v1/threats/feed?events=all`, key);
    await page.goto(url);
    await seen(page, 'shop.test');
    expect(await page.locator('a', { hasText: 'shop.test' }).count()).toBe(0);
    await page.getByLabel('Why is this blocked?').fill('https://www.shop.test/cart');
    await page.keyboard.press('Enter');
    await page.getByLabel('Why should it come off').fill('<img src=x onerror=alert(1)> We cleaned it.');
    await press(page, 'Send appeal');
    await seen(page, 'Waiting for the operator');
    await eventually(blocklist).toContain('shop.test');

    await op.getByRole('link', { name: 'Review' }).click();
    await seen(op, '<img src=x');
    await press(op, 'Approve the appeal for shop.test');
    await press(op, 'Approve');
    await eventually(blocklist).toBe('bad.test\n');
    await eventually(() => stream.frames().at(-1).event).toBe('removed');
    await page.reload();
    await seen(page, 'is off the list');
  });

  test('upload, search by URL, allow with one click, and undo', async () => {
    const { url, op, blocklist } = await started();
    await op.goto(`${url}/console/threats`);
    await op.getByRole('link', { name: 'Add names' }).click();
    await op.getByLabel('Or upload a file').setInputFiles('examples/threats.csv');
    await press(op, 'Preview');
    await press(op, 'Apply');
    await seen(op, '6 published');
    await op.goto(`${url}/console/threats`);
    await op.getByLabel('Search').pressSequentially('codec');
    await op.waitForURL(/q=codec/);
    await op.reload();
    await op.getByRole('button', { name: 'Allow free-codec.test' }).press('Enter');
    await seen(op, 'No threat matches');
    expect(await op.evaluate(() => document.activeElement.className)).toBe('card');
    await op.getByRole('button', { name: 'Undo' }).waitFor();
    await op.keyboard.press('Control+z');
    await seen(op, 'Undone');
    await op.getByRole('link', { name: 'Evidence on free-codec.test' }).click();
    await op.getByRole('link', { name: 'threats.csv' }).waitFor();
    await eventually(blocklist).toContain('free-codec.test');
  });
});
