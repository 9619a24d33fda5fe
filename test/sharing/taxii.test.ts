import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DAY, MINUTE } from '../../src/core/time.js';
import { runMaintenance } from '../../src/jobs/maintenance.js';
import { allow, removeAllow } from '../../src/operations/allow.js';
import { setSourceAudience } from '../../src/operations/sources.js';
import { findSource } from '../../src/store/sources.js';
import { fuzz, PATIENT } from '../support/fuzz.js';
import { lacksCorpus } from '../support/needs.js';
import { dropHistory } from '../support/retention.js';
import { COLLECTION, expectValidStix, MARKINGS, MIXED, numbered, sharingService } from '../support/sharing.js';

const TYPE = 'application/taxii+json;version=2.1';
const byName = (objects) => Object.fromEntries(objects.map((object) => [object.name, object]));

test('discovery leads to a read-only collection, and errors are in the form of TAXII', async () => {
  const { get, url, operator } = await sharingService();
  const discovery = await get('/taxii2', operator, { headers: { accept: TYPE } });
  expect(discovery.headers['content-type']).toBe(TYPE);
  expect(discovery.body.api_roots).toEqual([`${url()}/taxii2/root/`]);
  expect((await get('/taxii2/root/')).body.versions).toEqual([TYPE]);
  const [collection] = (await get('/taxii2/root/collections/')).body.collections;
  expect(collection).toMatchObject({ can_read: true, can_write: false });
  expect((await get(`/taxii2/root/collections/${collection.id}/`)).body).toEqual(collection);
  expect((await get(`${COLLECTION}objects/`)).body).toEqual({});

  for (const [status, path, init] of [
    [403, `${COLLECTION}objects/`, { method: 'POST', body: '{}' }],
    [403, `${COLLECTION}objects/indicator--1/`, { method: 'DELETE' }],
    [404, `${COLLECTION}objects/indicator--1/`],
    [404, '/taxii2/root/collections/other/objects/'],
    [404, '/taxii2/root/status/1/'],
    [400, `${COLLECTION}objects/?added_after=yesterday`],
    [400, `${COLLECTION}objects/?next=x`],
    [400, `${COLLECTION}objects/?limit=0`],
    [406, '/taxii2/', { headers: { accept: 'application/taxii+json; version=2.0' } }],
    [406, '/taxii2/', { headers: { accept: 'application/vnd.oasis.taxii+json' } }],
  ]) {
    const answer = await get(path, operator, init);
    expect([answer.status, answer.headers['content-type'], answer.body.http_status], path).toEqual([
      status,
      TYPE,
      `${status}`,
    ]);
  }
});

test("it is paid, takes the key as a password, and doesn't use up the plan's day", async () => {
  const { call, key, account, pass } = await sharingService();
  const pro = (await key('pro')).secret;
  await account('pro@example.org', { perDay: 2 });
  const basic = (password) => ({ headers: { authorization: `Basic ${btoa(`anyone:${password}`)}` } });
  for (const path of ['/taxii2/', '/misp/manifest.json']) {
    expect(await call(path)).toMatchObject({
      status: 401,
      headers: { 'www-authenticate': expect.stringMatching(/^Basic /) },
    });
    expect((await call(path, undefined, basic('sk_live_wrong'))).status).toBe(401);
    expect((await call(path, (await key('pro', 'list')).secret)).status).toBe(401);
    expect((await call(path, (await key('free')).secret)).status).toBe(403);
    expect((await call(path, (await key('free', 'test')).secret)).status).toBe(200);
    expect((await call(path, undefined, basic(pro))).status).toBe(200);
    expect((await call(path, pro)).status).toBe(200);
  }
  expect((await call('/taxii2/', pro)).headers['x-ratelimit-remaining']).toBe('2995');
  expect((await call('/v1/threats/recent', pro)).headers['x-ratelimit-remaining']).toBe('1');
  pass(MINUTE);
  expect((await call('/v1/export', undefined, basic(pro))).status).toBe(401);
});

test.skipIf(lacksCorpus())('indicators have context, confidence and a marking, and fit the OASIS schemas', async () => {
  const { add, objects, insider, withdraw } = await sharingService();
  await add(MIXED);
  await add(['own.test', 'green.test'], { source: 'own', audience: 'internal' });
  await add(['gone.test'], { source: 'gone', context: { families: ['Secret'], tags: [], references: [] } });
  await withdraw('gone');

  const open = byName((await objects()).found);
  expect(Object.keys(open)).toEqual(['plain.test', 'rich.test', 'gone.test']);
  expect(open['plain.test']).toMatchObject({
    pattern: "[domain-name:value = 'plain.test']",
    confidence: 72,
    labels: ['phishing'],
    object_marking_refs: [MARKINGS.clear],
  });
  expect(open['plain.test'].valid_until).toBe('2031-03-04T12:00:10.000Z');
  expect(open['rich.test']).toMatchObject({
    valid_until: '2031-01-01T00:00:00.000Z',
    labels: ['malware', 'Vidar', 'c2', 'benign'],
    external_references: [{ url: 'https://reports.example/vidar;1' }],
  });
  expect(open['gone.test']).toMatchObject({ revoked: true, labels: ['malware'] });

  const { found } = await objects({ key: insider });
  expect(Object.fromEntries(found.map(({ name, object_marking_refs }) => [name, object_marking_refs?.[0]]))).toEqual({
    'TLP:AMBER+STRICT': undefined,
    'plain.test': MARKINGS.clear,
    'rich.test': MARKINGS.clear,
    'gone.test': MARKINGS.clear,
    'amber.test': MARKINGS.amber,
    'green.test': MARKINGS.strict,
    'own.test': MARKINGS.strict,
  });
  expectValidStix(found);
});

test('a follower learns of an update, a narrower marking and a withdrawal; a name listed again has a new id', async () => {
  const { add, objects, ingest, insider } = await sharingService();
  await add(['a.test', 'b.test']);
  const start = await objects({ key: insider });
  const first = byName(start.found)['a.test'];
  expect((await objects({ after: start.after })).found).toEqual([]);

  await add(['a.test'], { source: 'second' });
  await allow(ingest, 'b.test');
  await removeAllow(ingest, 'b.test');
  const later = await objects({ after: start.after });
  expect(later.found).toMatchObject([
    { id: first.id, created: first.created, confidence: 92 },
    { id: byName(start.found)['b.test'].id, revoked: true },
    { name: 'b.test', id: expect.not.stringContaining(byName(start.found)['b.test'].id) },
  ]);
  expect(later.found[0].modified > first.modified).toBe(true);

  await setSourceAudience(ingest, 'list', 'internal');
  const narrowed = byName((await objects({ after: later.after, key: insider })).found);
  expect(narrowed['b.test']).toMatchObject({
    id: later.found[2].id,
    object_marking_refs: [MARKINGS.strict, MARKINGS.amber],
  });
  expect(byName((await objects({ after: later.after })).found)['b.test'].revoked).toBe(true);
});

test('pages follow `next` or the date added, though thousands were listed at one moment', async () => {
  const { add, get, objects, insider } = await sharingService();
  await add(numbered(2500));
  await add(['own.test'], { source: 'own', audience: 'internal' });
  const { found } = await objects({ limit: 5000 });
  expect(found.map(({ name }) => name).sort()).toEqual(numbered(2500).sort());

  const first = await get(`${COLLECTION}manifest/?limit=700`);
  expect(first.body.objects.at(-1)).toMatchObject({
    id: found[699].id,
    date_added: first.headers['x-taxii-date-added-last'],
  });
  expect((await objects({ after: first.headers['x-taxii-date-added-last'] })).found).toEqual(found.slice(700));

  const { id, modified } = found[5];
  const read = async (path) => (await get(COLLECTION + path)).body;
  expect((await read(`objects/${id}/`)).objects).toEqual([found[5]]);
  expect((await read(`objects/${id}/versions/`)).versions).toEqual([modified]);
  expect((await read(`objects/?match[id]=${found[9].id},${id}&match[version]=last`)).objects).toEqual([
    found[5],
    found[9],
  ]);
  expect(await read(`objects/${id}/?match[version]=2020-01-01T00:00:00Z`)).toEqual({});
  expect(await read('objects/?match[type]=malware')).toEqual({});
  expect(await read('objects/?added_after=2030-03-04T13:00:20+01:00')).toEqual({});
  const own = (await objects({ key: insider })).found.at(-1);
  expect((await get(`${COLLECTION}objects/${own.id}/`, insider)).status).toBe(200);
  expect((await get(`${COLLECTION}objects/${own.id}/`)).status).toBe(404);
});

const name = fc.constantFrom(...numbered(6));
const step = fc.oneof(
  { weight: 4, arbitrary: fc.record({ name, source: fc.constantFrom('first', 'second', 'own') }) },
  { weight: 2, arbitrary: fc.record({ wait: fc.constantFrom(1, -400 * DAY, 8 * DAY, 35 * DAY) }) },
  { weight: 1, arbitrary: fc.record({ withdraw: fc.constantFrom('first', 'own') }) },
  { weight: 3, arbitrary: fc.record({ poll: fc.constantFrom(1, 2, 1000) }) },
);

test(
  'whatever happens, and whatever the clock does, followers of either audience end with its list',
  PATIENT,
  async () => {
    await fuzz(
      4,
      fc.asyncProperty(fc.array(step, { minLength: 50, maxLength: 50 }), async (steps) => {
        const at = await sharingService();
        const followers = [
          ['public', at.operator],
          ['internal', at.insider],
        ].map(([audience, key]) => ({
          audience,
          key,
          after: '',
          indicators: new Map(),
          stamps: new Map(),
          attributes: new Map(),
        }));
        for (const { name, source, wait, withdraw, poll } of [...steps, { poll: 3 }]) {
          if (name) await at.add([name], { source, audience: source === 'own' ? 'internal' : undefined });
          if (withdraw && (await findSource(at.store, withdraw))) await at.withdraw(withdraw);
          at.pass(wait ?? 0);
          await runMaintenance(at.ingest);
          if (wait) await dropHistory(at.ingest, undefined, undefined, 10_000 * DAY);
          for (const follower of poll ? followers : []) await catchUp(at, follower, poll);
        }
        await at.stop();
      }),
    );
  },
);

/** Takes only what is newer than its copy, as a STIX store and MISP do. */
async function catchUp(at, follower, limit) {
  const { audience, key, indicators, stamps, attributes } = follower;
  const { found, after } = await at.objects({ after: follower.after, key, limit });
  follower.after = after;
  for (const object of found.filter(({ type }) => type === 'indicator')) {
    const known = indicators.get(object.id);
    expect(known?.revoked).toBeUndefined();
    if (object.modified > (known?.modified ?? '')) indicators.set(object.id, object);
  }
  for (const event of await at.events(key)) {
    if (event.timestamp <= (stamps.get(event.uuid) ?? 0)) continue;
    stamps.set(event.uuid, event.timestamp);
    for (const attribute of event.Attribute)
      if (attribute.timestamp > (attributes.get(attribute.uuid)?.timestamp ?? 0))
        attributes.set(attribute.uuid, attribute);
  }
  const active = (await at.threats(audience)).filter(({ status }) => status === 'active');
  const expected = active.map(({ value, confidence }) => `${value} ${confidence}`).sort();
  const standing = (copy) => [...copy.values()].filter(({ revoked, deleted }) => !revoked && !deleted);
  expect(
    standing(indicators)
      .map(({ name, confidence }) => `${name} ${confidence / 100}`)
      .sort(),
  ).toEqual(expected);
  expect(
    standing(attributes)
      .map(({ value, comment }) => `${value} ${/confidence: ([\d.]+)/.exec(comment)[1]}`)
      .sort(),
  ).toEqual(expected);
}
