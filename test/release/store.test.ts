import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { LIST_FORMATS } from '../../src/core/list-formats.js';
import { reefbell } from '../support/command.js';
import { PASSWORD, visitor } from '../support/dashboard.js';
import { lacksCommit } from '../support/needs.js';
import { answersAt, bothVersions, RELEASES } from '../support/release.js';
import { report, sensorToken } from '../support/reports.js';
import { call, subscribe } from '../support/service.js';
import { tempDir, tempFile } from '../support/temp.js';
import { web } from '../support/web.js';
import { eventually } from '../support/world.js';

const TABLE = `domain,type,confidence,first_seen,ip
kit.made-up.test,phishing,0.9,2020-02-03,203.0.113.7
drop.made-up.test,malware,0.8,2021-04-05,203.0.113.7
both.made-up.test,exploit,0.7,2022-06-07,2001:db8::7
mistake.test,malware,0.8,,203.0.113.9
weak.test,malware,0.4,,203.0.113.10
203.0.113.50,botnet,0.9,,`;
const PATHS = [
  '/blocklist.txt',
  ...LIST_FORMATS.filter((format) => format !== 'rbldnsd').map((format) => `/v1/lists/${format}`),
  '/v1/lists/domains?min_confidence=0.75',
  '/v1/lists/domains?type=phishing,botnet&limit=2',
  '/v1/threats/recent?limit=100',
  '/v1/threats/stats?period=7d',
  '/v1/sources',
  ...['kit', 'www.drop', 'both', 'beacon', 'fed', 'none'].map((host) => `/v1/threats/domain/${host}.made-up.test`),
  ...['0', '7', '9', '10', '50', '99'].map((last) => `/v1/threats/ip/203.0.113.${last}`),
];
const LISTINGS = [
  ['sources', 'list'],
  ['held', 'list'],
  ['allow', '--list'],
  ['protect', '--list'],
  ['accounts', 'list'],
  ['watch', 'list'],
  ['explain', 'both.made-up.test'],
];
const BLOCKS = { blocks: [{ domain: 'www.kit.made-up.test', count: 3 }] };

const keyFor = async (cli, email, ...more) => (await cli.json('keys', 'create', '--email', email, ...more)).key;
const listed = async (url, key) => (await call(`${url}/blocklist.txt`, key)).text.split('\n').filter(Boolean);
const cursorOf = async (url, key) => (await call(`${url}/blocklist.txt`, key)).headers['x-reefbell-cursor'];

async function listingsOf(cli) {
  const listings = [];
  for (const args of LISTINGS) listings.push(await cli.json(...args));
  return listings;
}

/** Has the release do a little of everything, and notes what it then answers. */
async function releasedService(released) {
  const feed = await web({ '/list': 'fed.made-up.test\nboth.made-up.test\n' });
  const key = await keyFor(released, 'ann@example.org', '--plan', 'enterprise');
  const token = await sensorToken(released);
  const server = await released.serve();
  const cursors = { pro: await cursorOf(server.url, key), operator: await cursorOf(server.url, server.key) };
  await released.json('import', tempFile(TABLE, 'table.csv'));
  await released.json('feeds', 'add', 'own', `${feed.url}/list`, '--type', 'malware');
  await released.json('feeds', 'pull', 'own');
  await released.json('allow', 'mistake.test', '--for', '30d');
  await released.json('protect', tempFile('innocent.test\n', 'sites.txt'));
  await released.json('watch', 'add', 'our-bank.test');
  const receipt = await report(server.url, token, ['beacon.made-up.test', 'innocent.test'], BLOCKS);
  await eventually(() => listed(server.url, key)).toHaveLength(5);
  await eventually(async () => (await call(`${server.url}/v1/threats/stats`, key)).body.blocked_requests).toBe(3);
  const changes = `/v1/changes?after=${cursors.pro}`;
  const answers = await answersAt(server.url, key, [...PATHS, changes]);
  await server.stop();
  return { feed, key, operator: server.key, token, cursors, changes, receipt, answers };
}

describe.skipIf(Object.values(RELEASES).some(lacksCommit)).each(Object.entries(RELEASES))(
  'what release %s stored',
  (_version, commit) => {
    test('its backup restores whole, its store gives the same answers, and its cursors, receipts and feeds go on', async () => {
      const { released, today } = bothVersions(commit);
      const { feed, key, operator, token, cursors, changes, receipt, answers } = await releasedService(released);
      const listings = await listingsOf(released);
      const [file, restored] = [join(tempDir(), 'backup'), reefbell()];
      await released.json('backup', file);
      await restored.json('restore', file);
      const fromBackup = await restored.serve();
      const { [changes]: _beforeTheRestore, ...rest } = answers;
      expect(await answersAt(fromBackup.url, key, PATHS)).toMatchObject(rest);
      expect(await listingsOf(restored)).toMatchObject(listings);
      await fromBackup.stop();

      const { url } = await today.serve();

      // The next cursor is a later one, since the upgrade lists the stored address.
      const data = answers[changes].body.data.map(({ action, threat }) => ({ action, threat }));
      for (const caller of [key, operator])
        expect(await answersAt(url, caller, [...PATHS, changes])).toMatchObject({
          ...answers,
          [changes]: { body: { data } },
        });
      for (const cli of [today, restored])
        expect(await cli.json('explain', '203.0.113.50')).toMatchObject({
          threat: { value: '203.0.113.50', type: 'botnet', confidence: 0.81 },
        });
      expect(await listingsOf(today)).toMatchObject(listings);

      expect((await report(url, token, ['beacon.made-up.test'], BLOCKS)).body).toEqual(receipt.body);
      await report(url, token, ['later.test']);
      for (const [caller, cursor] of [
        [key, cursors.pro],
        [operator, cursors.operator],
      ]) {
        const stream = await subscribe(`${url}/v1/threats/feed?events=all`, caller, { 'last-event-id': cursor });
        await eventually(() => stream.domains()).toEqual([
          ...answers['/blocklist.txt'].body.split('\n', 5),
          'later.test',
        ]);
      }
      expect((await call(`${url}/v1/threats/stats`, key)).body.blocked_requests).toBe(3);

      expect(await today.json('feeds', 'pull', 'own', '--force')).toMatchObject({ dropped: 0, entries: 2 });
      feed.pages['/list'] = 'both.made-up.test\n';
      expect(await today.json('feeds', 'pull', 'own')).toMatchObject({ dropped: 1 });
      await today.json('sources', 'remove', 'table.csv');
      expect((await listed(url, key)).sort()).toEqual(['beacon.made-up.test', 'both.made-up.test', 'later.test']);
      expect((await call(`${url}/v1/threats/stats`, key)).body).toMatchObject({ total_threats: 4, unique_ips: 1 });
    });

    test('passwords, keys, sensors and revocations are kept, in the store and in a backup', async () => {
      const { released, today } = bothVersions(commit);
      const person = { email: 'ann@example.org', password: PASSWORD };
      const before = await released.serve();
      await visitor({ url: () => before.url }).ok('POST /app/sign-up', person);
      const revoked = await released.json('keys', 'create', '--email', person.email);
      await released.json('keys', 'revoke', revoked.id);
      const old = await released.json('keys', 'create', '--email', person.email, '--plan', 'pro', '--name', 'siem');
      const rotated = await released.json('keys', 'rotate', old.id);
      const sensor = await released.json('sensors', 'add', 'gone');
      await released.json('sensors', 'revoke', sensor.id);
      await released.json('sensors', 'add', 'offered', '--email', person.email, '--pending');
      await before.stop();
      const listingsIn = async (cli) => [await cli.json('keys', 'list'), await cli.json('sensors', 'list')];
      const listings = await listingsIn(released);
      const [file, restored] = [join(tempDir(), 'backup'), reefbell()];
      await released.json('backup', file);
      await restored.json('restore', file);

      for (const cli of [today, restored]) {
        const { url } = await cli.serve();
        expect(await listingsIn(cli)).toMatchObject(listings);
        await visitor({ url: () => url }).ok('POST /app/sign-in', person);
        const statusFor = async ({ key }) => (await call(`${url}/v1/threats/ip/203.0.113.7`, key)).status;
        expect(await Promise.all([old, rotated, revoked].map(statusFor))).toEqual([200, 200, 401]);
        expect((await report(url, sensor.token, ['late.test'])).status).toBe(401);
      }
    });

    test('a feed that has not changed is read again, so that its URLs appear', async () => {
      const { released, today } = bothVersions(commit);
      const feed = await web({ '/list': 'https://fed.made-up.test/kit/a.exe\n' });
      await released.json('feeds', 'add', 'own', `${feed.url}/list`, '--type', 'malware');
      await released.json('feeds', 'pull', 'own');
      await today.serve();
      await today.json('feeds', 'pull', 'own');
      expect(await today.json('explain', 'https://fed.made-up.test/kit/a.exe')).toMatchObject({
        listed: true,
        url: { outcome: 'listed' },
      });
    });

    test('the accounts of a private service with a restricted feed keep their view, and new ones are public', async () => {
      const versions = bothVersions(commit);
      const cli = versions.released;
      const feed = await web({ '/urlhaus': 'fed.made-up.test\nboth.made-up.test\n' });
      const mirror = ['--catalogue-mirror', feed.url];
      await cli.json('import', tempFile(TABLE, 'table.csv'));
      const enabled = await cli.run(['feeds', 'enable', 'urlhaus', '--accept-terms', '--private', ...mirror]);
      expect(enabled.code).toBe(0);
      const key = await keyFor(cli, 'ann@example.org', '--plan', 'enterprise');
      const token = await keyFor(cli, 'bob@example.org', '--list');
      const before = await cli.serve(['--private']);
      await eventually(() => listed(before.url, key)).toContain('fed.made-up.test');
      const answers = await answersAt(before.url, key, PATHS);
      const cursor = await cursorOf(before.url, key);
      await before.stop();

      const { url } = await versions.today.serve(['--private']);
      expect(await answersAt(url, key, PATHS)).toMatchObject(answers);
      expect((await call(`${url}/blocklist.txt?token=${token}`)).text).toBe(answers['/blocklist.txt'].body);
      expect((await call(`${url}/v1/changes?after=${cursor}`, key)).body.data).toEqual([]);
      expect(await listed(url, await keyFor(versions.today, 'new@example.org'))).not.toContain('fed.made-up.test');
    });
  },
);
