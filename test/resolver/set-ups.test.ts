// The three ways to protect a network, each from the dashboard's own instructions, on hosts in network namespaces.
import { chmodSync, writeFileSync } from 'node:fs';
import { join as joinPath } from 'node:path';
import { chromium } from 'playwright-core';
import { describe, expect, onTestFinished, test } from 'vitest';
import { programPath } from '../../harness/programs.js';
import { browser, join, picture, press, seen } from '../support/browser.js';
import { reefbell } from '../support/command.js';
import { host } from '../support/host.js';
import { lacksNamespaces, lacksProgram } from '../support/needs.js';
import { tempDir, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';
import { certificate, OPEN } from './support.js';

const [ROUTER, BOX, LAPTOP, PROVIDER, OFFICE] = [
  '192.168.1.1',
  '192.168.1.2',
  '192.168.1.10',
  '198.51.100.1',
  '198.51.100.2',
];
const DNSMASQ = [
  '--no-daemon',
  '--conf-file=/dev/null',
  '--no-resolv',
  '--no-hosts',
  '--bind-interfaces',
  `--address=/test/${OPEN}`,
];

/** An office behind a NAT router, and a provider on the other side of the router. */
async function office() {
  const [router, box, laptop, provider] = [await host(), await host(), await host(), await host()];
  router.ip('link add lan type bridge');
  for (const [name, machine, address] of [
    ['box', box, BOX],
    ['laptop', laptop, LAPTOP],
    ['wan', provider, PROVIDER],
  ]) {
    router.ip(`link add ${name} type veth peer name wire netns ${machine.pid}`);
    router.ip(`link set ${name} up${name === 'wan' ? '' : ' master lan'}`);
    for (const line of [`address add ${address}/24 dev wire`, 'link set wire up']) machine.ip(line);
    if (name !== 'wan') machine.ip(`route add default via ${ROUTER}`);
  }
  for (const line of [`address add ${ROUTER}/24 dev lan`, `address add ${OFFICE}/24 dev wan`, 'link set lan up'])
    router.ip(line);
  await router.run('sh', ['-c', 'echo 1 > /proc/sys/net/ipv4/ip_forward']);
  await router.run('nft', [
    '-f',
    tempFile('table ip nat { chain out { type nat hook postrouting priority 100; oifname "wan" masquerade; }; }\n'),
  ]);
  router.start(programPath('dnsmasq'), [
    ...DNSMASQ,
    `--listen-address=${ROUTER}`,
    `--host-record=laptop.lan,${LAPTOP}`,
    '--local=/com/',
  ]);
  for (const machine of [box, laptop]) await eventually(() => machine.dig(`@${ROUTER}`, 'x.test')).toContain(OPEN);

  /** A script that starts a browser on the laptop, with that DNS server. */
  function browserScript(dnsServer, program = 'chromium-headless-shell') {
    const inner = `mount --bind ${tempFile(`nameserver ${dnsServer}\n`)} /etc/resolv.conf && exec ${programPath(program)} "$@"`;
    const script = tempFile(
      `#!/bin/sh\nexec nsenter --target ${laptop.pid} --net unshare --mount sh -c '${inner}' sh "$@"\n`,
    );
    chmodSync(script, 0o755);
    return script;
  }
  const cli = reefbell();
  const list = (name, type = 'botnet') => cli.json('import', tempFile(name), '--type', type);
  return { router, box, laptop, provider, cli, list, browserScript };
}

/** Signs a customer up, puts them on a paid plan, and opens their first profile. */
async function customer({ cli, browserScript }, dnsServer) {
  const page = await (await browser(browserScript(dnsServer)))();
  await join(page, `http://${PROVIDER}:8480/sign-up`, 'ann@example.org');
  await cli.json('accounts', 'set', 'ann@example.org', '--plan', 'pro');
  await page.goto(`http://${PROVIDER}:8480/profiles`);
  await page.getByLabel("Network's name").fill('Head office');
  await press(page, 'Add a profile');
  return page;
}

async function testDevice(page, result) {
  await press(page, 'Is this device protected?');
  await seen(page, `This device is ${result}`);
}

const shown = (page, label) => page.locator(`pre[data-label="${label}"]`).textContent();
const programs = ['dnsmasq', 'dig', 'kdig', 'curl', 'nft', 'chromium', 'chromium-headless-shell'];

describe.skipIf(programs.some(lacksProgram) || lacksNamespaces())('protecting a network', () => {
  test('an office runs one command, and sees which device asked', async () => {
    const { box, laptop, provider, cli, list, browserScript } = await office();
    const { operator_link, filter } = await box.serve(
      cli.data,
      '--host',
      '0.0.0.0',
      '--filter',
      '0.0.0.0:53',
      '--upstream',
      ROUTER,
    );
    expect(filter).toBe(`${BOX}:53`);
    const newPage = await browser(browserScript(BOX));
    const page = await newPage();
    await join(page, operator_link.replace('127.0.0.1', BOX), 'op@example.org');
    await page.goto(`http://${BOX}:8480/profiles`);
    await page.getByRole('link', { name: 'local', exact: true }).click();
    expect(await shown(page, "the resolver's address")).toBe(BOX);
    await testDevice(page, 'protected');
    await picture(page, 'protect-home');

    expect(await laptop.dig(`@${BOX}`, 'c2.test')).toContain(OPEN);
    expect(await laptop.dig(`@${BOX}`, 'laptop.lan')).toContain(LAPTOP);
    await list('supplier.test', 'phishing');
    await list('c2.test');
    provider.ip(`route add default via ${OFFICE}`);

    expect(await provider.dig(`@${BOX}`, 'x.test')).toContain('REFUSED');

    const [link] = /http:[^\s)]+/.exec(await laptop.dig(`@${BOX}`, 'www.supplier.test'));
    const user = await newPage();
    await user.goto(link);
    await seen(user, 'because supplier.test is listed as phishing');
    await user.getByLabel('Why you need it').fill('Our <b>supplier</b>');
    await picture(user, 'blocked');
    await press(user, 'Ask to allow it');
    await seen(user, 'has been asked');

    await page.getByRole('link', { name: 'Activity' }).click();
    await page.getByRole('heading', { name: `laptop.lan (${LAPTOP})` }).waitFor();
    await seen(page, 'Our <b>supplier</b>');
    await picture(page, 'activity');
    await press(page, 'Allow www.supplier.test');
    await seen(page, 'allowed now');
    expect(await laptop.dig(`@${BOX}`, 'www.supplier.test')).toContain(OPEN);
    await page.goto(`http://${BOX}:8480/alerts`);
    await page.locator('li', { hasText: 'c2.test' }).getByText(`laptop.lan (${LAPTOP})`).waitFor();
    await picture(page, 'alerts-devices');
  });

  test('with the dashboard on loopback, devices can open the reason for a block and nothing else', async () => {
    const { box, laptop, provider, cli, list, browserScript } = await office();
    await list('bad.test');
    await box.serve(cli.data, '--filter', '0.0.0.0:53', '--upstream', ROUTER);
    const [link] = /http:[^\s)]+/.exec(await laptop.dig(`@${BOX}`, 'bad.test'));
    const user = await (await browser(browserScript(BOX)))();
    await user.goto(link);
    await press(user, 'Ask to allow it');
    await seen(user, 'has been asked');
    await picture(user, 'blocked-asked');
    const status = (from, url) =>
      from.run('curl', ['-s', '-o', '/dev/null', '-w', '%{http_code}', '--path-as-is', url]);
    for (const path of ['/sign-in', '/blocklist.txt', '/v1/threats/recent', '/app/own/profiles', '/assets/../sign-in'])
      expect(await status(laptop, new URL(link).origin + path), path).toBe('404');
    expect(await status(laptop, `http://${BOX}:8480/`)).toBe('000');
    provider.ip(`route add default via ${OFFICE}`);
    expect(await status(provider, link)).toBe('404');
  });

  test("a customer's site runs the line from its profile's page", async () => {
    const site = await office();
    const { box, laptop, provider, cli, list } = site;
    await list('bad.test');
    await provider.serve(cli.data, '--host', '0.0.0.0');
    const page = await customer(site, BOX);
    await testDevice(page, 'not protected');
    await page.getByLabel("Your router's address").fill(ROUTER);
    await press(page, 'Make the command');
    const line = await page.getByText(/^reefbell sensor/).textContent();
    await picture(page, 'protect-site');
    await page.keyboard.press('Escape');
    box.start('sh', ['-c', `exec node ${line.replace('reefbell', joinPath(process.cwd(), 'bin/reefbell.js'))}`], {
      cwd: tempDir(),
    });
    await eventually(() => laptop.dig(`@${BOX}`, 'bad.test')).toContain('Listed as botnet');
    expect(await laptop.dig(`@${BOX}`, '+tcp', 'x.test')).toContain(OPEN);
    await page.reload();
    await testDevice(page, 'protected');
  });

  test("a router and a roaming laptop use the provider's resolver", async () => {
    const site = await office();
    const { router, laptop, provider, cli, list, browserScript } = site;
    await list('bad.test');
    const own = certificate();
    provider.start(programPath('dnsmasq'), [...DNSMASQ, '--listen-address=127.0.0.1', '--port=5353']);
    const encrypted = ['--filter-tls', '0.0.0.0', '--filter-https', '0.0.0.0', ...own.flags];
    await provider.serve(
      cli.data,
      '--host',
      '0.0.0.0',
      '--filter',
      '0.0.0.0:53',
      '--upstream',
      '127.0.0.1:5353',
      ...encrypted,
    );
    const page = await customer(site, PROVIDER);
    await press(page, 'A router or a device');
    await seen(page, 'sees every name that these devices look up');
    const server = await shown(page, "the lines for the router's DNS server");
    expect(await router.dig(`@${server}`, 'x.test')).toContain('REFUSED');
    await press(page, 'Link the address I am calling from');
    await seen(page, `${OFFICE} is linked`);
    expect(await router.dig(`@${server}`, 'bad.test')).toContain('Listed as botnet');
    await testDevice(page, 'protected');
    await picture(page, 'protect-router');
    await press(page, 'Unlink');
    await eventually(() => router.dig(`@${server}`, 'x.test')).toContain('REFUSED');
    const renewal = await shown(page, 'the lines for renewing the link');
    expect(await router.run('sh', ['-c', renewal])).toContain(OFFICE);
    expect(await router.dig(`@${server}`, 'x.test')).toContain(OPEN);

    await press(page, 'Android');
    await page.getByLabel("The device's name").fill('Sales phone');
    const name = await shown(page, 'the lines for Private DNS');
    expect(
      await laptop.run('kdig', [`@${PROVIDER}`, `+tls-ca=${own.cert}`, `+tls-hostname=${name}`, 'bad.test']),
    ).toContain('Listed as botnet');

    await press(page, 'macOS and iOS');
    await page.getByLabel("The device's name").fill('R&D laptop');
    await picture(page, 'protect-apple');
    const download = await page.getByRole('link', { name: 'Download the configuration profile' }).getAttribute('href');
    const read =
      'import plistlib, sys; print(plistlib.loads(sys.stdin.buffer.read())["PayloadContent"][0]["DNSSettings"]["ServerURL"])';
    const inProfile = await laptop.run('python3', ['-c', read], await laptop.run('curl', ['-s', download]));
    await press(page, 'Chrome');
    const address = await shown(page, 'the lines for the DoH address');
    expect(inProfile.trim()).toBe(address);

    // A whole Chromium, with the address where its settings page saves it.
    const settings = tempDir();
    writeFileSync(
      joinPath(settings, 'Local State'),
      JSON.stringify({ dns_over_https: { mode: 'secure', templates: address.replace('dns.example.test', PROVIDER) } }),
    );
    const args = ['--ignore-certificate-errors', '--no-proxy-server'];
    const roaming = await chromium.launchPersistentContext(settings, {
      executablePath: browserScript(ROUTER, 'chromium'),
      args,
    });
    onTestFinished(() => roaming.close());
    const devices = async () => (await cli.json('alerts', 'list')).data[0]?.devices.map((device) => device.name).sort();
    await eventually(
      async () => (await roaming.pages()[0].goto('http://bad.test/').catch(String)) && devices(),
    ).toEqual(['R&D laptop', 'sales-phone']);
  });
});
