// Follows the guide "Protect your customers' networks" in a browser.
import { describe, expect, test } from 'vitest';
import { MINUTE } from '../../src/core/time.js';
import { codeAt } from '../access/team-support.js';
import { browser, picture, press, seen, signedIn } from '../support/browser.js';
import { member, PASSWORD } from '../support/dashboard.js';
import { blocksOf } from '../support/guide.js';
import { lacksProgram } from '../support/needs.js';
import { sensorOf } from '../support/sensors.js';
import { service } from '../support/service.js';

const MSP = 'msp@example.org';
const SHOWN_ANSWER = blocksOf('protect-your-customers')
  .find(({ language }) => language === 'text')
  .text.trim();
const follow = (page, name) => page.getByRole('link', { name, exact: true }).first().click();

describe.skipIf(lacksProgram('chromium'))('in a browser', () => {
  test('a provider sets up customers, staff and a second factor without the operator', {
    timeout: 300_000,
  }, async () => {
    const at = await service();
    await at.add(['bad.test'], { type: 'botnet' });
    const newPage = await browser();
    const page = await signedIn(newPage, await member(at, MSP), `${at.url()}/profiles`);
    await at.account(MSP, { plan: 'pro' });
    await page.reload();

    await page.getByLabel("Network's name").fill('All customers');
    await press(page, 'Add a profile');
    await page.getByLabel('Rule').selectOption('block');
    await page.getByLabel('Domain', { exact: true }).fill('games.example');
    await press(page, 'Add');
    await seen(page, 'Blocked games.example');

    for (const [name, email] of [
      ['Anchor School', 'it@anchor.example'],
      ['Harbour Dental', 'it@harbour.example'],
    ]) {
      await follow(page, 'Customers');
      await page.getByLabel("Customer's name").fill(name);
      await page.getByLabel("Customer's e-mail").fill(email);
      await page.getByLabel('Parent profile').selectOption({ label: 'All customers' });
      await press(page, 'Add a customer');
      await seen(page, 'It inherits from All customers');
    }
    const profileUrl = page.url();
    await seen(page, 'Protect this network');
    await page.getByLabel('Name or URL to check').fill('www.games.example');
    await press(page, 'Check');
    await seen(page, SHOWN_ANSWER);
    await picture(page, 'customer-profile');

    await (await sensorOf(at, { email: 'it@harbour.example' })).send({
      hits: [{ domain: 'bad.test', outcome: 'reached', count: 1 }],
    });
    await follow(page, 'Customers');
    await seen(page, '1 urgent alert');
    expect(await page.locator('tbody strong').allTextContents()).toEqual(['Harbour Dental', 'Anchor School']);
    await picture(page, 'customers');

    async function invite(person, role, only) {
      await follow(page, 'Account');
      await follow(page, 'People');
      if (only) await seen(page, "its customers' accounts");
      await press(page, 'Invite a person');
      await page.getByLabel('E-mail address').fill(person);
      await page.getByLabel('Role', { exact: true }).selectOption(role);
      if (only) await page.getByLabel(only).check();
      await picture(page, `invite-${role}`);
      await press(page, 'Invite');
      const guest = await newPage();
      await guest.goto(await page.locator('dialog pre').textContent());
      await press(page, 'Done');
      await guest.getByLabel('Password').fill(PASSWORD);
      await press(guest, 'Save and sign in');
      await seen(guest, `as ${role}, signed in as ${person}`);
      return guest;
    }
    const tech = await invite('tech@example.org', 'technician', 'Harbour Dental');
    await press(tech, 'Mark as handled: bad.test');
    await seen(tech, 'Marked bad.test as handled');

    await follow(page, 'Your sign-in');
    await page.getByLabel('Your password').fill(PASSWORD);
    await press(page, 'Set up a second factor');
    const secret = await page.locator('main pre').textContent();
    await picture(page, 'second-factor');
    await page.getByLabel('Code', { exact: true }).fill(codeAt(secret, at.clock()));
    await press(page, 'Turn it on');
    await press(page, 'Done');
    await follow(page, 'People');
    await press(page, 'Require it');
    await seen(page, 'This account requires a second factor');
    await picture(page, 'people');
    await tech.reload();
    await seen(tech, 'You need one to work in Harbour Dental');
    await picture(tech, 'locked');

    await press(page, 'Sign out');
    await follow(page, 'Sign in');
    await page.getByLabel('E-mail address').fill(MSP);
    await page.getByLabel('Password').fill(PASSWORD);
    await press(page, 'Sign in');
    at.pass(MINUTE);
    await page.getByLabel('Code', { exact: true }).fill(codeAt(secret, at.clock()));
    await press(page, 'Sign in');

    await follow(page, 'Customers');
    await press(page, 'Open Harbour Dental');
    await seen(page, 'as owner, signed in as');
    const customer = await invite('it@harbour.example', 'viewer');
    await customer.goto(profileUrl);
    await seen(customer, 'As a viewer you can read this profile');
    expect(await customer.content()).not.toContain('lt_');
    expect(await customer.locator('main button').allTextContents()).toEqual(['Check']);
    await picture(customer, 'viewer');
    await follow(page, 'Audit log');
    await seen(page.getByRole('row').filter({ hasText: 'alerts close' }), 'tech@example.org');
    await picture(page, 'audit-log');

    await page.getByLabel('Working in').selectOption({ label: MSP });
    await page.waitForURL(/alerts/);
    await follow(page, 'Account');
    await follow(page, 'People');
    await press(page, 'Remove tech@example.org');
    await press(page, 'Remove');
    await page.locator('dialog').waitFor({ state: 'hidden' });
    await tech.reload();
    await seen(tech, 'Forgot your password?');
  });
});
