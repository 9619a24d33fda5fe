import { join as joinPath } from 'node:path';
import axe from 'axe-core';
import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../src/core/time.js';
import { importSource } from '../../src/ingest/sources.js';
import { submit } from '../../src/ingest/submit.js';
import { allow } from '../../src/operations/allow.js';
import { decideAppeal } from '../../src/operations/review.js';
import { browser, join, press, seen } from '../support/browser.js';
import { member, PASSWORD, visitor } from '../support/dashboard.js';
import { mailServer } from '../support/mail.js';
import { lacksProgram } from '../support/needs.js';
import { service } from '../support/service.js';
import { names } from '../support/temp.js';
import { eventually } from '../support/world.js';

const KEY = {};
const from = (address) => ({ 'x-forwarded-for': address });
const rows = ({ store }, table) => store.query.selectFrom(table).selectAll().execute();

async function mailing(refusals = {}, settings = {}) {
  const smtp = await mailServer(refusals);
  const running = await service({ ...smtp.settings, trustProxy: ['127.0.0.1/32'], ...settings });
  async function token(page) {
    const link = new RegExp(`/${page}#(\\w+)`);
    const index = () => smtp.mails.findIndex(({ text }) => link.test(text));
    await eventually(index).not.toBe(-1);
    return link.exec(smtp.mails.splice(index(), 1)[0].text)[1];
  }
  return { ...smtp, running, token };
}

test('an account makes no keys or sensors until it opens its own link, within a day', async () => {
  const { running, token } = await mailing();
  const ann = await member(running);
  const late = await token('verify');
  const bob = await member(running, 'bob@example.org');
  const bobs = await token('verify');
  const verify = async (who, token) => (await who.ask('POST /app/account/verify', { token })).status;
  expect((await ann.tries('keys create', KEY)).body.message).toMatch(/Verify your address/);
  expect((await ann.tries('sensors add', { name: 'home' })).status).toBe(403);
  expect([await verify(ann, bobs), await verify(ann, '-'), await verify(visitor(running), late)]).toEqual([
    400, 400, 401,
  ]);

  running.pass(DAY);
  await ann.ok('POST /app/account/verify/send');
  const fresh = await token('verify');
  const prolonged = late.replace(/^\d+/, running.clock() + HOUR);
  expect([await verify(ann, late), await verify(ann, prolonged), await verify(ann, fresh)]).toEqual([400, 400, 200]);
  await ann.does('keys create', KEY);
  expect(running.logged.join()).not.toContain(fresh);

  await running.restart({ smtpUrl: undefined });
  await bob.does('keys create', KEY);
});

test("a squatter can neither use up nor cancel the true owner's password links", async () => {
  const { running, token, mails } = await mailing();
  const squatter = await member(running);
  const forgot = (address) => visitor(running).ask('POST /app/forgot', { email: 'ann@example.org' }, from(address));
  for (let turn = 0; turn < 10; turn++) {
    await forgot('10.0.0.1');
    running.pass(MINUTE);
  }
  expect((await forgot('10.0.0.1')).status).toBe(429);
  await eventually(() => mails.length).toBe(11);
  mails.length = 0;

  expect((await forgot('10.0.0.2')).status).toBe(200);
  const link = await token('invite');
  await squatter.does('password change', { current: PASSWORD, password: PASSWORD });
  const owner = visitor(running);
  await owner.ok('POST /app/invite/accept', { token: link, password: 'another password' });
  await owner.does('keys create', KEY);
  expect((await squatter.tries('keys list')).status).toBe(401);
});

test('a change to a key or a sensor is not made unless its entry in the log is', async () => {
  const running = await service();
  const ann = await member(running);
  const key = await ann.does('keys create', KEY);
  const sensor = await ann.does('sensors add', { name: 'home' });
  const changes = [
    ['keys create', KEY],
    ['keys rename', { id: key.id, name: 'new' }],
    ['keys rotate', { id: key.id, grace: '1h' }],
    ['keys revoke', { id: key.id }],
    ['sensors add', { name: 'other' }],
    ['sensors rotate', { id: sensor.id }],
    ['sensors revoke', { id: sensor.id }],
  ];
  const stored = () => Promise.all(['keys', 'sensors', 'sources'].map((table) => rows(running, table)));
  const rename = (old, name) => running.write(({ query }) => query.schema.alterTable(old).renameTo(name).execute());
  const [before, logged] = [await stored(), (await rows(running, 'audit')).length];
  await rename('audit', 'gone');
  for (const [path, input] of changes) expect((await ann.tries(path, input)).status, path).toBe(500);
  expect(await stored()).toEqual(before);
  await rename('gone', 'audit');
  for (const [path, input] of changes) await ann.does(path, input);
  expect(await rows(running, 'audit')).toHaveLength(logged + changes.length);
});

test('appellants are told once, with names defanged, and a bad address holds up nobody', async () => {
  const refusals = { 'gone@example.org': 550, 'busy@example.org': 451 };
  const { running, mails, tried } = await mailing(refusals, { contact: 'abuse@example.org' });
  await running.add(['shop.test']);
  const contacts = ['', 'no address', 'gone@example.org', 'busy@example.org', 'web@example.org'];
  for (const [index, contact] of contacts.entries()) {
    const appeal = { domain: 'shop.test', message: 'Buy pills', contact };
    await visitor(running).ask('POST /app/appeals', appeal, from(`10.0.0.${index}`));
    running.pass(1);
  }
  const { id } = (await rows(running, 'appeals')).find(({ contact }) => contact === 'web@example.org');
  await decideAppeal(running.ingest, { id, status: 'approved', answer: 'http://www.shop.test/x is clean.' });
  const untold = async () => (await rows(running, 'appeals')).filter(({ toldAt }) => !toldAt).map((row) => row.contact);
  await eventually(untold).toEqual(['busy@example.org']);
  expect(mails.map(({ to }) => to)).toEqual(['web@example.org']);
  expect(mails[0].text).toMatch(/approved your appeal for shop\[\.\]test.*hxxp:\/\/www\[\.\]shop.*abuse@example\.org/s);
  expect(mails[0].text).not.toMatch(/shop\.test|pills/);

  delete refusals['busy@example.org'];
  running.pass(10 * MINUTE);
  await eventually(untold).toEqual([]);
  expect(tried).toEqual([...contacts.slice(2), 'busy@example.org']);
});

test("an appeal's status gives the name's present state, for the caller's audience", async () => {
  const running = await service();
  const ann = await member(running);
  await running.account('ann@example.org', { audience: 'internal' });
  await running.add(['inside.test'], { audience: 'internal' });
  await running.publish();
  const appeal = await ann.ok('POST /app/appeals', { domain: 'inside.test', message: 'Ours.' });
  const listed = async (who) => (await who.ok('POST /app/appeals/status', appeal)).listed;
  expect([await listed(ann), await listed(visitor(running))]).toEqual([true, false]);
  await running.restart({ private: true });
  expect(await listed(visitor(running))).toBe(null);
});

test('a report is a hint that tips no score, and gets the same answer whatever is known', async () => {
  const running = await service({ trustProxy: ['127.0.0.1/32'] });
  await running.add(['inside.test'], { source: 'secret', audience: 'internal' });
  await running.ingest.transactions.run(async (transaction) =>
    submit(transaction, await importSource(transaction, 'list'), [
      { subject: 'nearly.test', type: 'malware', confidence: 0.555 },
    ]),
  );
  const threats = await running.threats();
  const report = (domain, address) =>
    visitor(running).ask(
      'POST /app/report',
      { domain, type: 'phishing', message: 'A fake\nbank\u0000' },
      from(address),
    );
  for (const [index, domain] of ['http://new.test/in', 'nearly.test', 'x.inside.test', 'github.com'].entries())
    expect(await report(domain, `10.0.0.${index}`)).toMatchObject({ status: 200, text: '{}' });
  expect(await running.threats()).toEqual(threats);
  const waiting = (await rows(running, 'unlisted')).map(({ value, reason }) => `${value} ${reason}`);
  expect(waiting.sort()).toEqual(['http://new.test/in weak', 'nearly.test weak', 'new.test weak']);
  expect((await rows(running, 'evidence')).map(({ reason }) => reason)).toContain(
    'A visitor reported http://new.test/in: A fake bank\\u0000',
  );
  expect((await report('10.1.2.3', '10.0.0.9')).body.message).toMatch(/can't be used \(private/);

  const statuses = async (count, addressOf) => {
    running.pass(MINUTE);
    const all = [];
    for (const [index, name] of names(count).entries()) all.push((await report(name, addressOf(index))).status);
    return all.slice(-2);
  };
  expect(await statuses(4, () => '10.0.1.1')).toEqual([200, 429]);
  expect(await statuses(31, (index) => `10.0.2.${index}`)).toEqual([200, 429]);
});

/** With REEFBELL_SCREENSHOTS set to a folder, it leaves pictures. */
async function inspect(page, name) {
  await page.evaluate(axe.source);
  for (const width of [375, 1280]) {
    await page.setViewportSize({ width, height: 600 });
    const faults = await page.evaluate(async () => [
      ...(await window.axe.run({ resultTypes: ['violations'] })).violations.map(({ id }) => id),
      ...(document.documentElement.scrollWidth > innerWidth ? ['too wide'] : []),
    ]);
    expect(faults, `${name} at ${width}`).toEqual([]);
    const folder = process.env.REEFBELL_SCREENSHOTS;
    if (folder) await page.screenshot({ path: joinPath(folder, `${name}-${width}.png`), fullPage: true });
  }
}

describe.skipIf(lacksProgram('chromium'))('in a browser', { timeout: 180_000 }, () => {
  test('sign up, ask for the mail again, and verify on another device', async () => {
    const { running, token } = await mailing();
    const newPage = await browser();
    const [page, other] = [await newPage(), await newPage()];
    await join(page, `${running.url()}/sign-up`, 'ann@example.org');
    await token('verify');
    await press(page, 'Send the mail again');
    await seen(page, 'Sent.');
    await inspect(page, 'unverified');
    await page.goto(`${running.url()}/verify#wrong`);
    await seen(page, 'This link has expired');
    await join(other, `${running.url()}/verify#${await token('verify')}`, 'ann@example.org');
    await other.getByRole('link', { name: 'make a key' }).click();
    await press(other, 'Create key');
    await seen(other, 'Your new live key');
  });

  test("a shop's owner finds the listed www name, appeals and sees it come off; a visitor reports a site", async () => {
    const running = await service({ contact: 'abuse@example.org' });
    await running.add(['www.shop.test']);
    await running.publish();
    const page = await (await browser())();
    const contact = () => page.getByRole('link', { name: 'abuse@example.org' }).getAttribute('href');
    await page.goto(`${running.url()}/check?name=shop.test`);
    await seen(page, 'Its www name is listed');
    expect(await contact()).toBe('mailto:abuse@example.org');
    await inspect(page, 'www');
    await page.getByRole('link', { name: 'See why, or appeal' }).click();
    await page.getByLabel('Why should it come off the list?').fill('We have cleaned up.');
    await press(page, 'Send appeal');
    await seen(page, 'www.shop.test is listed.');
    await allow(running.ingest, 'www.shop.test');
    await running.publish();
    await page.reload();
    await seen(page, 'is off the list, for another reason');
    expect(await contact()).toBe('mailto:abuse@example.org');
    await inspect(page, 'appeal');

    await page.goto(`${running.url()}/check?name=fake-bank.test`);
    await page.getByRole('link', { name: 'Report it as malicious' }).click();
    await press(page, 'Send report');
    await seen(page, 'Your report was received');
    await inspect(page, 'report');
    expect(await rows(running, 'unlisted')).toContainEqual(expect.objectContaining({ value: 'fake-bank.test' }));
  });

  test('a chart is read by keyboard and touch, and a large import leaves the other bars tall', async () => {
    const running = await service();
    for (const count of [4, 2000, 9, 6]) {
      running.pass(HOUR);
      await running.add(names(count, `of${count}-`));
    }
    await running.publish();
    const page = await (await browser())();
    await page.goto(running.url());
    const chart = page.getByRole('slider');
    const legend = () => page.locator('figcaption .malware').textContent();
    await eventually(legend).toBe('malware 2,019');
    const drawn = page.locator('.bar i');
    expect((await drawn.first().boundingBox()).height).toBeGreaterThan((await chart.boundingBox()).height / 6);

    await chart.press('End');
    await eventually(legend).toBe('malware 6');
    await chart.press('ArrowLeft');
    await eventually(() => chart.getAttribute('aria-valuetext')).toContain('malware 9');
    await chart.press('Escape');
    await eventually(legend).toBe('malware 2,019');
    await chart.blur();

    await chart.scrollIntoViewIfNeeded();
    const { x, y, width } = await drawn.nth(1).boundingBox();
    const screen = await page.context().newCDPSession(page);
    await screen.send('Input.dispatchTouchEvent', {
      type: 'touchStart',
      touchPoints: [{ x: x + width / 2, y: y + 50 }],
    });
    await screen.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    await page.locator('[role=slider]:focus').waitFor();
    await eventually(legend).toBe('malware 2,000');
    await inspect(page, 'chart');
  });
});
