import { describe, expect, test } from 'vitest';
import { PLAN_PROFILES } from '../../src/core/plans.js';
import { PLAN_WEBHOOKS } from '../../src/core/webhook.js';
import { browser, press, seen, signedIn } from '../support/browser.js';
import { operator } from '../support/dashboard.js';
import { lacksProgram } from '../support/needs.js';
import { call, service } from '../support/service.js';
import { web } from '../support/web.js';
import { eventually } from '../support/world.js';

test('the API reference groups its endpoints, and links to each by a name that lasts', async () => {
  const { text } = await call(`${(await service()).url()}/docs`);
  const all = (pattern) => [...text.matchAll(pattern)].map(([, found]) => found);
  const ids = all(/ id="([^"]+)"/g);
  expect(ids).toContain('get-v1-threats-recent');
  expect(ids.toSorted()).toEqual([...new Set(all(/href="#([^"]+)"/g))].sort());
  expect(all(/<details open><summary>([^(]+) /g)).toEqual(['Threats and lists']);
  expect(all(/<summary>([^(]+) /g)).toContain('For the operator');
  expect(text).not.toContain('undefined');
});

describe.skipIf(lacksProgram('chromium'))('in a browser', () => {
  async function started() {
    const at = await service();
    const [op, newPage] = [await operator(at), await browser()];
    return { ...at, op, open: (path) => signedIn(newPage, op, at.url() + path) };
  }

  test('the pages say how to follow the service, what it can follow, and what a plan has', async () => {
    const at = await started();
    const page = await at.open('/developers');
    await eventually(() => page.locator('.addresses pre').allTextContents()).toEqual(
      ['/taxii2/', '/misp', '/v1/export?format=jsonl'].map((path) => at.url() + path),
    );
    await page.goto(`${at.url()}/console/feeds`);
    await press(page, 'Add a feed');
    await seen(page.locator('dialog'), "a TAXII 2.1 collection, or a MISP feed's manifest.json");
    await page.goto(`${at.url()}/account`);
    await seen(page, `${PLAN_PROFILES.free} network profile and ${PLAN_WEBHOOKS.free} webhooks`);
    await seen(page, `${PLAN_PROFILES.pro} network profiles and ${PLAN_WEBHOOKS.pro} webhooks`);
  });

  test("a profile's choice of resolver outlasts a reload, and page sizes are in order", async () => {
    const at = await started();
    const page = await at.open(`/profile?id=${(await at.op.run('profiles add', { name: 'Office' })).id}`);
    await press(page, 'Pi-hole');
    await page.reload();
    await seen(page, 'pihole -g');
    await page.goto(`${at.url()}/console/review`);
    const size = page.getByLabel('Page size');
    expect(await size.inputValue()).toBe('50');
    expect(await size.locator('option').allTextContents()).toEqual(['50 rows', '200 rows', '1,000 rows']);
  });

  test("wordy columns break neither a webhook's address nor its owner", async () => {
    const at = await started();
    const endpoint = await web({});
    const { id } = await at.op.run('webhooks add', { url: endpoint.url, style: 'slack' });
    await at.op.run('webhooks set', { id, enabled: false });
    const page = await at.open('/webhooks');
    await page.setViewportSize({ width: 1100, height: 700 });
    for (const words of [endpoint.url, 'operator']) {
      const lines = await page.getByText(words, { exact: true }).evaluate((element) => {
        const range = document.createRange();
        range.selectNodeContents(element);
        return range.getClientRects().length;
      });
      expect(lines).toBe(1);
    }
  });
});
