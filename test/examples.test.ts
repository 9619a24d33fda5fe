// Runs the shell examples of the README and the reference pages. Only addresses, secrets and the paths of other programs
// are swapped. test/guides.test.ts runs the guides.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { freePort } from '../harness/ports.js';
import { launch, reefbell } from './support/command.js';
import { FEED_STAND_INS } from './support/feed-stand-ins.js';
import { GUIDES } from './support/guide.js';
import { lacksCommit, lacksProgram } from './support/needs.js';
import { RELEASES } from './support/release.js';
import { tempDir } from './support/temp.js';
import { web } from './support/web.js';

/** These install, or are what runs this test. */
const NOT_RUN = /^(?:\w+=\S+ )?(?:npm|\.ci\/run|apt-get|\.ci\/install)\b/;
const FILES = {
  'list.txt': 'list.test\n',
  'partner.csv': 'domain,type\npartner.test,phishing\n',
  'export.csv': 'Seen as,Seen at\nexport.test,mail.test\n',
  'query.log': 'Jan  4 08:12:40 dnsmasq[1]: query[A] c2.test from 192.168.1.10\n',
};

const git = (...args) => execFileSync('git', args, { encoding: 'utf8' });

/** `page` is a path, or `COMMIT:PATH` for a page as a release had it. */
function commandsOf(page) {
  const text = page.includes(':') ? git('show', page) : readFileSync(page, 'utf8');
  const blocks = [...text.matchAll(/^```sh\n([\s\S]*?)^```/gm)];
  return blocks
    .flatMap(([, block]) => block.replaceAll('\\\n', '').trim().split('\n'))
    .filter((line) => !NOT_RUN.test(line));
}

/** Stands in for the catalogue's feeds, and for any other site that an example names. */
function outside() {
  return web({ ...FEED_STAND_INS, '/bad.csv.gz': gzipSync(FILES['partner.csv']) });
}

function workplace() {
  const folder = tempDir();
  mkdirSync(join(folder, 'bin'));
  symlinkSync(resolve('bin/reefbell.js'), join(folder, 'bin/reefbell'));
  symlinkSync(resolve('examples'), join(folder, 'examples'));
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(folder, name), text);
  return folder;
}

const pages = ['README.md', ...readdirSync('docs').map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith('.md') && !GUIDES.includes(basename(page, '.md')) && commandsOf(page).length > 0,
);

/** Users' scripts may follow an earlier manual, so its pages are run too if they have a command that today's lack. */
function releasedPages(commit) {
  if (lacksCommit(commit)) return [];
  const bare = (line) => line.replace(/ +# .*/, '');
  const today = pages.flatMap(commandsOf).map(bare);
  return git('ls-tree', '--name-only', commit, 'README.md', 'docs/')
    .split('\n')
    .filter((path) => path.endsWith('.md'))
    .map((path) => `${commit}:${path}`)
    .filter((page) => commandsOf(page).some((line) => !today.includes(bare(line))));
}

const allPages = [...pages, ...releasedPages(RELEASES['0.2'])];

test.skipIf(lacksProgram('dig') || lacksProgram('curl')).each(allPages)('the commands of %s work', async (page) => {
  const [cli, cwd, site, dnsPort] = [reefbell(), workplace(), await outside(), await freePort()];
  const commands = commandsOf(page);
  const serving = commands.find((line) => line.startsWith('reefbell serve '));
  const server = await cli.serve(
    serving
      ?.replace(/0\.0\.0\.0:5300/, `127.0.0.1:${dnsPort}`)
      .split(' ')
      .slice(2),
  );
  const text = commands.join('\n');
  const ifUsed = (word, ...args) => (text.includes(word) ? cli.json(...args) : {});
  const [{ email }] = await cli.json('accounts', 'list');
  const { key: adminKey } = await ifUsed('ADMIN_KEY', 'keys', 'create', '--email', email, '--admin');
  const { token } = await ifUsed('--state', 'sensors', 'add', 'example');
  const { tsig, zone } = await ifUsed('AXFR', 'profiles', 'add', 'example');
  // Only an operator's webhook may point at loopback.
  await ifUsed('--email ann@', 'keys', 'create', '--email', 'ann@example.org');
  await ifUsed('--email ann@', 'accounts', 'set', 'ann@example.org', '--operator');
  if (text.includes('reefbell hits'))
    commands.unshift(
      'reefbell sensor --server https://threats.example.org --token sn_... --state ./sensor-ID query.log',
    );

  const swaps = [
    [/ +# .*|^npx /g, ''],
    [/https:\/\/threats\.example\.org|http:\/\/127\.0\.0\.1:8480/g, server.url],
    [/https:\/\/(?:\w+\.)?example\.org/g, site.url],
    ['sn_...', token],
    [/\/var\/log\/\S+/, 'query.log'],
    [/--output \/\S+\//, '--output '],
    [/--reload '[^']+'/, '--reload true'],
    [/^reefbell (?:sync|sensor) /, '$&--once '],
    [/^curl -N /, 'curl -I '],
    [/^curl /, 'curl --fail '],
    [
      /KEY_NAME:SECRET @\S+ -p 5300 ZONE (.*)/,
      `${tsig?.name}:${tsig?.secret} @127.0.0.1 -p ${dnsPort} ${zone} $1 | grep -w SOA`,
    ],
  ];
  const env = {
    PATH: `${join(cwd, 'bin')}:${process.env.PATH}`,
    KEY: server.key,
    ADMIN_KEY: adminKey,
    REEFBELL_DATA: cli.data,
    REEFBELL_CATALOGUE_MIRROR: site.url,
    // An address that no swap caught goes nowhere.
    https_proxy: 'http://127.0.0.1:9',
  };
  for (const written of commands.filter((line) => line !== serving)) {
    if (written.startsWith('reefbell restore')) await server.stop();
    const command = swaps.reduce((line, [from, to]) => line.replace(from, to), written);
    const running = launch('bash', ['-o', 'pipefail', '-c', command], { cwd, env });
    running.child.stdin.end();
    expect(await running.exit, `${written}\n${running.stdout}${running.stderr}`).toBe(0);
  }
});
