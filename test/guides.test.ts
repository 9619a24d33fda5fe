// Runs each guide's commands as the page gives them, and compares their output with the page's. The commands run on a
// machine with a network of its own, so the pages' ports and private addresses work unchanged. The steps in the browser
// are followed by test/resolver/set-ups.test.ts and test/dashboard/teams.test.ts.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { describe, expect, test, vi } from 'vitest';
import { programPath } from '../harness/programs.js';
import { certificate, OPEN } from './resolver/support.js';
import { reefbell } from './support/command.js';
import { FEED_STAND_INS } from './support/feed-stand-ins.js';
import { blocksOf, expectShown, GUIDES, guideText } from './support/guide.js';
import { host } from './support/host.js';
import { lacksNamespaces, lacksProgram } from './support/needs.js';
import { tempDir, tempFile } from './support/temp.js';
import { eventually } from './support/world.js';

const [ROUTER, MACHINE, SERVICE, OUTSIDE] = [
  '192.168.1.1',
  '192.168.1.2',
  'http://127.0.0.1:8480',
  'http://127.0.0.1:8000',
];

/** Stands in for every web site that a guide names, and prints the body of each request, such as a webhook's. */
const WEB_SERVER = `
  const pages = ${JSON.stringify({ ...FEED_STAND_INS, '/new-domains.txt': 'flowers.test\n' })};
  require('node:http').createServer((request, response) => {
    request.pipe(process.stdout, { end: false });
    response.writeHead(request.method === 'POST' || request.url in pages ? 200 : 404).end(pages[request.url]);
  }).listen(8000, '127.0.0.1', () => console.log('Listening'));`;

/** The real `npm start` would also build, which would replace the files that other tests are running. */
const PROGRAMS = {
  npm: '[ "$1" = start ] || exit 1; shift; [ "$1" = -- ] && shift; npm_command=start exec reefbell serve "$@"',
  npx: 'npm_command=exec exec "$@"',
  sudo: 'exec "$@"',
};

/** Reefbell's folder, as far as the guides use it. */
function folder() {
  const path = tempDir();
  for (const name of ['bin', 'node_modules']) mkdirSync(join(path, name));
  symlinkSync(resolve('bin/reefbell.js'), join(path, 'bin/reefbell'));
  symlinkSync(resolve('.'), join(path, 'node_modules/reefbell'));
  symlinkSync(resolve('examples'), join(path, 'examples'));
  for (const [name, script] of Object.entries(PROGRAMS))
    writeFileSync(join(path, 'bin', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return path;
}

/** A machine beside a router that resolves names under `.test`. Neither has a route to anywhere else. */
async function reader() {
  const [router, machine, cwd, cli] = [await host(), await host(), folder(), reefbell()];
  router.ip(`link add lan type veth peer name lan netns ${machine.pid}`);
  for (const [one, address] of [
    [router, ROUTER],
    [machine, MACHINE],
  ])
    for (const line of [`address add ${address}/24 dev lan`, 'link set lan up']) one.ip(line);
  const dnsmasq = '--no-daemon --conf-file=/dev/null --no-resolv --no-hosts'.split(' ');
  router.start(programPath('dnsmasq'), [...dnsmasq, `--address=/test/${OPEN}`]);
  const outside = machine.start(process.execPath, ['--eval', WEB_SERVER]);
  await eventually(() => outside.stdout).toContain('Listening');
  await eventually(() => machine.dig(`@${ROUTER}`, 'x.test')).toContain(OPEN);
  const env = {
    PATH: `${join(cwd, 'bin')}:${process.env.PATH}:/usr/sbin`,
    REEFBELL_DATA: cli.data,
    REEFBELL_CATALOGUE_MIRROR: OUTSIDE,
  };
  const asOnThePage = (printed) => printed.replaceAll(cli.data, '/home/you/.local/share/reefbell');

  /** Starts a command that goes on running, and waits until it has printed what the page shows. */
  async function start({ text, output }) {
    const running = machine.start('bash', ['-c', `exec ${text}`], { cwd, env });
    const printed = () => asOnThePage(running.stdout + running.stderr);
    await eventually(printed).toMatch(/^(?:Reefbell is listening|Filtering DNS)/m);
    if (output) await vi.waitFor(() => expectShown(printed(), output), { timeout: 60_000 });
    if (text.includes('reefbell sensor')) return;
    env.KEY = /sk_live_\w+/.exec(readFileSync(join(cli.data, 'first-start.txt'), 'utf8'))[0];
  }

  /** A change may take two seconds to reach the server, so a request is repeated until its answer is the page's. */
  async function run({ text, output }, on) {
    const attempt = async () => {
      const running = on.start('bash', ['-e', '-c', text], { cwd, env });
      running.child.stdin.end();
      expect(await running.exit, `${text}${running.stdout}${running.stderr}`).toBe(0);
      if (output) expectShown(asOnThePage(running.stdout), output);
    };
    await (/^(?:curl|node) /.test(text) ? vi.waitFor(attempt, { timeout: 60_000, interval: 500 }) : attempt());
  }

  /** `swaps` replace the placeholders that a reader would replace. */
  async function follow(blocks, swaps = []) {
    expect(blocks).not.toEqual([]);
    for (const block of blocks) {
      const text = swaps.reduce((command, [from, to]) => command.replace(from, to), block.text);
      if (block.language === 'js') writeFileSync(join(cwd, 'check.mjs'), text);
      else if (block.language !== 'sh') throw new Error(`No command prints this block:\n${text}`);
      else if (/^(?:npm start|reefbell (?:serve|sensor) )/.test(text)) await start({ ...block, text });
      // The router stands in for another device, whose DNS server DHCP has set.
      else if (text.startsWith('dig ')) await run({ ...block, text: text.replace(' ', ` @${MACHINE} `) }, router);
      else await run({ ...block, text }, machine);
    }
  }
  return { router, machine, cli, outside, follow };
}

const SET_UPS = ['A home or an office', "A customer's site", 'For the provider'];
const [HOME, SITE, PROVIDER] = SET_UPS.map((heading) =>
  blocksOf('protect-a-network').filter((block) => block.heading === heading),
);

test('each block of the guide to protecting a network belongs to a set-up that is followed below', () => {
  expect([...HOME, ...SITE, ...PROVIDER]).toEqual(blocksOf('protect-a-network'));
});

test.each(GUIDES)('each button and page that %s names in bold is in the dashboard', (name) => {
  const dashboard = globSync('web/**/*.{ts,tsx}')
    .map((file) => readFileSync(file, 'utf8').replace(/\s+/g, ' '))
    .join('\n');
  const labels = [...guideText(name).matchAll(/\*\*(.{1,40}?)[.,]?\*\*/g)].map(([, label]) => label);
  expect(labels.filter((label) => !dashboard.includes(label))).toEqual([]);
});

const NEEDED = ['dnsmasq', 'dig', 'kdig', 'curl', 'sysctl'];

describe.skipIf(NEEDED.some(lacksProgram) || lacksNamespaces())('the guides', () => {
  test('protect a home or an office', async () => {
    const { router, follow } = await reader();
    await follow(HOME);
    await eventually(() => router.dig(`@${MACHINE}`, 'feed.test')).toContain('Listed as malware');
    expect(await router.dig(`@${MACHINE}`, 'x.test')).toContain(OPEN);
  });

  test("protect a customer's site", async () => {
    const { router, machine, cli, follow } = await reader();
    await cli.json('import', tempFile('bad.test'), '--type', 'botnet');
    const { token } = await cli.json('sensors', 'add', 'site', '--email', 'ann@example.org');
    await machine.serve(cli.data);
    await follow(SITE, [
      ['https://threats.example.org', SERVICE],
      ['sn_...', token],
    ]);
    await eventually(() => router.dig(`@${MACHINE}`, 'bad.test')).toContain('Listed as botnet');
    expect(await router.dig(`@${MACHINE}`, 'x.test')).toContain(OPEN);
  });

  test("resolve for customers' devices, and not for the provider's neighbours", async () => {
    const { router, cli, follow } = await reader();
    const { cert, key } = certificate();
    await follow(PROVIDER, [
      [/tls:\/\/\S+/, ROUTER],
      ['fullchain.pem', cert],
      ['privkey.pem', key],
    ]);
    const { resolver_id } = await cli.json('profiles', 'add', 'Office');
    const overTls = [`+tls-ca=${cert}`, `+tls-hostname=${resolver_id}.dns.example.test`];
    await eventually(() => router.run('kdig', [`@${MACHINE}`, ...overTls, 'feed.test'])).toContain('Listed as malware');
    expect(await router.dig(`@${MACHINE}`, 'x.test')).toContain('REFUSED');
  });

  test("protect your customers' networks", async () => {
    const { machine, cli, follow } = await reader();
    const [starting, ...others] = blocksOf('protect-your-customers').filter(({ language }) => language === 'sh');
    await follow([starting]);
    const form = JSON.stringify({ email: 'msp@example.org', password: 'correct horse battery' });
    const headers = ['-H', `origin: ${SERVICE}`, '-H', 'x-reefbell-dashboard: 1'];
    await machine.run('curl', ['-s', ...headers, '--json', form, `${SERVICE}/app/sign-up`]);
    expect(await cli.json('accounts', 'list')).toContainEqual(expect.objectContaining({ email: 'msp@example.org' }));
    await follow(others);
  });

  test('check links and addresses', async () => {
    await (await reader()).follow(blocksOf('check-links'));
  });

  test('watch your brand', async () => {
    const { outside, follow } = await reader();
    await follow(blocksOf('watch-your-brand'), [[/https:\/\/\w+\.example\.org/g, OUTSIDE]]);
    await eventually(() => outside.stdout).toMatch(/"watch\.match".*"harb0urbank\.test"/);
  });
});
