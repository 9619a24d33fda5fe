import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { programPath } from '../../harness/programs.js';
import { reefbell } from '../support/command.js';
import { dnsmasq, rbldnsd, unbound } from '../support/dns.js';
import { recipe } from '../support/docs.js';
import { corpus, lacksCorpus, lacksProgram } from '../support/needs.js';
import { call } from '../support/service.js';
import { tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';

const ofLength = (length) => `${`${'x'.repeat(49)}.`.repeat(5).slice(255 - length)}test`.padStart(length, 'y');
const AWKWARD = [
  'under_score.test',
  '-edge-.test',
  'xn--bcher-kva.test',
  'xn--bad-.test',
  '1.2.3.4.test',
  'in.test',
  'rpz-ip.test',
  ofLength(218),
];
// With x.y.bad.test listed too, a format might leave a hole in bad.test's subdomains.
const BESIDE_DEEPER = ['y.bad.test', 'z.y.bad.test'];
const BLOCKED = [
  'bad.test',
  'www.deep.bad.test',
  ...BESIDE_DEEPER,
  ...AWKWARD.filter((name) => !name.startsWith('xn--bad')),
];

/** Only made-up names are ever asked for; the real ones are only loaded. */
async function listing() {
  const cli = reefbell();
  await cli.json(
    'import',
    tempFile(['bad.test', 'x.y.bad.test', 'ab--c.test', ofLength(219), ofLength(253), ...AWKWARD].join('\n')),
    '--type',
    'malware',
  );
  for (const file of ['urlhaus-2025-big.csv', 'phishing-database-active2.txt'])
    await cli.json('import', corpus(`feeds/${file}`), '--type', 'phishing');
  const { url } = await cli.serve();
  await eventually(async () => (await call(`${url}/blocklist.txt`)).text.split('\n').length).toBeGreaterThan(20_000);
  return { url, list: (format) => call(`${url}/v1/lists/${format}`) };
}

async function expectBlocking(ask) {
  for (const name of BLOCKED) expect([name, await ask(name)]).toEqual([name, 'ENOTFOUND']);
  for (const name of ['good.test', 'notbad.test']) expect(await ask(name)).toBe('192.0.2.1');
}

describe.skipIf(lacksCorpus() || ['dnsmasq', 'unbound', 'named-checkzone', 'rbldnsd'].some(lacksProgram))(
  'with real and awkward names',
  () => {
    test.each(['conf-file', 'servers-file'])('dnsmasq blocks from a %s', async (option) => {
      const { text, headers } = await (await listing()).list('dnsmasq');
      expect(text).not.toContain('ab--c');
      expect(Number(headers['x-reefbell-left-out'])).toBeGreaterThan(0);
      const { ask, running } = await dnsmasq(`--${option}=${tempFile(text)}`);
      await expectBlocking(ask);
      expect(await ask(ofLength(253))).toBe('ENOTFOUND');
      expect(running.stderr).not.toMatch(/bad |error/i);
    });

    test("Unbound fetches the RPZ by the docs' recipe, and BIND accepts the zone", async () => {
      const { url, list } = await listing();
      const { ask } = await unbound(recipe('Unbound', 'yaml', url));
      await expectBlocking(ask);
      expect([await ask('reefbell-check.invalid'), await ask('other.invalid')]).toEqual(['ENOTFOUND', '192.0.2.1']);
      const { text } = await list('rpz');
      expect([text.includes(ofLength(218)), text.includes(ofLength(219))]).toEqual([true, false]);
      const origin = `${'o'.repeat(28)}.rpz`;
      expect(execFileSync(programPath('named-checkzone'), [origin, tempFile(text)]).toString()).toMatch(
        /loaded serial \d+\nOK\n$/,
      );
    });

    test('rbldnsd lists names, their subdomains and the test entry', async () => {
      const { text } = await (await listing()).list('rbldnsd');
      const { ask, running } = await rbldnsd(`bl.test:dnset:${tempFile(text)}`);
      for (const name of BLOCKED) expect([name, await ask(name)]).toEqual([name, '127.0.0.2']);
      for (const name of ['good.test', 'notbad.test', 'invalid']) expect(await ask(name)).toBe('ENOTFOUND');
      expect(running.stdout + running.stderr).not.toMatch(/invalid|too long/i);
    });

    test('Unbound includes its own format', async () => {
      const { text } = await (await listing()).list('unbound');
      await expectBlocking((await unbound(`include: "${tempFile(text)}"`)).ask);
    });
  },
);

test.skipIf(lacksProgram('dnsmasq')).each(['the stream', 'polling'])(
  'by %s, sync has dnsmasq block what a sensor reports, until it is allowed',
  async (how) => {
    const cli = reefbell();
    const { url, key } = await cli.serve();
    const { token } = await cli.json('sensors', 'add', 'site');
    const file = tempFile('');
    const { ask, running } = await dnsmasq(`--servers-file=${file}`);
    const follows = how === 'polling' ? [] : ['--key', key, '--poll-interval', '1h'];
    const sync = cli.start([
      'sync',
      '--server',
      url,
      '--format',
      'dnsmasq',
      '--output',
      file,
      '--reload',
      `kill -HUP ${running.child.pid}`,
      ...follows,
    ]);
    await eventually(() => sync.stderr).toContain('Wrote');

    const body = JSON.stringify({ batch_id: '1', reports: [{ domain: 'new.test', type: 'botnet' }] });
    await call(`${url}/v1/reports`, token, { method: 'POST', body });
    await eventually(() => ask('www.new.test')).toBe('ENOTFOUND');
    await cli.json('allow', 'new.test');
    await eventually(() => ask('www.new.test')).toBe('192.0.2.1');
  },
);
