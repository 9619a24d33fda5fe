import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { reefbell } from '../support/command.js';
import { visitor } from '../support/dashboard.js';
import { call } from '../support/service.js';
import { tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';
import { a, cname, filteringServer, NXDOMAIN, OPEN, outcomeOf } from './support.js';

const list = (cli, lines, type, ...flags) =>
  cli.json('import', tempFile(lines.join('\n')), '--type', type, '--source', `${type}${flags}`, ...flags);
const ptr = (host, data) => ({
  [`${host}.0.0.127.in-addr.arpa`]: [{ type: 'PTR', name: `${host}.0.0.127.in-addr.arpa`, data }],
});
const tokenIn = ({ error }) => new URL(/http\S+/.exec(error.text)[0]).searchParams.get('block');

test('a listing, an allow and a removal each apply to the next query, although the answer was cached', async () => {
  const { cli, ask, outcome, source, server } = await filteringServer();
  expect(await outcome('www.bad.test')).toBe(OPEN);
  await list(cli, ['bad.test'], 'botnet');
  const blocked = await ask('www.bad.test');
  expect(blocked).toMatchObject({ rcode: 'NXDOMAIN', answers: [], authorities: [{ type: 'SOA', ttl: 10 }] });
  expect(blocked.error).toEqual({
    code: 15,
    text: expect.stringContaining(`Listed as botnet: ${server.url}/blocked?block=`),
  });
  expect((await ask('BAD.test', { type: 'MX', tcp: true, edns: false })).rcode).toBe('NXDOMAIN');
  expect(await outcome('notbad.test')).toBe(OPEN);

  // Through the API the change is acknowledged only once the resolver has it.
  const api = (method, path) => call(`${server.url}/v1/profiles/local/${path}`, server.key, { method });
  for (let round = 0; round < 10; round++) {
    await api('PUT', 'allows/www.bad.test');
    expect([await outcome('www.bad.test'), await outcome('bad.test')]).toEqual([OPEN, 'blocked']);
    await api('DELETE', 'allows/www.bad.test');
    expect(await outcome('www.bad.test')).toBe('blocked');
  }
  await cli.json('profiles', 'block', 'local', 'notbad.test');
  expect((await ask('notbad.test')).error.text).toMatch(/^Blocked by this network/);
  await cli.json('profiles', 'set', 'local', '--type', 'phishing');
  expect(await outcome('bad.test')).toBe(OPEN);
  await cli.json('profiles', 'set', 'local', '--type', 'botnet');
  await cli.json('sources', 'remove', 'botnet');
  expect(await outcome('www.bad.test')).toBe(OPEN);
  expect(source.asked('www.bad.test')).toHaveLength(1);
});

test('a name is blocked for its alias or its address, unless it is allowed or protected, or the address is spared', async () => {
  const at = (name, address) => ({ [name]: [a(name, address)] });
  const { cli, outcome, alerts } = await filteringServer({
    'alias.test': [cname('alias.test', 'cdn.bad.test'), cname('cdn.bad.test', 'end.test'), a('end.test')],
    ...{ ...at('c2.test', '198.51.100.1'), ...at('ranged.test', '198.51.100.77'), ...at('phish.test', '198.51.100.2') },
    ...{
      ...at('github.com', '198.51.100.1'),
      ...at('www.ours.test', '198.51.100.1'),
      ...at('tenant.test', '198.51.100.90'),
    },
  });
  const names = ['alias.test', 'c2.test', 'ranged.test', 'phish.test', 'github.com', 'www.ours.test', 'tenant.test'];
  const blocked = async () =>
    (await Promise.all(names.map(async (name) => ((await outcome(name)) === 'blocked' ? name : [])))).flat();
  expect(await blocked()).toEqual([]);
  await cli.json('protect', tempFile('ours.test'));
  await cli.json('protect', tempFile('198.51.100.88/29'), '--label', 'cloud');
  await list(cli, ['bad.test', '198.51.100.1', '198.51.100.64/26'], 'botnet');
  await list(cli, ['198.51.100.2'], 'phishing');
  await eventually(blocked).toEqual(['alias.test', 'c2.test', 'ranged.test']);
  await eventually(async () =>
    (await alerts()).map(({ domain, outcome, type }) => `${domain} ${outcome} ${type}`),
  ).toEqual(expect.arrayContaining(['bad.test blocked botnet', 'c2.test blocked botnet']));

  await cli.json('profiles', 'allow', 'local', 'alias.test');
  await cli.json('allow', 'c2.test');
  expect(await blocked()).toEqual(['ranged.test']);
  await cli.json('profiles', 'set', 'local', '--type', 'malware');
  expect(await blocked()).toEqual([]);
});

test('an alert names the device, also for a lookup from before the listing and from before a restart', async () => {
  const self = await filteringServer({ ...ptr(7, 'laptop.lan'), ...ptr(8, 'printer.lan') });
  const { cli, outcome, alerts } = self;
  await outcome('a.old.test', '127.0.0.8');
  await self.server.stop();
  await list(cli, ['old.test'], 'malware');
  await self.start();
  await outcome('c2.test', '127.0.0.7');
  await list(cli, ['c2.test', 'bad.test'], 'botnet');
  for (const from of ['127.0.0.7', '127.0.0.9', '127.0.0.7']) await outcome('x.bad.test', from);

  const laptop = { address: '127.0.0.7', name: 'laptop.lan' };
  const byDomain = async () => Object.fromEntries((await alerts()).map((alert) => [alert.domain, alert]));
  await eventually(byDomain).toMatchObject({
    'old.test': {
      outcome: 'earlier',
      devices: [{ address: '127.0.0.8', name: 'printer.lan' }],
      sensor_name: 'local resolver',
    },
    'c2.test': { count: 1, devices: [laptop] },
    'bad.test': {
      outcome: 'blocked',
      count: 3,
      client_count: 2,
      devices: [laptop, { address: '127.0.0.9', name: null }],
    },
  });
  await eventually(async () => (await cli.json('profiles', 'activity', 'local')).blocked).toContainEqual(
    expect.objectContaining({ domain: 'x.bad.test', device: laptop, count: 2, why: 'bad.test is listed as botnet' }),
  );
  await eventually(async () => (await cli.json('alerts', 'summary')).blocks.botnet).toBe(3);
});

test("each profile has its own clients, list, alerts and activity, and a customer's findings are never evidence", async () => {
  const { cli, outcome, customer, server } = await filteringServer();
  const [ann, bob] = [
    await customer('ann', '--clients', '127.0.1.0/24'),
    await customer('bob', '--clients', '127.0.2.9'),
  ];
  await cli.json('profiles', 'add', 'free', '--email', 'free@example.org', '--clients', '127.0.3.0/24');
  expect(await cli.refusal(['profiles', 'set', bob.id, '--clients', '127.0.1.128/25'])).toContain(
    'overlap those of the profile ann',
  );
  expect(await cli.refusal(['profiles', 'set', bob.id, '--clients', '0.0.0.0/0'])).toContain('open resolver');
  const keyOf = async (name) => (await cli.json('keys', 'create', '--email', `${name}@example.org`)).key;
  const [annKey, bobKey] = [await keyOf('ann'), await keyOf('bob')];
  const patch = { method: 'PATCH', body: JSON.stringify({ clients: ['192.0.2.0/24'] }) };
  expect((await call(`${server.url}/v1/profiles/${ann.id}`, annKey, patch)).status).toBe(403);

  await list(cli, ['secret.test'], 'botnet', '--audience', 'internal');
  await list(cli, ['bad.test'], 'botnet');
  await cli.json('profiles', 'allow', bob.id, 'bad.test');
  const outcomes = async (name) =>
    Promise.all(['127.0.0.1', '127.0.1.5', '127.0.2.9'].map((from) => outcome(name, from)));
  expect(await outcomes('secret.test')).toEqual(['blocked', OPEN, OPEN]);
  expect(await outcomes('bad.test')).toEqual(['blocked', 'blocked', OPEN]);
  await cli.json('protect', tempFile('paypal-partner-signin-verify.test'));
  await outcome('paypal-partner-signin-verify.test', '127.0.1.5');
  await outcome('paypal-account-verify-login.test', '127.0.1.5');

  const read = async (key, path) => (await call(`${server.url}/v1/${path}`, key)).body;
  await eventually(async () =>
    (await read(annKey, 'alerts')).data.map(({ domain, outcome }) => `${domain} ${outcome}`).sort(),
  ).toEqual(['bad.test blocked', 'paypal-account-verify-login.test detected']);
  await eventually(async () => (await read(annKey, `profiles/${ann.id}/activity`)).blocked).toMatchObject([
    { device: { address: '127.0.1.5' } },
  ]);
  expect((await cli.json('explain', 'paypal-account-verify-login.test')).evidence).toEqual([]);
  expect((await read(bobKey, 'alerts')).data).toEqual([]);
  expect((await read(bobKey, `profiles/${ann.id}/activity`)).error).toBeDefined();

  await outcome('paypal-secure-signin-update.test');
  await eventually(async () => (await cli.json('explain', 'paypal-secure-signin-update.test')).evidence.length).toBe(1);
  const resolverSensor = (await cli.json('sensors', 'list')).find(({ profile }) => profile === ann.id);
  expect(await cli.refusal(['sensors', 'rotate', resolverSensor.id])).toContain('has no token');
});

test('a history can be turned off, and goes with its profile', async () => {
  const { cli, outcome, customer, alerts } = await filteringServer();
  const [ann, bob] = [await customer('ann', '--clients', '127.0.1.1'), await customer('bob', '--clients', '127.0.2.1')];
  await list(cli, ['bad.test'], 'botnet');
  for (const from of ['127.0.1.1', '127.0.2.1'])
    for (const name of ['private-matter.test', 'bad.test']) await outcome(name, from);
  const folderOf = ({ id }) => join(cli.data, 'resolver', id);
  const remembers = (profile) =>
    readdirSync(folderOf(profile), { withFileTypes: true }).some(
      (file) => file.isFile() && readFileSync(join(folderOf(profile), file.name), 'latin1').includes('private-matter'),
    );
  const activity = async ({ id }) => (await cli.json('profiles', 'activity', id)).blocked.length;
  await eventually(async () => [remembers(ann), remembers(bob), await activity(ann)]).toEqual([true, true, 1]);

  expect((await cli.json('profiles', 'set', ann.id, '--history', '0')).history_days).toBe(0);
  await eventually(() => remembers(ann)).toBe(false);
  await outcome('bad.test', '127.0.1.1');
  await eventually(async () => (await alerts()).find(({ email }) => email === 'ann@example.org')?.count).toBe(2);
  expect(await activity(ann)).toBe(0);

  await cli.json('profiles', 'remove', bob.id);
  await eventually(() => existsSync(folderOf(bob))).toBe(false);
  await cli.json('profiles', 'remove', 'local');
  await eventually(() => outcome('bad.test')).toBe('blocked');
});

test('the link in a blocked answer gives the reason, keeps an internal reason inside, and takes a request', async () => {
  const { cli, ask, server } = await filteringServer();
  const { id } = await cli.json('profiles', 'add', 'lab', '--clients', '127.0.5.0/24');
  await list(cli, ['secret.test'], 'botnet', '--audience', 'internal');
  await list(cli, ['bad.test'], 'malware');
  const stranger = visitor({ url: () => server.url });
  const page = async (name, from, headers = {}) =>
    (await stranger.ask('GET /app/blocked', { block: tokenIn(await ask(name, { from })) }, headers)).body;
  expect(await page('x.bad.test', '127.0.5.1')).toEqual({
    domain: 'x.bad.test',
    why: 'bad.test is listed as malware',
    listed: 'bad.test',
    allowed: false,
    requested: false,
  });
  expect(await page('secret.test', '127.0.5.1')).toMatchObject({ why: null, listed: null });
  expect(await page('secret.test', '127.0.0.1')).toMatchObject({ why: 'it is listed as botnet', listed: null });
  expect(await page('secret.test', '127.0.0.1', { 'x-forwarded-for': '192.0.2.1' })).toMatchObject({ why: null });

  const block = tokenIn(await ask('bad.test', { from: '127.0.5.1' }));
  expect((await stranger.ask('GET /app/blocked', { block: block.replace('bad', 'secret') })).status).toBe(404);
  await stranger.ok('POST /app/blocked/ask', { block, message: 'Our supplier' });
  expect((await cli.json('profiles', 'activity', id)).requests).toMatchObject([
    { domain: 'bad.test', message: 'Our supplier' },
  ]);
  await cli.json('profiles', 'allow', id, 'bad.test');
  expect(await stranger.ok('GET /app/blocked', { block })).toMatchObject({ allowed: true, requested: false });
});

test('after a restart, the first answer already has the list', async () => {
  const self = await filteringServer();
  await list(
    self.cli,
    Array.from({ length: 30_000 }, (_, at) => `n${at}.test`),
    'malware',
  );
  self.server.child.kill('SIGKILL');
  await self.server.exit;
  self.source.respond = () => NXDOMAIN;
  const starting = self.start();
  let first;
  while (!first) first = await self.ask('n29999.test').catch(() => undefined);
  expect(outcomeOf(first)).toBe('blocked');
  await starting;
});

test('wrong settings and a taken port are refused with their cause', async () => {
  const [cli, port] = [reefbell(), await freePort()];
  const refusal = (flags) => cli.refusal(['serve', '--port', '0', ...flags.split(' ')]);
  const filter = `--filter 127.0.0.1:${port} --upstream 127.0.0.1:9`;
  expect(await refusal(`--filter 127.0.0.1:${port}`)).toContain('add --upstream');
  expect(await refusal('--upstream 127.0.0.1')).toContain('add --filter');
  expect(await refusal(`${filter},router`)).toContain('addresses, tls://HOST or https://URL');
  expect(await refusal(`${filter} --home-net 0.0.0.0/0`)).toContain('open resolver');
  expect(await refusal(`${filter} --filter-tls 127.0.0.1`)).toContain('add --tls-cert');
  expect(await refusal(`${filter} --filter-tls 127.0.0.1 --tls-cert README.md --tls-key README.md`)).toContain(
    'not a certificate and its key',
  );
  const holder = createServer().listen(port, '127.0.0.1');
  onTestFinished(() => void holder.close());
  expect(await refusal(filter)).toMatch(
    new RegExp(`Port ${port} on 127.0.0.1 is already in use by .+ \\(process ${process.pid}\\)`),
  );
});
