import { once } from 'node:events';
import { truncateSync } from 'node:fs';
import { request } from 'node:http';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { mail, workbook } from '../formats/made-documents.js';
import { launch, reefbell } from '../support/command.js';
import { lacksProgram } from '../support/needs.js';
import { tempDir, tempFile } from '../support/temp.js';
import { redirectTo, web } from '../support/web.js';
import { eventually } from '../support/world.js';

const MB = 2 ** 20;

/** Runs a command with 256 MB of heap and 30 seconds of processor time, which other programs' load doesn't use up. */
function capped(data, ...args) {
  const node = [process.execPath, '--max-old-space-size=256', 'bin/reefbell.js'];
  return launch('prlimit', ['--cpu=30', '--core=0', ...node, ...args, '--data', data]);
}

async function expectRefusal(running, cause) {
  const code = await running.exit;
  expect([code, running.stderr]).toEqual([1, expect.stringMatching(cause)]);
}

const lines = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join('\n');
const nested = (open, close, depth, inner = '') => open.repeat(depth) + inner + close.repeat(depth);
const ioc = (inner) => `<ioc xmlns="http://schemas.mandiant.com/2010/ioc">${inner}</ioc>`;
const page = (inner) => `<!doctype html>${inner}`;
const zippedCopies = (text, count) => Buffer.concat(Array(count).fill(gzipSync(text)));
const pastOneGigabyte = () => Buffer.concat([zippedCopies('a.test\r\n'.repeat(2 * MB), 64), gzipSync('\n')]);
/** An OpenIOC file in which one piece of markup takes 600 MB. */
const hugeMarkup = (start, end) => {
  const [before, after] = ioc(`${start}|${end}`).split('|');
  return Buffer.concat([gzipSync(before), zippedCopies('x'.repeat(20 * MB), 30), gzipSync(after)]);
};

describe.skipIf(['prlimit', 'zip'].some(lacksProgram))('just past a limit, with little memory and time', () => {
  test.each([
    ['1 GB after decompression', pastOneGigabyte, /larger than 1 GB/],
    ['two layers of compression', () => gzipSync(gzipSync(gzipSync('a.test'))), /compressed more than twice/],
    ['a line of 1 MB', () => `a.test\n${'a'.repeat(MB + 1)}\n`, /Line 2 is longer than 1 MB/],
    ['a JSON record of 16 MB', () => `[{"domain":"a.test","x":"${'x'.repeat(16.1 * MB)}"}]`, /larger than 16 MB/],
    [
      'a JSON record of 1,000,000 objects',
      () => `[{"domain":"a.test","x":[${'{},'.repeat((16 * MB) / 3)}1]}]`,
      /more than 1,000,000 objects/,
    ],
    ['JSON nested 64 deep', () => nested('[', ']', 65), /nested more than 64/],
    ['XML nested 200 deep', () => ioc(nested('<a>', '</a>', 200)), /nested more than 200/],
    ['an XML tag of 16 MB', () => hugeMarkup('<a b="', '"/>'), /larger than 16 MB/],
    ['an XML comment of 16 MB', () => hugeMarkup('<!--', '-->'), /larger than 16 MB/],
    ['HTML nested 500 deep', () => page(nested('<div>', '</div>', 501, 'a.test')), /nested more than 500/],
    ['a document of 50 MB', () => page('').padEnd(50 * MB + 1, 'x'), /50 MB at most/],
    [
      'a workbook of 200 MB',
      () => workbook({ A: [['a.test']] }, { 'xl/x.xml': Buffer.alloc(200 * MB) }),
      /more than 200 MB/,
    ],
  ])('an import is refused for %s', (_limit, content, cause) =>
    expectRefusal(capped(tempDir(), 'import', tempFile(content()), '--type', 'malware'), cause),
  );

  test('an import is refused for a plain file of 1 GB', () => {
    const path = tempFile('a.test\n');
    truncateSync(path, 1024 * MB + 1);
    return expectRefusal(capped(tempDir(), 'import', path, '--type', 'malware'), /larger than 1 GB/);
  });

  test('a mail that is attached more than 5 deep is left out, and the summary says why', async () => {
    let content = mail('deepest[.]test');
    for (let depth = 0; depth < 6; depth++) content = mail(`m${depth}[.]test`, { 'm.eml': content });
    const running = capped(tempDir(), 'import', tempFile(content), '--type', 'malware');
    expect([await running.exit, running.stdout]).toEqual([0, expect.stringContaining('more than 5 deep')]);
  });

  test('a protection list is refused for 2,000,000 entries', () => {
    const path = tempFile(lines(2_000_001, (at) => `${at + 1},s${at}.test`));
    return expectRefusal(capped(tempDir(), 'protect', path), /2,000,000 entries at most/);
  });

  const redirects = () => Object.fromEntries([0, 1, 2, 3, 4, 5].map((at) => [`/${at}`, redirectTo(`/${at + 1}`)]));
  test.each([
    ['5 redirects', '/0', () => ({ ...redirects(), '/6': 'a.test\n' }), /too many redirects/],
    ['1 GB after decompression', '/0', () => ({ '/0': pastOneGigabyte() }), /larger than 1 GB/],
    [
      'a manifest of 64 MB',
      '/manifest.json',
      () => ({ '/manifest.json': '{}'.padEnd(64 * MB + 1) }),
      /larger than 64 MB/,
    ],
  ])('a pull is refused for %s', async (_limit, path, pages, cause) => {
    const [cli, site] = [reefbell(), await web(pages())];
    await cli.json('feeds', 'add', 'f', site.url + path, '--type', 'malware');
    await expectRefusal(capped(cli.data, 'feeds', 'pull', 'f'), cause);
  });

  test('the server refuses each request with its cause, and goes on', async () => {
    const cli = reefbell();
    const account = ['keys', 'create', '--email', 'ann@example.org'];
    const { key } = await cli.json(...account, '--plan', 'enterprise');
    await cli.json('accounts', 'set', 'ann@example.org', '--operator');
    const { key: admin } = await cli.json(...account, '--admin');
    const { token } = await cli.json('sensors', 'add', 'site');
    const running = capped(cli.data, 'serve', '--port', '0', '--json');
    await eventually(() => running.stdout).toMatch(/^}/m);
    const { url } = JSON.parse(running.stdout);

    /** With no body but a stated length, the answer must come before anything is uploaded. */
    async function answerTo(path, secret, body = undefined, headers = {}) {
      const method = body === undefined ? 'GET' : 'POST';
      const sending = request(url + path, {
        method,
        agent: false,
        headers: { ...headers, authorization: `Bearer ${secret}` },
      });
      const [response] = await once(sending.on('error', () => undefined).end(body), 'response');
      return `${response.statusCode} ${Buffer.concat(await response.toArray())}`;
    }
    const batch = (reports) => JSON.stringify({ batch_id: `${reports.length}`, reports });
    const report = { domain: 'a.test', type: 'malware' };
    const addresses = Array.from({ length: 101 }, (_, at) => `203.0.113.${at}`);
    const cases = [
      [/^413 .*5000 items/, '/v1/reports', token, batch(Array(5001).fill(report))],
      [/^413 .*2 MB/, '/v1/reports', token, '', { 'content-length': 2 * MB + 1 }],
      [/^200 .*"accepted":0.*ips.*100/, '/v1/reports', token, batch([{ ...report, ips: addresses }])],
      [/^400 .*2 MB/, '/crowdsec/v1/alerts', token, gzipSync('[]'.padEnd(2 * MB + 1)), { 'content-encoding': 'gzip' }],
      [/^400 .*items.*1,?000/, '/v1/threats/lookup', key, JSON.stringify({ items: Array(1001).fill('a.test') })],
      [/^400 .*limit.*100\b/, '/v1/threats/recent?limit=101', key],
      [/^400 .*limit.*1,?000/, '/v1/threats/search?limit=1001', key],
      [/^431 .*16 KB/, `/v1/threats/url?url=${'a'.repeat(16 * 1024)}`, key],
      [/^413 .*1 GB/, '/v1/admin/imports', admin, '', { 'content-length': 1024 * MB + 1 }],
    ];
    for (const [answer, ...asked] of cases) expect(await answerTo(...asked)).toMatch(answer);
    expect(await answerTo('/readyz', key)).toMatch(/^200/);
  });
});
