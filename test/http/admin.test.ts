import { readdirSync, readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { Client } from '../../src/client/index.js';
import { OPERATION_SCHEMAS } from '../../src/contract/admin/index.js';
import { ADMIN_ROUTES, requestFor } from '../../src/contract/admin/routes.js';
import { handlerOf } from '../../src/operations/admin/perform.js';
import { reefbell } from '../support/command.js';
import { service } from '../support/service.js';
import { web } from '../support/web.js';

const NAMES = Object.keys(ADMIN_ROUTES);
const ajv = new Ajv({ strict: false, validateFormats: false });

async function operated() {
  const at = await service({ feedTimeout: 60_000 });
  await at.account('op@example.org', { operator: 1 });
  const key = (await at.key('free', 'admin', 'op@example.org')).secret;
  const client = new Client({ server: at.url(), key });
  /** Each answer must fit the schema that the OpenAPI document gives. */
  async function run(name, input = {}, content = undefined) {
    const output = await client.admin(name, input, { file: content && new Blob([content]) });
    expect(ajv.validate(OPERATION_SCHEMAS[name].output, output) || ajv.errorsText(), name).toBe(true);
    return output;
  }
  const domains = async (input) => (await run('threats', input)).data.map(({ domain }) => domain);
  return { ...at, key: at.key, adminKey: key, run, domains };
}

test('every operation has a handler, a documented route, a command and a place in the console', async () => {
  const at = await service();
  const { paths } = (await at.call('/openapi.json')).body;
  const pages = readdirSync('web', { recursive: true })
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => readFileSync(`web/${file}`, 'utf8'))
    .join();
  const asFlags = { 'allows list': 'allow --list', 'protection list': 'protect --list' };
  const cli = reefbell();
  const helps = new Map();
  for (const name of NAMES) {
    expect(await handlerOf(name)).toBeTypeOf('function');
    const [method, path] = ADMIN_ROUTES[name].split(' ');
    expect(paths[`/v1/admin${path.replace(/:(\w+)/g, '{$1}')}`]?.[method.toLowerCase()], name).toBeDefined();
    const [group, word = `Usage: reefbell ${group}`] = (asFlags[name] ?? name).split(' ');
    if (!helps.has(group)) helps.set(group, (await cli.run([group, '--help'])).stdout);
    expect(helps.get(group), name).toMatch(new RegExp(`^ *${word}\\b`, 'm'));
    // Review shows the held names too.
    if (name !== 'held list') expect(pages.includes(`'${name}'`), name).toBe(true);
  }
});

test('no other key, and no visitor, can run any of them', async () => {
  const at = await operated();
  await at.account('enterprise@example.org', { operator: 1 });
  for (const name of NAMES) {
    const { method, path } = requestFor(name, {});
    expect((await at.call(`/v1/admin${path}`, at.operator, { method })).status, name).toBe(403);
    const headers = { origin: at.url(), 'x-reefbell-dashboard': '1' };
    expect((await at.call(`/app/admin${path}`, at.adminKey, { method, headers })).status, name).toBe(401);
  }
  expect((await at.call('/v1/admin/sources')).status).toBe(401);
  await at.run('accounts set', { email: 'op@example.org', operator: false });
  await expect.poll(async () => (await at.call('/v1/admin/sources', at.adminKey)).status).toBe(401);
});

test('each upload is a source of its own, which can be tried, searched and taken back', async () => {
  const { run, domains } = await operated();
  const file = 'domain,ip\none.test,203.0.113.7\ntwo.test,203.0.113.8';
  expect(await run('import', { type: 'malware', dry_run: true }, file)).toMatchObject({ published: 2 });
  const first = await run('import', { type: 'malware', file_name: 'a.csv', family: ['Vidar'], tag: ['x', 'y'] }, file);
  const second = await run('import', { type: 'malware', file_name: 'a.csv' }, 'three.test');
  expect(await domains({ source: first.source })).toEqual(['two.test', 'one.test']);
  expect(await domains({ ip: '203.0.113.7' })).toEqual(['one.test']);
  expect(await domains({ family: 'vidar', tag: 'y', limit: 1 })).toEqual(['two.test']);
  expect(await run('sources remove', { name: second.source })).toMatchObject({ retracted: 1 });
  expect(await domains({ status: 'retracted' })).toEqual(['three.test']);
  await expect(run('sources remove', { name: second.source })).rejects.toMatchObject({ status: 404 });
  expect((await run('log', { q: 'IMPORT' })).data).toHaveLength(2);
  for (const name of ['overview', 'sources list', 'policy show', 'feeds catalogue', 'keys list', 'accounts list'])
    await run(name);
  for (const subject of ['https://one.test/a', '203.0.113.7', 'no']) await run('explain', { subject });
});

test('an allow tells what it replaced, and a failed change leaves no row in the log', async () => {
  const { run } = await operated();
  const { expires_at } = await run('allow', { domain: 'shop.test', for: '7d', note: 'a customer' });
  expect((await run('allow', { domain: 'shop.test' })).previous).toMatchObject({ expires_at, note: 'a customer' });
  await run('allow', { domain: 'shop.test', until: expires_at });
  expect((await run('allow --remove', { domain: 'shop.test' })).previous.expires_at).toBe(expires_at);
  await expect(run('held release', { domain: 'shop.test' })).rejects.toThrow(/not held/);
  expect((await run('log')).data.map(({ action }) => action)).toEqual(['allow --remove', 'allow', 'allow', 'allow']);
});

test('a change is not made if its row in the log cannot be', async () => {
  const at = await operated();
  await at.write(({ query }) => query.schema.alterTable('audit').renameTo('away').execute());
  await expect(at.run('allow', { domain: 'shop.test' })).rejects.toMatchObject({ status: 500 });
  await expect(at.run('import', { type: 'malware' }, 'one.test')).rejects.toMatchObject({ status: 500 });
  expect([await at.run('allows list'), await at.listed()]).toEqual([[], []]);
});

test('review pages, filters, and logs each name that is dismissed', async () => {
  const { run, add } = await operated();
  const names = Array.from({ length: 60 }, (_, at) => `host${at}.google.com`);
  await add(names);
  await add('domain,confidence\nfaint.test,0.2', { source: 'faint' });
  const first = await run('review list', { all: true });
  const rest = await run('review list', { all: true, after: first.next });
  expect([first.data.length, rest.data.length, rest.more, rest.data.at(-1).domain]).toEqual([
    50,
    11,
    false,
    'faint.test',
  ]);
  expect((await run('review list', { source: 'faint' })).data).toMatchObject([{ reason: 'weak', sources: ['faint'] }]);
  await run('review dismiss', { domains: names });
  expect((await run('log', { q: 'host59.' })).data).toMatchObject([
    { action: 'review dismiss', actor: expect.stringContaining('op@example.org') },
  ]);
  await run('review restore', { domains: [names[0]] });
  expect((await run('review list', { reason: 'popular site' })).data).toHaveLength(1);
});

test('a feed is corrected without losing its evidence, and shows what it is worth', async () => {
  const { run, add } = await operated();
  const site = await web({
    '/old': 'one.test\ntwo.test\nthree.test',
    '/new': 'one.test\ntwo.test\nthree.test\nfour.test',
  });
  await run('feeds add', { name: 'f', url: `${site.url}/old`, type: 'malware' });
  await run('feeds pull', { name: 'f' });
  const [before] = (await run('threats', { q: 'one' })).data;
  await add(['two.test']);
  await run('allow', { domain: 'three.test' });
  await run('feeds set', { name: 'f', url: `${site.url}/new`, confidence: 0.95, header: 'X-Key: secret' });
  expect((await run('threats', { q: 'one' })).data).toMatchObject([{ id: before.id, confidence: 0.86 }]);
  await run('feeds pull', { name: 'f' });
  expect(site.requests.at(-1).headers['x-key']).toBe('secret');
  expect(await run('feeds list')).toMatchObject([{ entries: 4, unique: 3, held: 1, allowed: 1, confidence: 0.95 }]);
  expect(JSON.stringify(await run('log'))).not.toContain('secret');
  await expect(run('feeds enable', { name: 'own-network' })).rejects.toThrow(/terms of hagezi-tif/);
});

test('the last operator stays one, limits go back to the plan, and an invitation can be withdrawn', async () => {
  const { run } = await operated();
  await expect(run('accounts set', { email: 'op@example.org', operator: false })).rejects.toThrow(/last operator/);
  await expect(run('keys create', { email: 'ann@example.org', admin: true })).rejects.toThrow(/operator's account/);
  await run('accounts set', { email: 'ann@example.org', plan: 'pro', per_minute: 7 });
  expect(await run('accounts set', { email: 'ann@example.org', plan_limits: true })).toMatchObject({ per_minute: 500 });
  await run('accounts invite', { email: 'bob@example.org' });
  await run('invitations withdraw', (await run('invitations list'))[0]);
  expect(await run('invitations list')).toEqual([]);
});
