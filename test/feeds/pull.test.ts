import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DAY, MINUTE } from '../../src/core/time.js';
import { download } from '../../src/feeds/download.js';
import { runMaintenance } from '../../src/jobs/maintenance.js';
import { readState } from '../../src/store/state.js';
import { names } from '../support/temp.js';
import { redirectTo, web } from '../support/web.js';
import { subscribed } from './subscribed.js';

test('a feed is followed: additions are listed, drops expire, and the rest is not written', async () => {
  const { pull, threats, store, pass, ingest, listed } = await subscribed(names(12_000));
  const before = await readState(store);
  expect(await pull(['# today', ...names(12_000).reverse()])).toMatchObject({
    changed: 0,
    dropped: 0,
    entries: 12_000,
  });
  expect(await readState(store)).toEqual({ ...before, sourcesVersion: expect.any(Number) });

  const next = [...names(12_000).filter((_, index) => index % 1000 !== 0), 'a.bad.test', 'z.bad.test'];
  expect(await pull(next)).toMatchObject({ changed: 2, dropped: 12 });
  expect((await threats()).filter((threat) => threat.status === 'expired')).toHaveLength(12);
  pass(100 * DAY);
  await pull(next);
  await runMaintenance(ingest);
  expect(await listed()).toEqual(next.sort());
});

test('a feed can change its mind about a confidence or an address', async () => {
  const { pull, listed, store, clock } = await subscribed(
    'domain,ip,confidence\na.bad.test,203.0.113.1,90\nb.bad.test,,90',
  );
  expect(await pull('domain,ip,confidence\na.bad.test,203.0.113.2,90\nb.bad.test,,40')).toMatchObject({ changed: 2 });
  expect(await listed()).toEqual(['a.bad.test']);
  const live = await store.query.selectFrom('links').select('address').where('expiresAt', '>', clock()).execute();
  expect(live).toEqual([{ address: '203.0.113.2' }]);
});

test('pulls are conditional, and send the header to its own origin alone', async () => {
  const other = await web({
    '/real': (response) =>
      response.writeHead(200, { etag: '"1"', 'content-encoding': 'gzip' }).end(gzipSync('a.bad.test')),
  });
  const { pull, site, listed } = await subscribed(redirectTo(`${other.url}/real`), { header: 'Auth-Key: secret' });
  expect(site.requests[0].headers['auth-key']).toBe('secret');
  expect(other.requests[0].headers).not.toHaveProperty('auth-key');
  expect(await pull((response) => response.writeHead(304).end())).toMatchObject({ entries: 1, changed: 0 });
  expect(site.requests[1].headers['if-none-match']).toBe('"1"');
  expect(await listed()).toEqual(['a.bad.test']);
});

const other = names(40, 'other').join('\n');
/** States no length, so only the closing of the connection ends the body. */
function untilClosed(bodyOf) {
  let count = 0;
  return (response) => response.socket.end(`HTTP/1.0 200 OK\r\n\r\n${bodyOf(count++)}`);
}
const bomb = Buffer.concat(Array(65).fill(gzipSync(Buffer.alloc(2 ** 24, 'a.bad.test\n'))));
test.each([
  ['an error status', (response) => response.writeHead(500).end(other), /500/],
  ['a partial answer', (response) => response.writeHead(206).end(other), /206/],
  ['an empty body', '', /empty/],
  ['only comments', '# nothing', /no usable entries/],
  ['a web page', '<!doctype html><p>see a.bad.test</p>', /web page/],
  ['a JSON error', '{"error":"quota"}', /quota/],
  [
    'a cut-off body',
    (response) => response.writeHead(200, { 'content-length': 9000 }).write(other, () => response.destroy()),
    /cut off/,
  ],
  ['cut-off chunks', (response) => response.write(other, () => response.destroy()), /cut off/],
  ['a body that its connection ends in mid-line', untilClosed(() => other.slice(0, -5)), /cut off/],
  [
    'a body that its connection ends at another line each time',
    untilClosed((count) => `${names(30 + count).join('\n')}\n`),
    /two downloads differ/,
  ],
  ['a cut-off archive', gzipSync(other).subarray(0, -9), /cut off/],
  ['a time-out', (response) => response.write(other), /timed out/, { timeout: 300 }],
  ['a bomb', bomb, /1 GB/],
  ['a redirect loop', redirectTo('/f'), /too many redirects/],
  ['a redirect to a file', redirectTo('file:///etc/hosts'), /not http/],
  ['the loss of more than half', names(9), /11 of its 20 entries.*--force/],
])('%s changes nothing and says why', async (_, page, message, options = {}) => {
  const { pull, store, feed } = await subscribed(names(20));
  const before = await readState(store);
  await expect(pull(page, options)).rejects.toThrow(message);
  expect(await readState(store)).toEqual({ ...before, sourcesVersion: expect.any(Number) });
  expect(await feed()).toMatchObject({ entries: 20, failures: 1, lastError: expect.stringMatching(message) });
  await pull(names(20));
  expect(await feed()).toMatchObject({ failures: 0, lastError: null });
});

test('a whole body that only its connection ends is read', async () => {
  const { pull } = await subscribed(names(20));
  expect(await pull(untilClosed(() => `${names(15).join('\n')}\n`))).toMatchObject({ dropped: 5 });
  expect(await pull(untilClosed(() => JSON.stringify(names(16))))).toMatchObject({ entries: 16 });
});

test('--force accepts a large loss, of threats or of protection', async () => {
  const threats = await subscribed(names(20));
  expect(await threats.pull(names(2), { force: true })).toMatchObject({ dropped: 18 });

  const { pull, add, listed } = await subscribed(names(20), { protects: 'site' });
  await add(['x.n19.bad.test']);
  await expect(pull(names(2))).rejects.toThrow(/--force/);
  expect(await listed()).toEqual([]);
  await pull(names(2), { force: true });
  expect(await listed()).toEqual(['x.n19.bad.test']);
});

test('a feed of recent entries removes nothing; what leaves it ages from its last sight', async () => {
  const { pull, listed, pass, ingest } = await subscribed(names(20), { recentOnly: 1, type: 'phishing' });
  pass(10 * DAY);
  await pull(names(20));
  await pull(['new.bad.test']);
  pass(13 * DAY);
  await runMaintenance(ingest);
  expect(await listed()).toHaveLength(21);
  pass(DAY);
  await runMaintenance(ingest);
  expect(await listed()).toEqual(['new.bad.test']);
});

test('failures back off, and Retry-After is honoured', async () => {
  const { pull, feed, clock } = await subscribed(names(3));
  const waitAfter = async (headers) => {
    await pull((response) => response.writeHead(429, headers).end()).catch(() => undefined);
    return Math.floor(((await feed()).nextPullAt - clock()) / MINUTE);
  };
  expect([await waitAfter({}), await waitAfter({}), await waitAfter({})]).toEqual([1, 2, 4]);
  expect(await waitAfter({ 'retry-after': '7200' })).toBeGreaterThanOrEqual(120);
});

test('a proxy is used, and a public feed may not redirect to a private address by number or by name', async () => {
  const inside = await web({ '/secret': 'a.bad.test' });
  const proxy = await web({
    'http://feed.example/list': 'a.bad.test',
    'http://feed.example/number': redirectTo(`${inside.url}/secret`),
    'http://feed.example/name': redirectTo(`http://inside.example:${inside.port}/secret`),
  });
  vi.stubEnv('http_proxy', proxy.url).stubEnv('no_proxy', 'inside.example,127.0.0.1');
  onTestFinished(() => vi.unstubAllEnvs());
  const lookup = (_host, options, done) =>
    done(null, options.all ? [{ address: '127.0.0.1', family: 4 }] : '127.0.0.1', 4);
  const get = (url) => download(url, { header: null, timeout: MINUTE, clock: Date.now, lookup });

  await (await get('http://feed.example/list')).file.close();
  await expect(get('http://feed.example/number')).rejects.toThrow(/private address/);
  await expect(get('http://feed.example/name')).rejects.toThrow(/private address/);
  expect(inside.requests).toEqual([]);
  await (await get(`http://inside.example:${inside.port}/secret`)).file.close();
  expect(inside.requests).toHaveLength(1);
});
