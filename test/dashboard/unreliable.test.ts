import { describe, expect, test } from 'vitest';
import { browser, join, picture, press, seen, signedIn } from '../support/browser.js';
import { operator } from '../support/dashboard.js';
import { lacksProgram } from '../support/needs.js';
import { service } from '../support/service.js';
import { web } from '../support/web.js';

async function consoleAt(path, prepare = () => {}) {
  const at = await service();
  const op = await operator(at);
  const made = await prepare(at, op);
  return { at, op, made, page: await signedIn(await browser(), op, at.url() + path) };
}

/** Holds back the answers to some requests until the function that it gives is called. */
async function delay(page, pattern) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await page.route(pattern, (route) => released.then(() => route.continue()));
  return release;
}

const weak = (op, ...names) =>
  op.run('import', { type: 'malware' }, `domain,confidence\n${names.map((name) => `${name},0.4`).join('\n')}`);
const waiting = async (op, input = {}) =>
  (await op.run('review list', { all: true, ...input })).data.map(({ domain }) => domain).sort();

describe.skipIf(lacksProgram('chromium'))('with slow and lost answers', () => {
  test('the rows and figures of an earlier choice are gone while the next ones load', async () => {
    const { at, page } = await consoleAt('/console/review?show=all', (_, op) => weak(op, 'one.test'));
    await seen(page, 'one.test');
    await delay(page, /review\?.*dismissed/);
    await page.getByLabel('Show').selectOption('Dismissed');
    await seen(page, 'Dismissed reports');
    expect(await page.getByText('one.test').count()).toBe(0);

    await page.goto(`${at.url()}/summary`);
    await seen(page, 'Lookups blocked');
    const release = await delay(page, /summary\?month/);
    await page.getByLabel('Month', { exact: true }).selectOption({ index: 2 });
    await seen(page, 'Loading');
    expect(await page.getByRole('button', { name: 'Print' }).count()).toBe(0);
    release();
    await seen(page, 'Lookups blocked');
  });

  test('a second Apply after a lost answer makes no second source, and a paste has its name', async () => {
    const { op, page } = await consoleAt('/console/add');
    await page.getByLabel('Paste names').fill('Phishing:\nlure.test\n\nC2:\nbeacon.test\ngithub.com');
    await page.getByLabel('Name, for a paste').fill('Ticket 4711');
    await press(page, 'Preview');
    await seen(page, 'Nothing has changed yet');
    await picture(page, 'preview');
    await page.route(/imports/, (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await press(page, 'Apply');
    await seen(page, 'may or may not have been done');
    expect(await page.getByText('Nothing has changed').count()).toBe(0);
    await press(page, 'Apply');
    await seen(page, 'Added as the source');
    expect(await op.run('sources list')).toMatchObject([{ name: expect.stringMatching(/^Ticket 4711 /) }]);
  });

  test('Ctrl+Z says what it undid, and does nothing on another page', async () => {
    const { op, page } = await consoleAt('/console/review?show=all', (_, op) => weak(op, 'one.test'));
    await press(page, 'Dismiss one.test');
    await seen(page, 'Dismissed one.test.');
    await page.keyboard.press('Control+z');
    await seen(page, 'Undone: Dismissed one.test.');
    await press(page, 'Dismiss one.test');
    await seen(page, 'Undo (Ctrl+Z)');
    await page.getByRole('link', { name: 'Sources', exact: true }).click();
    await page.getByText('Undo (Ctrl+Z)').waitFor({ state: 'detached' });
    await page.keyboard.press('Control+z');
    expect(await waiting(op, { dismissed: true })).toEqual(['one.test']);
  });
});

describe.skipIf(lacksProgram('chromium'))('in the browser', () => {
  test('a watch, an allow and a withdrawal say what else they change, and Cancel changes nothing', async () => {
    const { at, page } = await consoleAt('/console/watch', async (at, op) => {
      await at.add(['shop.test', 'pay.shop.test', 'github.com']);
      await op.run('held release', { domain: 'github.com' });
      await op.run('sensors add', { name: 'desk' });
    });
    await page.getByLabel('Your domain').fill('shop.test');
    await press(page, 'Watch');
    await seen(page, 'shop.test is listed. A watched domain is protected');
    await picture(page, 'effects');
    await press(page, 'Cancel');
    await page.goto(`${at.url()}/console/threats`);
    await press(page, 'Allow github.com');
    await seen(page, 'Allowing it erases that decision');
    await press(page, 'Cancel');
    expect(await at.listed()).toEqual(['github.com', 'pay.shop.test', 'shop.test']);
    await page.goto(`${at.url()}/console/sources?q=desk`);
    await page.getByRole('button', { name: /^Withdraw .*desk/ }).click();
    await seen(page, 'The sensor is revoked too');
  });

  test("a feed's address is edited in place with its secret kept, and its confidence can be cleared", async () => {
    const site = await web({ '/new?key=secret': 'bad.test\n' });
    const { op, page } = await consoleAt('/console/feeds', (_, op) =>
      op.run('feeds add', { name: 'mine', url: `${site.url}/old?key=secret`, type: 'malware', confidence: 0.6 }),
    );
    await seen(page, 'not yet counted');
    await press(page, 'Change mine');
    const address = page.getByLabel('Address', { exact: true });
    await address.fill((await address.inputValue()).replace('/old', '/new'));
    await page.getByLabel('Confidence').fill('');
    await picture(page, 'feed');
    await press(page, 'Change');
    await seen(page, 'Changed mine');
    await op.attempt('feeds pull', { name: 'mine' });
    expect(site.requests.at(-1).url).toBe('/new?key=secret');
    expect(await op.run('feeds list')).toMatchObject([{ confidence: 0.8, own_confidence: null }]);
  });

  test('internal names are marked, the overview leads to a profile, and a profile explains its test name and www', async () => {
    const { at, page, made } = await consoleAt('/console/threats', async (at, op) => {
      await at.add(['www.shop.test']);
      await at.add(['secret.test'], { source: 'own', audience: 'internal' });
      return op.run('profiles add', { name: 'office' });
    });
    await page.getByRole('row', { name: /secret.test internal/ }).waitFor();
    expect(await page.getByRole('row', { name: /internal/ }).count()).toBe(1);
    await page.goto(`${at.url()}/console`);
    await seen(page, 'Only 1 of them');
    await picture(page, 'overview');
    await page.goto(`${at.url()}/profile?id=${made.id}&resolver=Pi-hole`);
    for (const [name, answer] of [
      ['reefbell-check.invalid', 'This is the test name'],
      ['shop.test', 'But www.shop.test is blocked'],
    ]) {
      await page.getByLabel('Name or URL to check').fill(name);
      await press(page, 'Check');
      await seen(page, answer);
    }
    await picture(page, 'profile');
  });

  test('webhooks to one host look different, and a failed test shows', async () => {
    const site = await web();
    const { page } = await consoleAt('/webhooks', async (_, op) => {
      await op.run('webhooks add', { url: `${site.url}/hooks/0123456789abcd`, name: 'On call' });
      const { id } = await op.run('webhooks add', { url: `${site.url}/hooks/0123456789wxyz` });
      await op.run('webhooks test', { id });
    });
    await page.getByRole('row', { name: /On call.*…abcd.* on / }).waitFor();
    await page.getByRole('row', { name: /…wxyz.*failing/ }).waitFor();
    await picture(page, 'webhooks');
  });

  test('"make a profile" on the front page leads through sign-up to Profiles', async () => {
    const at = await service();
    const page = await (await browser())();
    await page.goto(at.url());
    await join(page, await page.getByRole('link', { name: 'make a profile' }).getAttribute('href'), 'ann@example.org');
    await seen(page, 'You have no profile yet');
  });
});

test('undoing an upload leaves a dismissed name dismissed', async () => {
  const op = await operator(await service());
  await weak(op, 'one.test');
  await op.run('review dismiss', { domains: ['one.test'] });
  const { source, published } = await op.run('import', { type: 'malware' }, 'one.test');
  await op.run('sources remove', { name: source });
  expect([published, await waiting(op), await waiting(op, { dismissed: true })]).toEqual([1, [], ['one.test']]);
});

test('a bulk decision passes over the names that were decided meanwhile', async () => {
  const op = await operator(await service());
  const domains = ['one.test', 'two.test', 'three.test'];
  await weak(op, ...domains);
  await op.run('review confirm', { domains: ['one.test'] });
  await op.run('allow', { domain: 'two.test' });
  expect(await op.run('review confirm', { domains })).toEqual({
    domains: ['three.test'],
    skipped: ['one.test', 'two.test'],
  });
});

test('the address filter takes a defanged address', async () => {
  const op = await operator(await service());
  await op.run('import', { type: 'malware' }, 'domain,ip\nbad.test,203.0.113.7');
  expect((await op.run('threats', { ip: '203.0.113[.]7' })).data).toMatchObject([{ domain: 'bad.test' }]);
});
