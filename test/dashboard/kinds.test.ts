import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { browser, picture, press, seen, signedIn } from '../support/browser.js';
import { operator } from '../support/dashboard.js';
import { lacksProgram } from '../support/needs.js';
import { operate } from '../support/operate.js';
import { service } from '../support/service.js';

const TOOL = 'http://github.com/made-up/tool/raw/main/setup.exe';

describe.skipIf(lacksProgram('chromium'))('in the browser', () => {
  test('an operator adds links and addresses, a visitor appeals for one, and the operator approves', async () => {
    const at = await service();
    const newPage = await browser();
    const page = await signedIn(newPage, await operator(at), `${at.url()}/console/add`);
    const open = (path) => page.goto(at.url() + path);
    await page.locator('textarea').fill(readFileSync('examples/links.csv', 'utf8'));
    await press(page, 'Preview');
    await seen(page, 'URLs: 2 would be published');
    await picture(page, 'kinds-preview');
    await press(page, 'Apply');
    await seen(page, '5 published');

    await open('/console');
    await page.getByRole('link', { name: 'Addresses (2)' }).waitFor();
    await picture(page, 'kinds-overview');
    await open('/console/threats');
    await seen(page, '203.0.113.0/28');
    await picture(page, 'kinds-threats');
    await page.getByRole('link', { name: `Evidence on ${TOOL}` }).click();
    await seen(page, "The URL's host");
    await picture(page, 'kinds-url');
    await open('/console/threat?domain=203.0.113.7');
    await seen(page, 'A range that holds it is listed');
    await picture(page, 'kinds-address');

    const visitor = await newPage();
    await visitor.goto(`${at.url()}/check?name=203.0.113.7`);
    await seen(visitor, 'in a listed range');
    await visitor.getByLabel('Domain, URL or address').fill(TOOL.replace('http', 'https'));
    await press(visitor, 'Check');
    await seen(visitor, 'Listed as malware');
    await picture(visitor, 'kinds-check');
    await visitor.getByLabel('Why should it come off').fill('It is a harmless tool.');
    await press(visitor, 'Send appeal');
    await seen(visitor, 'Waiting for the operator');

    await open('/console/review?show=all');
    await seen(page, 'http://github.com/login');
    await picture(page, 'kinds-review');
    await press(page, `Approve the appeal for ${TOOL}`);
    await press(page, 'Approve');
    await seen(page, 'No appeals are waiting');
    expect(await at.listed('public', 'url')).toEqual(['http://parcel-fee.test/pay']);

    await open('/webhooks');
    await press(page, 'Add a webhook');
    await page.getByLabel('URL', { exact: true }).fill('http://127.0.0.1:9/hook');
    await page.getByLabel('Addresses').check();
    await picture(page, 'kinds-webhook');
    await press(page, 'Add');
    await seen(page, 'signing secret');
    expect(await operate(at, 'webhooks list')).toMatchObject([{ kind: ['domain', 'address'] }]);

    const { id, token } = await operate(at, 'profiles add', { name: 'office' });
    await open(`/profile?id=${id}`);
    await seen(page, `/v1/lists/ublock?token=${token}`);
    await picture(page, 'kinds-profile');
  });
});
