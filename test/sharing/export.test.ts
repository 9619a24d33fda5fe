import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { Client, ConnectionError } from '../../src/client/index.js';
import { reefbell } from '../support/command.js';
import { lacksCorpus } from '../support/needs.js';
import { expectValidStix, MIXED, numbered, sharingService, WAYS } from '../support/sharing.js';
import { tempDir } from '../support/temp.js';
import { web } from '../support/web.js';
import { eventually } from '../support/world.js';

const linesOf = (lines) =>
  lines
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
/** Enough that the sockets can't hold it all. */
const LONG = { families: [], tags: numbered(40, 'x'.repeat(150)), references: [] };

async function opened({ url }, key) {
  const [response] = await once(
    get(`${url()}/v1/export`, { agent: false, headers: { authorization: `Bearer ${key}` } }),
    'response',
  );
  return response;
}

test('a line is the record with its context, and only an internal one has a marking', async () => {
  const { add, call, read, operator, insider, key } = await sharingService();
  expect(await call('/v1/export', operator)).toMatchObject({ status: 200, text: '' });
  await add(MIXED);
  const [rich, plain] = (await read('/v1/threats/search')).data;
  expect(linesOf((await call('/v1/export', operator)).text)).toEqual([
    plain,
    { ...rich, valid_until: '2031-01-01T00:00:00Z' },
  ]);
  expect(linesOf((await call('/v1/export', insider)).text).map(({ tlp }) => tlp)).toEqual([
    'TLP:AMBER',
    'TLP:GREEN',
    undefined,
    undefined,
  ]);
  expect((await call('/v1/export', (await key('free')).secret)).status).toBe(403);
  expect((await call('/v1/export?format=xml', operator)).status).toBe(400);
  expect(linesOf((await call('/v1/export', (await key('free', 'test')).secret)).text).length).toBeGreaterThan(100);
});

test('CSV cells stay text in a spreadsheet', async () => {
  const { add, call, operator } = await sharingService();
  await add(['a.test'], { context: { families: ['=cmd|"/c calc"!A1'], tags: ['@sum(1,2)', 'x'], references: [] } });
  expect(parse((await call('/v1/export?format=csv', operator)).text, { columns: true })).toMatchObject([
    { domain: 'a.test', confidence: '0.72', families: `'=cmd|"/c calc"!A1`, tags: "'@sum(1,2)|x", tlp: 'TLP:CLEAR' },
  ]);
});

test.skipIf(lacksCorpus())('a bundle fits the OASIS schemas, also with nothing in it', async () => {
  const { add, get, insider } = await sharingService();
  const empty = (await get('/v1/export?format=stix', insider)).body;
  await add(MIXED);
  const { body } = await get('/v1/export?format=stix', insider);
  expect(body.objects).toHaveLength(5);
  expectValidStix([empty, body, ...body.objects]);
});

test.each(['jsonl', 'csv', 'stix'])('%s is imported with its context, and internal names stay so', async (format) => {
  const [first, second] = [await sharingService(), await sharingService()];
  await first.add(MIXED);
  await first.add(['own.test'], { source: 'own', audience: 'internal' });
  await second.add((await first.call(`/v1/export?format=${format}`, first.insider)).text, { type: undefined });
  const told = async (at, key) =>
    linesOf((await at.call('/v1/export', key)).text)
      .map(({ domain, type, context, tlp, valid_until }) => ({ domain, type, context, tlp, valid_until }))
      .sort((a, b) => a.domain.localeCompare(b.domain));
  expect(await told(second, second.insider)).toEqual(await told(first, first.insider));
  expect(await second.listed('public')).toEqual(['plain.test', 'rich.test']);
});

test.each(['jsonl', 'csv', 'stix', ...Object.keys(WAYS)])('by %s, tags stay whole and judge nothing', async (way) => {
  const [first, second] = [await sharingService(), await sharingService()];
  const words = ['benign', 'removed', 'compromised', 'false-positive'];
  const odd = ['-minus', 'Russia, Ukraine', 'misp-galaxy:sector="Government; Administration"', '[urgent]', 'a #b'];
  for (const [number, tags] of [...words.map((word) => [word]), odd].entries())
    await first.add([`n${number}.test`], { context: { families: ['Agent, X'], tags, references: [] } });
  if (way in WAYS) await (await second.follow(first, way))();
  else await second.add((await first.call(`/v1/export?format=${way}`, first.operator)).text, { type: undefined });
  const told = async (at) =>
    Object.fromEntries(
      linesOf((await at.call('/v1/export', at.operator)).text).map((one) => [one.domain, one.context]),
    );
  expect(await told(second)).toEqual(await told(first));
});

test("another table's MISP tags are split between them, and not inside their quotes", async () => {
  const { add, call, operator } = await sharingService();
  await add(['domain\ttags', 'a.test\tapt,misp-galaxy:sector="Health, Care",zip #exe']);
  expect(linesOf((await call('/v1/export', operator)).text)[0].context.tags).toEqual([
    'apt',
    'misp-galaxy:sector="Health, Care"',
    'zip',
    '#exe',
  ]);
});

test('it is the list of one moment, however slowly it is read, and its cursor gives the rest', async () => {
  const at = await sharingService();
  await at.add(numbered(6000), { context: LONG });
  await at.add(['last.test'], { source: 'last' });
  const response = await opened(at, at.operator);
  await at.withdraw('last');
  await at.add(['new.test'], { source: 'new' });
  const names = linesOf(await text(response)).map(({ domain }) => domain);
  expect(names.sort()).toEqual([...numbered(6000), 'last.test'].sort());
  const { data } = await at.read(`/v1/changes?after=${response.headers['x-reefbell-cursor']}`);
  expect(data.map(({ action, threat }) => `${action} ${threat.domain}`)).toEqual([
    'removed last.test',
    'added new.test',
  ]);
});

test("stalled readers hold up no write, use up only their own account's places, and free them as they go", async () => {
  const at = await sharingService();
  await at.add(numbered(3000), { context: LONG });
  const stalled = [];
  for (let count = 0; count < 4; count++) stalled.push(await opened(at, at.operator));
  const status = async (key) => (await at.call('/v1/export', key, { method: 'HEAD' })).status;
  expect([await status(at.operator), await status(at.insider)]).toEqual([429, 200]);
  await at.add(['new.test']);
  for (const response of stalled) response.destroy();
  await eventually(() => status(at.operator)).toBe(200);
});

test('exports that wait behind another on its connection keep no place when their caller goes', async () => {
  const at = await sharingService();
  await at.add(numbered(3000), { context: LONG });
  const request = `GET /v1/export HTTP/1.1\r\nHost: here\r\nAuthorization: Bearer ${at.operator}\r\n\r\n`;
  const socket = connect(Number(new URL(at.url()).port), '127.0.0.1');
  socket.write(request.repeat(4));
  await once(socket, 'data');
  socket.destroy();
  const stalled = [];
  for (let count = 0; count < 3; count++) stalled.push(await opened(at, at.operator));
  for (const response of stalled) response.destroy();
  expect(stalled.map(({ statusCode }) => statusCode)).toEqual([200, 200, 200]);
});

test('the client gives threats and the cursor, and fails on an export that is cut off', async () => {
  const at = await sharingService();
  await at.add(numbered(3000));
  const collect = async (exported) => {
    const names = [];
    for await (const { domain } of exported) names.push(domain);
    return names;
  };
  const client = new Client({ server: at.url(), key: at.operator });
  const exported = await client.export();
  expect((await collect(exported)).sort()).toEqual(numbered(3000).sort());
  expect(await client.changes(exported.cursor)).toMatchObject({ data: [] });

  const cut = await web({
    '/v1/export?format=jsonl': (response) =>
      response.writeHead(200, { 'x-reefbell-cursor': 'c' }).write('{}\n', () => response.destroy()),
  });
  await expect(new Client({ server: cut.url }).export().then(collect)).rejects.toThrow(ConnectionError);
});

test('the command writes from the store or from a server, and keeps the old file when it fails', async () => {
  const at = await sharingService();
  await at.add(MIXED);
  const cli = reefbell(at.dir, { REEFBELL_DATABASE_URL: at.databaseUrl });
  const plain = await cli.run(['export']);
  expect(plain).toEqual({
    code: 0,
    stdout: (await at.call('/v1/export', at.operator)).text,
    stderr: expect.stringContaining('2 internal names'),
  });
  expect(linesOf((await cli.run(['export', '--audience', 'internal'])).stdout)).toHaveLength(4);

  const folder = tempDir();
  const output = join(folder, 'threats.csv');
  const remote = ['export', '--server', at.url(), '--format', 'csv', '--output', output, '--key'];
  writeFileSync(output, 'old');
  expect(await cli.refusal([...remote, 'sk_live_wrong'])).toContain('This key is unknown');
  expect(readFileSync(output, 'utf8')).toBe('old');
  expect(await cli.json(...remote, at.insider)).toEqual({ output, cursor: expect.stringMatching(/^\w{8}-\d+$/) });
  expect(parse(readFileSync(output), { columns: true })).toHaveLength(4);
  expect(readdirSync(folder)).toEqual(['threats.csv']);
  expect(await cli.refusal(['export', '--audience', 'public', '--output', join(folder, 'no/such')])).toContain(
    "can't be written",
  );
});
