import { describe, expect, test } from 'vitest';
import { DAY } from '../../src/core/time.js';
import { dropHistory } from '../../src/jobs/retention.js';
import { reportAsVisitor } from '../../src/operations/visitor-report.js';
import { updateState } from '../../src/store/state.js';
import { browser, picture, press, seen, signedIn } from '../support/browser.js';
import { operator } from '../support/dashboard.js';
import { lacksProgram } from '../support/needs.js';
import { operate } from '../support/operate.js';
import { sensorOf } from '../support/sensors.js';
import { service } from '../support/service.js';
import { web } from '../support/web.js';
import { eventually } from '../support/world.js';

describe.skipIf(lacksProgram('chromium'))('on the first day', () => {
  test('the checklist shows what is missing, goes away, and stays away when the alerts have aged out', async () => {
    const at = await service();
    const op = await operator(at);
    const page = await signedIn(await browser(), op, `${at.url()}/console`);
    const steps = () => page.locator('.steps .badge').allTextContents();
    await eventually(steps).toEqual(['to do', 'to do', 'to do']);
    await picture(page, 'checklist-new');

    await op.run('feeds add', {
      name: 'own',
      url: `${(await web({ '/list': 'bad.test' })).url}/list`,
      type: 'malware',
    });
    await op.run('feeds pull', { name: 'own' });
    const { sensor, send } = await sensorOf(at);
    await eventually(steps).toEqual(['done', 'to do', 'to do']);
    await send({ blocks: [{ domain: 'advert.test', count: 1 }] });
    await eventually(steps).toEqual(['done', 'done', 'to do']);
    await seen(page, 'dig first-block.example');
    await page.setViewportSize({ width: 390, height: 800 });
    await picture(page, 'checklist-phone');

    await at.add(['first-block.example'], { source: 'first-block' });
    await send({ hits: [{ domain: 'first-block.example', outcome: 'blocked', count: 1, client_numbers: [1] }] });
    await eventually(steps).toEqual([]);
    await op.run('sources remove', { name: 'first-block' });
    await op.run('sensors revoke', { id: sensor.id });
    at.pass(100 * DAY);
    await at.write((session) => updateState(session, { certainUntil: at.clock() }));
    await dropHistory(at.ingest);
    expect([(await operate(at, 'alerts list')).data, (await operate(at, 'overview')).checklist]).toEqual([[], null]);
  });

  test('the checklist can be hidden, and Review shows work first and the rest on request', async () => {
    const at = await service();
    await at.add(['quiet.google.com', 'reported.google.com']);
    await reportAsVisitor(at.ingest, { subject: 'reported.google.com', type: 'phishing', reason: 'A fake form.' });
    const page = await signedIn(await browser(), await operator(at), `${at.url()}/console`);
    await press(page, 'Hide the checklist');
    await press(page, 'Hide');
    await page.getByText('First steps').waitFor({ state: 'detached' });

    const rows = () => page.locator('tbody .name').allTextContents();
    await page.getByRole('link', { name: '1 Waiting for review' }).click();
    await eventually(rows).toEqual(['reported.google.com']);
    await picture(page, 'review-waiting');
    await page.getByLabel('Search').fill('quiet');
    await eventually(rows).toEqual(['quiet.google.com']);
    expect(await page.getByLabel('Show').inputValue()).toBe('all');
    await page.getByLabel('Search').fill('');
    await page.getByRole('link', { name: 'Also show the unlisted names' }).click();
    await eventually(rows).toEqual(['reported.google.com', 'quiet.google.com']);
  });
});
