import { describe, expect, test } from 'vitest';
import { browser, join, press, seen } from '../support/browser.js';
import { reefbell } from '../support/command.js';
import { member, PASSWORD, visitor } from '../support/dashboard.js';
import { lacksProgram } from '../support/needs.js';
import { call } from '../support/service.js';
import { names } from '../support/temp.js';
import { web } from '../support/web.js';
import { eventually } from '../support/world.js';

describe.skipIf(lacksProgram('chromium'))('an operator, in a browser alone', () => {
  async function started(options = {}, flags = []) {
    const { url, operator_link } = await reefbell().serve(flags);
    const page = await (await browser())(options);
    await join(page, operator_link, 'op@example.org');
    const op = visitor({ url: () => url });
    await op.ok('POST /app/sign-in', { email: 'op@example.org', password: PASSWORD });
    const field = (label) => page.getByLabel(label, { exact: true });
    return {
      url,
      page,
      run: op.run,
      field,
      open: (path) => page.goto(`${url}/console/${path}`),
      add: (source, lines) => op.run('import', { source, type: 'malware' }, lines.join('\n')),
      listed: async () => (await op.run('threats')).data.map(({ domain }) => domain).sort(),
      rows: () => page.locator('tbody .name').allTextContents(),
      /** Opens a dialog, fills it in, and submits it. */
      async ask(title, fill = () => undefined) {
        await press(page, title);
        await page.getByRole('dialog').waitFor();
        await fill();
        await page.locator('dialog [type=submit]').click();
        await page.locator('dialog form').waitFor({ state: 'detached' });
      },
    };
  }
  const held = (count) => Array.from({ length: count }, (_, index) => `h${index}.school.ac.uk`);

  test('previews a paste, applies it with context, and undoes it without touching the one before', async () => {
    const { page, run, open, field, listed } = await started();
    await open('add');
    await field('Paste names').fill('first.test');
    await press(page, 'Preview');
    await press(page, 'Apply');
    await press(page, 'Add more');
    await field('Paste names').fill('id,where,seen\n1,second.test,other.test\n2,is.gd,other.test');
    await field('Column').fill('where');
    await field('Family').fill('Emotet');
    await field('Tags').fill('loader, mail');
    await field('End date').fill('2099-01-31');
    await press(page, 'Preview');
    await press(page, 'Back');
    await field('Who may see it').selectOption('Internal');
    await press(page, 'Preview');
    await seen(page, '1 listed for the internal audience only');
    await seen(page, '1 held');
    expect(await listed()).toEqual(['first.test']);
    await page.getByRole('button', { name: 'Apply' }).dblclick();
    await seen(page, 'See them');

    expect((await run('explain', { subject: 'second.test' })).evidence).toMatchObject([
      {
        audience: 'internal',
        valid_until: '2099-01-31T23:59:59Z',
        context: { families: ['Emotet'], tags: ['loader', 'mail'] },
      },
    ]);
    await press(page, 'Undo');
    await seen(page, 'Undone');
    expect(await listed()).toEqual(['first.test']);
  });

  test('uploads a file of more than 32 MB, and sees how far it has come', async () => {
    const { page, open, field } = await started();
    await open('add');
    const network = await page.context().newCDPSession(page);
    await network.send('Network.emulateNetworkConditions', {
      offline: false,
      latency: 0,
      downloadThroughput: -1,
      uploadThroughput: 15e6,
    });
    const buffer = Buffer.from(`big.test\n${`# ${'x'.repeat(997)}\n`.repeat(34_000)}`);
    await field('Or upload a file').setInputFiles({ name: 'big.txt', mimeType: 'text/plain', buffer });
    await Promise.all([seen(page, 'Uploading:'), press(page, 'Preview')]);
    await seen(page, '1 would be published');
  });

  test('finds threats by source, address, family and tag, then narrows and withdraws a source', async () => {
    const { url, page, run, open, field, ask, add, listed, rows } = await started();
    await add('plain', ['plain.test']);
    await run('import', { source: 'a/b', type: 'botnet', family: ['Qakbot'], tag: ['c2'] }, 'rich.test');
    const { token } = await run('sensors add', { name: 'office' });
    const body = JSON.stringify({ batch_id: '1', answers: [{ domain: 'rich.test', ips: ['203.0.113.7'] }] });
    await call(`${url}/v1/reports`, token, { method: 'POST', body });
    for (const [label, text] of Object.entries({ Address: '203.0.113.7', Family: 'qakbot', Tag: 'c2' })) {
      await open('threats');
      await field(label).fill(text);
      await page.waitForURL(/=/);
      await eventually(rows).toEqual(['rich.test']);
    }
    await open('');
    await page.getByRole('link', { name: 'botnet' }).click();
    await eventually(rows).toEqual(['rich.test']);
    await open('sources');
    await page.getByRole('link', { name: 'Names from plain' }).click();
    await eventually(rows).toEqual(['plain.test']);
    await open('sources');
    await ask('Change the audience of a/b', () => field('Who may see it').selectOption('Internal'));
    await eventually(async () => (await call(`${url}/blocklist.txt`)).text).toBe('plain.test\n');
    await ask('Withdraw plain');
    expect(await listed()).toEqual(['rich.test']);
  });

  test.each(['click', 'tap', 'Enter'])(
    'dismisses one name with a double %s, though the next moves into its place',
    async (how) => {
      const { page, run, open, add, rows } = await started({
        hasTouch: how === 'tap',
        viewport: { width: 1280, height: 1000 },
      });
      await add('list', held(3));
      await open('review?show=all');
      const button = page.getByRole('button', { name: /^Dismiss h/ }).first();
      await button.focus();
      const { x, y } = await button.boundingBox();
      const touch = await page.context().newCDPSession(page);
      const start = Date.now() / 1000;
      async function hit(clickCount) {
        if (how === 'Enter') return page.keyboard.press('Enter');
        if (how === 'tap') {
          const timestamp = start + clickCount / 5;
          await touch.send('Input.dispatchTouchEvent', {
            type: 'touchStart',
            touchPoints: [{ x: x + 9, y: y + 9 }],
            timestamp,
          });
          return touch.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [], timestamp });
        }
        await page.mouse.move(x + 9, y + 9);
        await page.mouse.down({ clickCount });
        await page.mouse.up({ clickCount });
      }
      await hit(1);
      await eventually(rows).toHaveLength(2);
      await hit(2);
      await open('review?show=dismissed');
      await eventually(rows).toHaveLength(1);
      expect((await run('review list', { all: true })).data).toHaveLength(2);
    },
  );

  test('pages through review, dismisses a page, finds each name in the log, restores, lists and releases', async () => {
    const { page, run, open, field, ask, add, listed, rows } = await started();
    await add('schools', held(60));
    await add('other', ['is.gd']);
    await open('review?show=all');
    await field('Reason').selectOption('Protected');
    await eventually(rows).toEqual(['is.gd']);
    await field('Reason').selectOption('Any');
    await field('Source').selectOption('schools');
    await page.getByRole('link', { name: 'Next page' }).click();
    await eventually(rows).toHaveLength(10);
    await page.getByRole('link', { name: 'First page' }).click();
    await eventually(rows).toHaveLength(50);
    await seen(page, 'What would list it: reports from two independent owners');
    const [first, last] = [(await rows())[0], (await rows())[49]];
    await field('Select this page').check();
    await press(page, 'Dismiss 50 selected');
    await eventually(rows).toHaveLength(10);
    await open(`log?q=${last}`);
    await page.getByRole('row', { name: /review dismiss.*op@example.org/ }).waitFor();

    await open('review?show=dismissed');
    await press(page, `Restore ${first}`);
    await eventually(rows).toHaveLength(49);
    await open(`review?q=${first}`);
    await field(first).check();
    await ask('List 1 selected');
    await open('threat?domain=is.gd');
    await ask('Release is.gd');
    expect(await listed()).toEqual([first, 'is.gd']);
    expect((await run('review list', { all: true })).data).toHaveLength(10);
  });

  test('undoes once, however often Ctrl+Z is pressed', async () => {
    const { page, open, add, rows } = await started();
    await add('list', held(2));
    await open('review?show=all');
    const waiting = [];
    await page.route('**/review/restore', (route) => waiting.push(route));
    await press(page, `Dismiss ${held(1)[0]}`);
    await seen(page, 'Dismissed h0');
    await page.keyboard.press('Control+z');
    await page.keyboard.press('Control+z');
    await eventually(() => waiting.length).toBeGreaterThan(0);
    await waiting[0].continue();
    await eventually(rows).toHaveLength(2);
    expect(waiting).toHaveLength(1);
  });

  test('allows for a time with a note, and Undo puts back just what was there', async () => {
    const { page, run, open, field, ask } = await started();
    const allows = async () => (await run('allows list')).map(({ created_at, ...rule }) => rule);
    await open('allowed');
    await field('Domain, URL or address').fill('shop.test');
    await field('How long').selectOption('A week');
    await field('Note').fill('<b>cleaned</b>');
    await press(page, 'Allow');
    await seen(page, '<b>cleaned</b>');
    const before = await allows();
    expect(before).toEqual([{ domain: 'shop.test', note: '<b>cleaned</b>', expires_at: expect.any(String) }]);

    await field('Domain, URL or address').fill('shop.test');
    await field('How long').selectOption({ value: '' });
    await press(page, 'Allow');
    await seen(page, 'Changed the allow');
    expect(await allows()).toMatchObject([{ expires_at: null }]);
    await press(page, 'Undo');
    await seen(page, 'Undone');
    expect(await allows()).toEqual(before);

    await press(page, 'Remove shop.test');
    await seen(page, 'no longer allowed');
    await press(page, 'Undo');
    await seen(page, 'Undone');
    expect(await allows()).toEqual(before);

    await ask('Change shop.test', () => page.getByRole('dialog').getByLabel('Note').fill('ticket 7'));
    expect(await allows()).toEqual([{ ...before[0], note: 'ticket 7' }]);
  });

  test('Undo of an allow brings back the release that it ended', async () => {
    const { page, run, open, field, add, listed } = await started();
    await run('protect', { list: 'partners' }, 'partner.test');
    await add('list', ['partner.test']);
    await run('held release', { domain: 'partner.test' });
    await open('allowed');
    await field('Domain, URL or address').fill('partner.test');
    await press(page, 'Allow');
    await seen(page, 'erases that decision');
    await press(page, 'Allow');
    await seen(page, 'took 1 threat off the list');
    await press(page, 'Undo');
    await seen(page, 'Undone');
    expect(await listed()).toEqual(['partner.test']);
  });

  test('protects a site by its rank, and changes the policy', async () => {
    const { page, open, field, ask, add, listed } = await started();
    await add('list', ['partner.test', 'bad.test']);
    await open('protection');
    await field('Name of the list').fill('ranks');
    await field('Paste names').fill('origin,rank\nhttps://www.partner.test,500000');
    await press(page, 'Protect');
    await eventually(listed).toEqual(['bad.test']);
    await open('review?show=all');
    await page.getByRole('cell', { name: /^top.500,000$/ }).waitFor();
    await page.getByRole('link', { name: 'Evidence on partner.test' }).click();
    await seen(page, 'In the top 500,000');
    await seen(page, 'Reports from two independent owners');
    await open('protection');
    await ask('Remove ranks');
    expect(await listed()).toHaveLength(2);

    await open('policy');
    await ask('Change threshold', () => field('Value').fill('0.95'));
    expect(await listed()).toEqual([]);
    await ask('Reset threshold');
    expect(await listed()).toHaveLength(2);
  });

  test('subscribes with a key, corrects the feed, and accepts a shrunken pull', async () => {
    const { page, run, open, field, ask, listed } = await started();
    let body = names(20).join('\n');
    const locked = (response, { headers }) => response.writeHead(headers['x-key'] === 'k' ? 200 : 401).end(body);
    const feeds = await web({ '/old?secret=1': locked });
    await open('feeds');
    await ask('Add a feed', async () => {
      await field('Name').fill('mine');
      await field('Address').fill(`${feeds.url}/old?secret=1`);
      await field('Header').fill('X-Key: k');
    });
    await eventually(listed).toHaveLength(20);
    await page.getByText('fresh', { exact: true }).waitFor();
    await ask('Change mine', async () => {
      await field('Pull every').fill('6h');
      await field('Confidence').fill('0.9');
    });
    expect(await run('feeds list')).toMatchObject([
      { interval: '6h', confidence: 0.9, has_header: true, entries: 20, unique: 20 },
    ]);
    body = names(3).join('\n');
    await press(page, 'Pull mine');
    await seen(page, 'and leave 3');
    await seen(page, 'press Accept');
    expect(await page.locator('body').innerText()).not.toContain('--force');
    await ask('Accept the shrunken mine');
    expect(await listed()).toEqual(names(3));
  });

  test('reads the terms of the own-network feeds, and turns them on for the internal audience', async () => {
    const mirror = await web();
    const { page, run, open, ask } = await started({}, ['--catalogue-mirror', mirror.url]);
    const bundle = (await run('feeds catalogue')).filter(({ bundles }) => bundles.includes('own-network'));
    await open('feeds');
    await ask('Enable own-network feeds', async () => {
      for (const { terms } of bundle) await seen(page.getByRole('dialog'), terms);
    });
    const feeds = await run('feeds list');
    expect(feeds.map(({ name }) => name).sort()).toEqual(bundle.map(({ name }) => name).sort());
    for (const { audience, url } of feeds) expect([audience, new URL(url).origin]).toEqual(['internal', mirror.url]);
  });

  test('manages operators, limits, invitations, keys and a sensor', async () => {
    const { url, page, run, open, field, ask } = await started();
    await member({ url: () => url });
    const ann = async () => (await run('accounts list', { q: 'ann@' }))[0];
    const operator = page.getByLabel('Operator: may');
    await open('accounts');
    await press(page, 'Change op@example.org');
    await operator.uncheck();
    await press(page, 'Change');
    await page.getByRole('dialog').getByRole('alert').waitFor();
    await press(page, 'Cancel');
    await ask('Change ann@example.org', async () => {
      await field('Requests a day').fill('unlimited');
      await field('Audience').selectOption('Internal');
    });
    expect(await ann()).toMatchObject({ has_own_limits: true, audience: 'internal' });
    await page.getByText('own limits', { exact: true }).waitFor();
    await ask('Change ann@example.org', async () => {
      await field("Go back to the plan's own limits").check();
      await operator.check();
    });
    expect(await ann()).toMatchObject({ has_own_limits: false, operator: true });
    await page.getByRole('row', { name: /ann@.*operator/ }).waitFor();
    await ask('Change ann@example.org', () => operator.uncheck());
    expect((await ann()).operator).toBe(false);

    await ask('Invite someone', () => field('E-mail address').fill('new@example.org'));
    await press(page, 'Done');
    await ask('Withdraw the link for new@example.org');
    expect(await run('invitations list')).toEqual([]);

    await open('keys');
    await ask('Create a key', async () => {
      await field('Kind').selectOption('admin');
      await field('What it is for').fill('scripts');
    });
    const key = await page.locator('dialog pre').textContent();
    await press(page, 'Done');
    expect((await call(`${url}/v1/admin/overview`, key)).status).toBe(200);
    await ask('Rotate scripts', () => field('The old key still works for').selectOption('No time at all'));
    await eventually(async () => (await call(`${url}/v1/admin/overview`, key)).status).toBe(401);

    const { token } = await run('sensors add', { name: 'office' });
    await open('sensors');
    await ask('Change office', () => field('New listings an hour').fill('0'));
    await ask('Rotate office');
    expect(await run('sensors list')).toMatchObject([{ hourly_listings: 0 }]);
    await eventually(
      async () => (await call(`${url}/v1/reports`, token, { method: 'POST', body: '{"batch_id":"1"}' })).status,
    ).toBe(401);
  });
});
