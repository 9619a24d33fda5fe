// Release 0.2 stores one of everything. Then every GET endpoint that it had must give the same answer after an upgrade.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { LIST_FORMATS } from '../../src/core/list-formats.js';
import { reefbell } from '../support/command.js';
import { PASSWORD, visitor } from '../support/dashboard.js';
import { lacksCommit } from '../support/needs.js';
import { ON_POSTGRES } from '../support/postgres.js';
import { bothVersions, RELEASES, releaseRoot } from '../support/release.js';
import { report } from '../support/reports.js';
import { call } from '../support/service.js';
import { tempDir, tempFile } from '../support/temp.js';
import { web } from '../support/web.js';
import { eventually } from '../support/world.js';
import { endpoint } from '../webhooks/endpoint.js';

const RELEASE = RELEASES['0.2'];
const TABLE = `domain,type,confidence,ip,family,tags,reference,tlp,valid_until
kit.test,phishing,0.9,203.0.113.7,Lumma,bank,https://reports.example/1,,
ending.test,malware,0.8,,,,,,2099-01-01
amber.test,botnet,0.8,203.0.113.8,Emotet,partner,,AMBER,
mistake.test,malware,0.8,,,,,,
weak.test,malware,0.4,,,,,,
dismissed.test,malware,0.4,,,,,,
github.com,malware,0.8,,,,,,
is.gd,malware,0.8,,,,,,
203.0.113.50,botnet,0.9,,,,,,`;
const PASSING_FIELDS = [
  ...['next', 'serial', 'last_good_pull', 'next_pull', 'last_used_at', 'last_heard_at', 'health', 'unwell'],
  ...['description', 'why', 'would_list', 'advice'],
  // The overview no longer counts every held name as work.
  'review',
];
/** The stream never ends, and the other two describe the program and not the store. */
const NOT_COMPARED = ['/v1/threats/feed', '/v1/admin/catalogue', '/taxii2/root/collections/'];
/** A restore makes cursors stale, ends invitations, and adds a line to the log. */
const CHANGED_BY_RESTORE = /^\/v1\/(?:changes|admin\/invitations|admin\/log)/;

/** Has the release store one of everything. Gives the credentials, and values for the parameters of its endpoints. */
async function fill(cli, { url, key: operator }) {
  const [feed, hook] = [await web({ '/list': 'fed.test\nkit.test\n' }), await endpoint()];
  const ann = ['--email', 'ann@example.org'];
  const { key } = await cli.json('keys', 'create', ...ann, '--plan', 'enterprise', '--name', 'siem');
  const { key: admin } = await cli.json('keys', 'create', '--email', 'operator@localhost', '--admin');
  const change = async (method, path, body, caller = admin) => {
    const answer = await call(`${url}/v1${path}`, caller, { method, body: JSON.stringify(body) });
    expect(answer.status, answer.text).toBe(200);
    return answer.body;
  };
  const after = (await call(`${url}/blocklist.txt`, key)).headers['x-reefbell-cursor'];
  await cli.json('import', tempFile(TABLE, 'table.csv'));
  await cli.json('import', tempFile('private.test\n', 'ours.txt'), '--type', 'exploit', '--audience', 'internal');
  await cli.json('protect', tempFile('innocent.test\n', 'sites.txt'));
  await change('POST', '/admin/feeds', { name: 'own', url: `${feed.url}/list`, type: 'malware', confidence: 0.7 });
  await eventually(async () => (await call(`${url}/v1/threats/domain/fed.test`, key)).body.listed).toBe(true);
  await change('PUT', '/admin/allows/mistake.test', { for: '30d', note: 'Our supplier' });
  await change('POST', '/admin/releases', { domain: 'is.gd' });
  await change('POST', '/admin/review/dismiss', { domains: ['dismissed.test'] });
  await change('PUT', '/admin/watched/our-bank.test', {});
  await cli.json('policy', 'set', '--lifetime-phishing', '20d');
  await change('PATCH', '/admin/accounts/ann@example.org', { per_day: 50_000, streams: 3 });
  await change('POST', '/admin/invitations', { email: 'new@example.org' });
  const spare = await change('POST', '/admin/keys', { email: 'bob@example.org', list: true });
  await change('DELETE', `/admin/keys/${spare.id}`);
  await change('PATCH', '/admin/accounts/bob@example.org', { suspend: true });
  await change('POST', '/admin/sensors', { name: 'offered', email: 'ann@example.org', pending: true });
  const sensor = await change('POST', '/admin/sensors', { name: 'site', email: 'ann@example.org' });
  const profile = await change('POST', '/profiles', { name: 'office', type: ['phishing'], from: ['10.1.0.0/24'] }, key);
  await change('PUT', `/profiles/${profile.id}/blocks/games.test`, { for: '7d' }, key);
  await change('PUT', `/profiles/${profile.id}/allows/fed.test`, {}, key);
  const webhook = await change('POST', '/admin/webhooks', {
    url: hook.url,
    email: 'operator@localhost',
    events: ['alert'],
    style: 'slack',
  });
  await report(url, sensor.token, ['beacon.test'], { blocks: [{ domain: 'kit.test', count: 3 }] });
  await eventually(() => hook.got).toHaveLength(1);
  const guest = visitor({ url: () => url });
  await guest.ok('POST /app/appeals', { domain: 'kit.test', message: 'We cleaned it up.' });
  await guest.ok('POST /app/sign-up', { email: 'cat@example.org', password: PASSWORD });
  await eventually(async () => (await call(`${url}/v1/threats/stats`, key)).body.blocked_requests).toBe(3);

  const read = async (path) => JSON.parse((await call(url + path, key)).text);
  const values = {
    '/threats/ip/{ip}': ['203.0.113.7', '203.0.113.8', '203.0.113.50'],
    '{name}': ['kit.test', 'amber.test', 'mistake.test'],
    '{subject}': ['kit.test', 'amber.test', 'is.gd', 'github.com', 'weak.test', '203.0.113.7'],
    '{domain}': ['kit.test', 'games.test', 'fed.test'],
    '{format}': LIST_FORMATS,
    '{collection}': ['threats'],
    '/objects/{id}': [(await read('/taxii2/root/collections/threats/objects/')).objects[0].id],
    '{event}': Object.keys(await read('/misp/manifest.json')).map((id) => `${id}.json`),
    '/profiles/{id}': [profile.id],
    '/webhooks/{id}': [webhook.id],
  };
  return { key, operator, admin, sensor: sensor.token, after, values };
}

/** Each GET endpoint in the release's own description, with its parameters filled in, and the credential to use. */
async function requestsOf(url, { key, operator, admin, sensor, after, values }) {
  const { paths } = (await call(`${url}/openapi.json`)).body;
  let filled = Object.keys(paths).filter((path) => paths[path].get && !NOT_COMPARED.includes(path));
  for (const [place, choices] of Object.entries(values))
    filled = filled.flatMap((path) =>
      path.includes(place) ? choices.map((value) => path.replace(place, place.replace(/\{.*/, value))) : path,
    );
  const queries = {
    '/v1/changes': [`?after=${after}`, `?after=${after}&updates=true`],
    // Without a filter, today's queue has only the names that need a decision.
    '/v1/admin/review': ['?source=table.csv', '?dismissed=true'],
    '/v1/export': ['?format=jsonl', '?format=csv', '?format=stix'],
  };
  const callers = (path) => {
    if (path.startsWith('/v1/admin/')) return { admin };
    return path.startsWith('/v1/sensor/') ? { sensor } : { key, operator };
  };
  return filled.flatMap((path) =>
    (queries[path] ?? ['']).flatMap((query) =>
      Object.entries(callers(path)).map(([who, secret]) => ({
        name: `${who} ${path}${query}`,
        path: path + query,
        secret,
      })),
    ),
  );
}

/** Sorts each run of threats that have the same timestamp, and keeps the order of the runs. */
function inSameSecondById(threats) {
  const run = ({ timestamp }) => threats.findIndex((threat) => threat.timestamp === timestamp);
  return threats.toSorted((a, b) => run(a) - run(b) || a.id.localeCompare(b.id));
}

/** The answers, without the values that rightly change with time, with use, or with a release's wording. */
async function answersTo(url, requests) {
  const lasting = (field, value) => (PASSING_FIELDS.includes(field) ? 'any' : value);
  const answers = {};
  for (const { name, path, secret } of requests) {
    const { status, headers, text } = await call(url + path, secret);
    const body = text.replaceAll(url, '').replace(/(hostmaster\S+) \d+|bundle--[\w-]+/, '$1');
    answers[name] = {
      status,
      headers: Object.fromEntries(Object.keys(headers).map((header) => [header, 'any'])),
      body: /[/+]json\b/.test(headers['content-type']) ? JSON.parse(body, lasting) : body,
    };
    // The release promised no order among the threats of one second.
    if (path === '/v1/threats/recent') answers[name].body.data = inSameSecondById(answers[name].body.data);
  }
  return answers;
}

/** Fills the release's store, notes its answers, and backs it up. */
async function releasedService(released) {
  const server = await released.serve();
  const requests = await requestsOf(server.url, await fill(released, server));
  const answers = await answersTo(server.url, requests);
  await server.stop();
  const backup = join(tempDir(), 'backup');
  await released.json('backup', backup);
  // Callers are rightly refused each other's profiles and events, but each endpoint must have answered one of them.
  const answered = requests.filter(({ name }) => answers[name].status === 200);
  expect(new Set(answered.map(({ path }) => path))).toEqual(new Set(requests.map(({ path }) => path)));
  return { requests, answers, backup };
}

async function expectAnswers(url, requests, answers) {
  const today = await answersTo(url, requests);
  for (const [name, answer] of Object.entries(today)) expect.soft(answer, name).toMatchObject(answers[name]);
}

async function expectRestored({ requests, answers, backup }) {
  const restored = reefbell();
  await restored.json('restore', backup);
  const kept = requests.filter(({ path }) => !CHANGED_BY_RESTORE.test(path));
  const { url } = await restored.serve();
  await expectAnswers(url, kept, answers);
  const log = requests.find(({ path }) => path === '/v1/admin/log');
  expect((await answersTo(url, [log]))[log.name].body.data).toMatchObject([
    { action: 'restore' },
    ...answers[log.name].body.data,
  ]);
}

describe.skipIf(lacksCommit(RELEASE))('the answers of release 0.2', () => {
  test('they stay the same after an upgrade, and after a restore', async () => {
    const { released, today } = bothVersions(RELEASE);
    const service = await releasedService(released);
    await expectAnswers((await today.serve()).url, service.requests, service.answers);
    await expectRestored(service);
  });

  if (ON_POSTGRES)
    test('they stay the same when a backup from SQLite is restored into PostgreSQL', async () => {
      const onSqlite = reefbell(tempDir(), { REEFBELL_DATABASE_URL: undefined }, releaseRoot(RELEASE));
      const service = await releasedService(onSqlite);
      expect(readdirSync(onSqlite.data)).toContain('reefbell.db');
      await expectRestored(service);
    });
});
