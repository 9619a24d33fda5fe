import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { browser, press, seen, signedIn } from '../support/browser.js';
import { member, operator } from '../support/dashboard.js';
import { mailServer } from '../support/mail.js';
import { lacksProgram } from '../support/needs.js';
import { sensorOf } from '../support/sensors.js';
import { service } from '../support/service.js';
import { names } from '../support/temp.js';
import { web } from '../support/web.js';
import { eventually } from '../support/world.js';

const ANN = 'ann@example.org';
const hit = (domain, outcome = 'blocked', client_numbers = [1]) => ({ domain, outcome, count: 3, client_numbers });
const shown = (page) => page.locator('.alert h2').allTextContents();
const field = (page, label) => page.getByLabel(label, { exact: true });

describe.skipIf(lacksProgram('chromium'))('in a browser', () => {
  async function started() {
    const at = await service();
    const [ann, op, newPage] = [await member(at), await operator(at), await browser()];
    await op.run('import', { source: 'c2', type: 'botnet', family: 'Emotet' }, 'c2.test');
    await at.add(['phish.test'], { type: 'phishing' });
    await at.publish();
    return { ...at, ann, op, open: (who, path) => signedIn(newPage, who, at.url() + path) };
  }

  test('an owner sees the urgent alert first, handles it once with a double click, and undoes that', async () => {
    const at = await started();
    const page = await at.open(at.ann, '/alerts');
    await page.getByRole('link', { name: 'Add a sensor' }).waitFor();
    await seen(page, 'This service sends no mail');
    const { send, sensor } = await sensorOf(at, { email: ANN });
    await send({ hits: [] });
    await page.reload();
    await seen(page, 'All quiet');

    await send({ hits: [hit('x.c2.test', 'earlier', [1, 2]), hit('phish.test')] });
    await (await sensorOf(at, { email: 'bob@example.org' })).send({ hits: [hit('c2.test', 'reached')] });
    await page.reload();
    await eventually(() => shown(page)).toEqual(['c2.test', 'phish.test']);
    await page.getByRole('link', { name: 'Alerts 1 urgent' }).waitFor();
    const first = await page.locator('.alert').first().innerText();
    for (const words of ['urgent', 'botnet', 'Emotet', 'before it was listed', '3 lookups by 2 clients', 'reinstall'])
      expect(first).toContain(words);
    expect(first).toContain(`reefbell hits --state ./sensor-${sensor.id} c2.test`);
    expect(await page.locator('a', { hasText: 'c2.test' }).count()).toBe(0);

    await page.getByRole('button', { name: 'Mark as handled: c2.test' }).dblclick({ delay: 150 });
    await eventually(() => shown(page)).toEqual(['phish.test']);
    await page.getByRole('link', { name: 'Alerts 1 urgent' }).waitFor({ state: 'detached' });
    await press(page, 'Undo');
    await eventually(() => shown(page)).toEqual(['c2.test', 'phish.test']);

    await page.getByRole('button', { name: 'Mark as handled: c2.test' }).press('Enter');
    await eventually(() => page.evaluate(() => document.activeElement.className)).toBe('alert');
    await field(page, 'Show').selectOption('Handled');
    await page.reload();
    await press(page, 'Reopen c2.test');
    await seen(page, 'No alert is marked as handled');
  });

  test("an operator pages through every account's alerts, and narrows them to a site", async () => {
    const at = await started();
    await at.add(names(50), { type: 'malware' });
    await (await sensorOf(at, { email: ANN })).send({ hits: names(50).map((name) => hit(name)) });
    await (await sensorOf(at, { email: 'bob@example.org' })).send({ hits: [hit('phish.test')] });
    const page = await at.open(at.op, '/alerts');
    await page.getByRole('link', { name: 'Next page' }).click();
    await eventually(() => shown(page)).toEqual(['phish.test']);
    await seen(page.locator('.alert'), 'bob@example.org');
    await field(page, 'Site').selectOption(`site (${ANN})`);
    await eventually(() => shown(page)).toHaveLength(50);
    expect(await page.getByRole('link', { name: 'Next page' }).count()).toBe(0);
  });

  test('an account chooses its mail, and undoes that', async () => {
    const at = await started();
    await at.restart((await mailServer()).settings);
    const page = await at.open(at.ann, '/alerts');
    const choice = async () => (await at.op.run('alerts mail', { email: ANN })).send;
    await field(page, `Send to ${ANN}`).selectOption('No mail');
    await press(page, 'Save');
    await eventually(choice).toBe('none');
    await press(page, 'Undo');
    await eventually(() => field(page, `Send to ${ANN}`).inputValue()).toBe('urgent');
    expect(await choice()).toBe('urgent');
  });

  test("an operator reads one account's month, downloads it, and prints it without the controls", async () => {
    const at = await started();
    for (const [email, count] of [
      [ANN, 1234],
      ['bob@example.org', 5],
    ])
      await (await sensorOf(at, { email })).send({ blocks: [{ domain: 'c2.test', count }] });
    const page = await at.open(at.op, '/summary');
    const blocked = () => page.locator('.figure strong').first().textContent();
    await eventually(blocked).toBe('1,239');
    await field(page, 'Site').selectOption('site (bob@example.org)');
    await eventually(blocked).toBe('5');
    await field(page, 'Account').selectOption(ANN);
    await eventually(blocked).toBe('1,234');
    const [file] = await Promise.all([page.waitForEvent('download'), press(page, 'Download CSV')]);
    const { csv, month } = await at.op.run('alerts summary', { email: ANN });
    expect([file.suggestedFilename(), readFileSync(await file.path(), 'utf8')]).toEqual([`reefbell-${month}.csv`, csv]);
    await field(page, 'Month').selectOption({ index: 1 });
    await eventually(blocked).toBe('0');
    await page.emulateMedia({ media: 'print' });
    await seen(page, `All sites of ${ANN}`);
    expect(await page.locator('button:visible, select:visible, nav:visible').count()).toBe(0);
  });

  test("a sensor is added with its account's profile, and its owner unties it and undoes that", async () => {
    const at = await started();
    const { id } = await at.op.run('profiles add', { name: 'Clinic', email: ANN });
    await at.op.run('profiles add', { name: 'Other', email: 'bob@example.org' });
    const tied = async () => (await at.op.run('sensors list'))[0]?.profile;
    const ops = await at.open(at.op, '/console/sensors');
    await field(ops, 'Name').fill('Office');
    await field(ops, "Member's e-mail").fill(ANN);
    await field(ops, 'Tied to').selectOption('Clinic');
    expect(await field(ops, 'Tied to').locator('option').allTextContents()).toEqual(['No profile', 'Clinic']);
    await press(ops, 'Add a sensor');
    await eventually(tied).toBe(id);

    const page = await at.open(at.ann, '/sensors');
    await page.getByRole('link', { name: 'Clinic' }).waitFor();
    await press(page, 'Tie Office to a profile');
    await field(page, 'Profile').selectOption('');
    await press(page, 'Tie');
    await eventually(tied).toBe(null);
    await press(page, 'Undo');
    await eventually(tied).toBe(id);
  });

  test('a name that sites doubt is allowed or kept listed, each with an undo', async () => {
    const at = await started();
    for (const name of ['a', 'b', 'c']) {
      const { id } = await at.op.run('profiles add', { name });
      await at.op.run('profiles allow', { id, domain: 'phish.test' });
    }
    const page = await at.open(at.op, '/console');
    await page.getByRole('link', { name: '1 listed name that sites doubt' }).click();
    await seen(page, '3 profiles allow');
    await field(page, 'Select this page').check();
    await page.getByRole('button', { name: 'Dismiss 1 selected' }).waitFor();
    expect(await page.getByRole('button', { name: /^List/ }).count()).toBe(0);
    for (const [button, listed] of [
      ['Allow phish.test', ['c2.test']],
      ['Keep listed: phish.test', ['c2.test', 'phish.test']],
    ]) {
      await press(page, button);
      await seen(page, 'No unlisted name matches.');
      expect(await at.listed()).toEqual(listed);
      await press(page, 'Undo');
      await seen(page, '3 profiles allow');
    }
  });

  test('a webhook is added, tested, turned off by its endpoint and on again, rotated and removed', async () => {
    const at = await started();
    const endpoint = await web({ '/hook': 'ok' });
    const page = await at.open(at.op, '/webhooks');
    async function takeSecret() {
      const secret = await page.locator('dialog pre').textContent();
      await press(page, 'Done');
      expect(await page.locator('body').innerText()).not.toContain(secret);
      return secret;
    }
    await press(page, 'Add a webhook');
    await field(page, 'URL').fill(`${endpoint.url}/hook`);
    await page.locator('dialog [type=submit]').dblclick();
    const secret = await takeSecret();
    expect(secret).toMatch(/^whsec_/);
    expect(await at.op.run('webhooks list')).toMatchObject([{ events: ['alert'] }]);
    await page.getByRole('button', { name: 'Send a test' }).dblclick();
    await seen(page.locator('tbody'), 'delivered');
    expect(endpoint.requests).toHaveLength(1);

    endpoint.pages['/hook'] = (response) => response.writeHead(410).end();
    await (await sensorOf(at)).send({ hits: [hit('c2.test')] });
    await seen(page.locator('.notice'), /It is off.*410/);
    endpoint.pages['/hook'] = 'ok';
    await press(page, 'Turn on');
    await seen(page.locator('tbody tr').first(), 'delivered');

    await press(page, 'Rotate the secret');
    await press(page, 'Rotate');
    expect(await takeSecret()).not.toBe(secret);
    await page.reload();
    await seen(page, 'The old secret signs too');
    await press(page, 'Remove this webhook');
    await press(page, 'Remove');
    await seen(page, 'There is no webhook yet');
  });
});
