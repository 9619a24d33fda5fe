import { describe, expect, test } from 'vitest';
import { browser, picture, press, seen, signedIn } from '../support/browser.js';
import { member, operator } from '../support/dashboard.js';
import { lacksProgram } from '../support/needs.js';
import { sensorOf } from '../support/sensors.js';
import { service } from '../support/service.js';

describe.skipIf(lacksProgram('chromium'))('in the browser', () => {
  test('an operator suspends someone, sees what they had made, and rotates their sensor', async () => {
    const at = await service();
    const ann = await member(at);
    await ann.does('keys create', {});
    await ann.ok('POST /app/own/profiles', { name: 'Clinic' });
    await ann.does('sensors add', { name: 'Front desk' });
    const page = await signedIn(await browser(), await operator(at), `${at.url()}/console/accounts`);
    await press(page, 'Suspend ann@example.org');
    await picture(page, 'suspend');
    await press(page, 'Suspend');
    await seen(page, 'What ann@example.org had made');
    await page.getByRole('row', { name: /live key.*Revoked/ }).waitFor();
    await page.getByRole('row', { name: /Clinic.*unchanged/ }).waitFor();
    await picture(page, 'made');
    await press(page, 'Rotate Front desk');
    await press(page, 'Rotate');
    await seen(page, '--token sn_');
  });

  test('listing a platform needs its own tick, and can be undone from Review', async () => {
    const at = await service();
    await at.add(['github.com']);
    const page = await signedIn(await browser(), await operator(at), `${at.url()}/console/review?show=all`);
    await press(page, 'List github.com');
    await press(page, 'List');
    await picture(page, 'protected');
    expect(await at.listed()).toEqual([]);
    await page.getByLabel('I mean to block it').check();
    await press(page, 'List');
    await seen(page, 'Listed in spite of the guard');
    await picture(page, 'releases');
    expect(await at.listed()).toEqual(['github.com']);
    await press(page, 'Protect again: github.com');
    await seen(page, 'is off the list');
    expect(await at.listed()).toEqual([]);
  });

  test("an owner sees a withheld alert, and is told on the check page of their own profile's block", async () => {
    const at = await service();
    const ann = await member(at);
    const { id } = await ann.ok('POST /app/own/profiles', { name: 'Clinic' });
    await (await operator(at)).run('profiles block', { id, domain: 'games.test' });
    const { send } = await sensorOf(at, { email: 'ann@example.org' });
    await send({ withheld: { count: 12, domain_count: 3, client_count: 6 } });
    const page = await signedIn(await browser(), ann, `${at.url()}/alerts`);
    await seen(page, '3 withheld names');
    await seen(page, '12 lookups by 6 clients');
    await page
      .getByRole('navigation', { name: 'Main' })
      .getByRole('link', { name: /Alerts.*1/ })
      .waitFor();
    await picture(page, 'withheld');
    await page.goto(`${at.url()}/check?name=www.games.test`);
    await seen(page, 'On your networks');
    await picture(page, 'check');
    expect(await page.locator('main').innerText()).not.toContain('not blocked by us');
  });
});
