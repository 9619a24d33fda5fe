import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { DAY } from '../../src/core/time.js';
import { browser, picture, press, seen, signedIn } from '../support/browser.js';
import { member, operator } from '../support/dashboard.js';
import { lacksProgram } from '../support/needs.js';
import { service } from '../support/service.js';
import { MONEX, PATTERN, screen } from '../warning/support.js';

describe.skipIf(lacksProgram('chromium'))('in a browser', () => {
  test('a customer watches a domain, sees a new match arrive, downloads its evidence and marks a name as its own', async () => {
    const at = await service();
    await at.add('url,ip\nhttps://santaderonline.test/login.php,203.0.113.7', { type: 'phishing' });
    const page = await signedIn(await browser(), await member(at), `${at.url()}/watches`);
    await seen(page, 'Watches need the Pro or Enterprise plan');
    await at.account('ann@example.org', { plan: 'pro' });
    await page.reload();
    await page.getByLabel('Your domain').fill('santander.example');
    await press(page, 'Watch');
    await seen(page, 'It has the typo "santader" for "santander" in the name.');
    await page.mouse.move(0, 0);
    await screen(at, ['santander-jobs.test', 'login.santander.com.verify-now.test']);
    await seen(page, 'santander-jobs.test');
    await press(page, "It's ours: santander-jobs.test");
    await seen(page, 'Names that are yours');
    await picture(page, 'watches');

    await page.getByRole('link', { name: 'Evidence for santaderonline.test' }).click();
    await seen(page, '203.0.113.7');
    await picture(page, 'match');
    const [file] = await Promise.all([page.waitForEvent('download'), press(page, 'Download the evidence')]);
    expect(readFileSync(await file.path(), 'utf8')).toContain('hxxp://santaderonline[.]test/login[.]php');
  });

  test("an operator lists a campaign's waiting names together, and dismisses and restores the campaign", async () => {
    const at = await service();
    await at.add(
      ['domain,ip', ...MONEX.slice(0, 4).map((name) => `${name},203.0.113.7`), 'neighbour.test,203.0.113.7'],
      { type: 'phishing' },
    );
    at.pass(3 * DAY);
    await at.add(MONEX.slice(4), { type: 'phishing' });
    await screen(at, ['info-monex.one.test', 'info-monex.two.test']);
    const page = await (await browser())();
    await page.clock.setFixedTime(at.clock());
    await signedIn(async () => page, await operator(at), `${at.url()}/console/campaigns`);
    await press(page, 'Learn again now');
    await seen(page, 'Learned 1 campaign.');
    await picture(page, 'campaigns');
    await page.getByRole('link', { name: PATTERN }).click();
    await seen(page, 'neighbour.test');
    await picture(page, 'campaign');
    await press(page, 'List 2 names');
    await press(page, 'List');
    await seen(page, 'Listed 2 names.');
    expect(await at.listed('public')).toContain('info-monex.two.test');
    await press(page, 'Dismiss the campaign');
    await press(page, `Restore ${PATTERN}`);
    await page.getByRole('link', { name: PATTERN }).waitFor();
  });
});
