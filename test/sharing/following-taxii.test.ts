import { expect, test } from 'vitest';
import { DAY, HOUR } from '../../src/core/time.js';
import { unsubscribe } from '../../src/feeds/subscriptions.js';
import { runMaintenance } from '../../src/jobs/maintenance.js';
import { MARKINGS, numbered } from '../support/sharing.js';
import { following, refusing, uuid } from './followed.js';

const indicator = (number, more = {}) => ({
  type: 'indicator',
  id: `indicator--${uuid(number)}`,
  created: '2030-01-01T00:00:00.000Z',
  modified: '2030-01-01T00:00:00.000Z',
  pattern: `[domain-name:value = 'n${number}.test']`,
  ...more,
});
const LATER = { modified: '2030-02-01T00:00:00.000Z' };
const dateOf = (index) => `2030-01-01T00:00:00.${`${index + 1}`.padStart(6, '0')}Z`;

/** Its pages hold two objects. A deleted one leaves a hole. */
async function collection(objects, { hasNext = true, path = '/api/collections/feed/' } = {}) {
  return following(path, ({ searchParams: query }, response) => {
    const after = query.get('next') ?? query.get('added_after') ?? '';
    const rest = objects.flatMap((object, index) =>
      object && dateOf(index) > after ? { object, date: dateOf(index) } : [],
    );
    const last = rest.slice(0, 2).at(-1)?.date;
    if (!last) return {};
    response.setHeader('x-taxii-date-added-last', last);
    return {
      more: rest.length > 2,
      next: hasNext ? last : undefined,
      objects: rest.slice(0, 2).map(({ object }) => object),
    };
  });
}

test.each([true, false])('is paged, and then asked only for what was added (with next: %s)', async (hasNext) => {
  const objects = [0, 1, 2, 3, 4].map((number) => indicator(number));
  const { pull, listed, asked } = await collection(objects, {
    hasNext,
    path: `/api/collections/${uuid(1)}?match[type]=indicator`,
  });
  expect(await pull()).toMatchObject({ entries: 5 });
  expect(await pull()).toMatchObject({ entries: 5, changed: 0 });
  objects.push(indicator(5));
  expect(await pull()).toMatchObject({ entries: 6, changed: 1, dropped: 0 });
  expect(asked().filter((url) => !url.includes('/manifest/'))).toEqual([
    `/api/collections/${uuid(1)}/objects/?match[type]=indicator&limit=1000&added_after=${dateOf(4)}`,
  ]);
  expect(await listed()).toEqual(numbered(6));
});

test('revocations, new patterns, end dates and deletions all end what they should, and no more', async () => {
  const twin = indicator(9, { pattern: "[url:value = 'http://n1.test/']" });
  const objects = [0, 1, 2, 3, 4]
    .map((number) => indicator(number))
    .concat(twin, indicator(5, { valid_until: '2030-03-05T00:00:00Z' }));
  const { pull, statuses, pass, ingest } = await collection(objects);
  await pull();
  objects.push(indicator(0, { ...LATER, revoked: true }), indicator(1, { ...LATER, revoked: true }));
  objects.push(indicator(2, { ...LATER, pattern: "[domain-name:value = 'moved.test']" }));
  await pull();
  objects.push(indicator(0));
  objects[3] = undefined;
  pass(DAY);
  await pull();
  await runMaintenance(ingest);
  const expected = {
    'n0.test': 'retracted',
    'n1.test': 'active',
    'n2.test': 'expired',
    'moved.test': 'active',
    'n4.test': 'active',
    'n5.test': 'expired',
  };

  expect(await statuses()).toEqual({ ...expected, 'n3.test': 'expired' });
});

test('markings and families count from whichever page or pull they come, and TLP:RED is never stored', async () => {
  const own = `marking-definition--${uuid(1)}`;
  const report = (number, marking) => ({
    type: 'report',
    id: `report--${uuid(number)}`,
    name: 'Secret title',
    object_refs: [indicator(number).id],
    object_marking_refs: [marking],
  });
  const objects = [
    indicator(0, { object_marking_refs: [own] }),
    indicator(1, { object_marking_refs: [MARKINGS.red] }),
    ...[2, 3, 4].map((number) => indicator(number)),
    { type: 'marking-definition', id: own, definition_type: 'statement', definition: { statement: 'Copyright' } },
    { type: 'malware', id: `malware--${uuid(1)}`, name: 'Vidar' },
    report(6, MARKINGS.amber),
  ];
  const { pull, listed, threats, copy } = await collection(objects);
  await pull();
  expect(await listed('public')).toEqual(['n0.test', 'n2.test', 'n3.test', 'n4.test']);
  objects.push(
    report(2, MARKINGS.green),
    report(3, MARKINGS.red),
    indicator(5, { object_marking_refs: [own] }),
    indicator(6),
  );
  objects.push({
    type: 'relationship',
    id: `relationship--${uuid(1)}`,
    relationship_type: 'indicates',
    source_ref: indicator(4).id,
    target_ref: `malware--${uuid(1)}`,
  });
  await pull();
  expect(await listed('public')).toEqual(['n0.test', 'n4.test', 'n5.test']);
  expect(await listed()).toEqual(['n0.test', 'n2.test', 'n4.test', 'n5.test', 'n6.test']);
  expect((await threats()).find(({ value }) => value === 'n4.test').basis).toContain('Vidar');
  expect(JSON.stringify(await copy())).not.toMatch(/n[13]\.test|Secret/);
});

test.each([
  ['revoked', { revoked: true }],
  ['marked', { object_marking_refs: [MARKINGS.amber] }],
])('a family goes when its relationship is %s in a later pull', async (_, change) => {
  const malware = { type: 'malware', id: `malware--${uuid(1)}`, name: 'Vidar' };
  const relationship = {
    type: 'relationship',
    id: `relationship--${uuid(1)}`,
    relationship_type: 'indicates',
    source_ref: indicator(0).id,
    target_ref: malware.id,
  };
  const objects = [indicator(0), malware, relationship];
  const { pull, threats } = await collection(objects);
  await pull();
  expect((await threats())[0].basis).toContain('Vidar');
  objects.push({ ...relationship, ...LATER, ...change });
  await pull();
  expect((await threats())[0].basis).not.toContain('Vidar');
});

test.each(['undefined', ''])('an empty page whose date is "%s" leaves the position alone', async (date) => {
  const { pull, faults, asked } = await collection([indicator(0)]);
  await pull();
  faults.push((response) => response.writeHead(200, { 'x-taxii-date-added-last': date }).end('{}'));
  await pull();
  await pull();
  expect(asked()[0]).toContain(`added_after=${dateOf(0)}`);
});

test.each([
  ['answered 500', refusing(500)],
  ['not valid JSON', (response) => response.end('{"objects": [')],
  ['not a TAXII 2.1 envelope', { title: 'Something went wrong' }],
  ['gives neither "next"', { more: true, objects: [] }],
])('a pull that fails half-way changes nothing, and the next makes up for it: %s', async (cause, fault) => {
  const objects = [indicator(0)];
  const { pull, listed, faults, copy } = await collection(objects);
  await pull();
  const before = await copy();
  objects.push(indicator(0, { ...LATER, revoked: true }), indicator(1), indicator(2));
  faults.push(undefined, fault);
  await expect(pull()).rejects.toThrow(cause);
  expect([await listed(), await copy()]).toEqual([['n0.test'], before]);
  await pull();
  expect(await listed()).toEqual(['n1.test', 'n2.test']);
});

test('a short Retry-After is waited for, a long one puts off the next pull, and a loop is refused', async () => {
  const { pull, faults, asked, feed, clock } = await collection([0, 1, 2].map((number) => indicator(number)));
  faults.push(undefined, refusing(429, '1'));
  expect(await pull()).toMatchObject({ entries: 3 });
  expect(asked()[2]).toBe(asked()[1]);
  faults.push(refusing(503, '86400'));
  await expect(pull()).rejects.toThrow('503');
  expect((await feed()).nextPullAt).toBeGreaterThanOrEqual(clock() + DAY);
  faults.push(...Array(9).fill(refusing(429, '0')));
  await expect(pull()).rejects.toThrow('429');
  faults.splice(0, 9, ...Array(9).fill({ more: true, next: 'again', objects: [] }));
  await expect(pull()).rejects.toThrow('never end');
});

test('a copy that is lost, as a restore loses it, is fetched again; it goes with its feed', async () => {
  const objects = [indicator(0)];
  const { pull, listed, store, ingest, copy } = await collection(objects);
  await pull();
  await store.write(({ query }) => query.deleteFrom('feedObjects').execute());
  objects.push(indicator(1));
  await pull();
  expect(await listed()).toEqual(numbered(2));
  await unsubscribe(ingest, 'f');
  expect(await copy()).toEqual([]);
});

test("a server's own address gets a word on which to give", async () => {
  const { pull } = await following(
    '/taxii2/',
    () => (response) => response.writeHead(200, { 'content-type': 'application/taxii+json' }).end('{}'),
  );
  await expect(pull()).rejects.toThrow("give one collection's address");
});

test('a server that is slow and always has more is given up after six hours, and nothing is stored', async () => {
  let pages = 0;
  const { pull, pass, copy, listed } = await following('/api/collections/feed/', () => {
    pass(HOUR);
    return { more: true, next: `${++pages}`, objects: [indicator(pages)] };
  });
  await expect(pull()).rejects.toThrow('6 hours');
  expect([pages, await copy(), await listed()]).toEqual([7, [], []]);
});

test("a deletion is noticed at the next pull, by the collection's manifest", async () => {
  const objects = [0, 1, 2].map((number) => indicator(number));
  const { pull, listed } = await collection(objects);
  await pull();
  objects[1] = undefined;
  await pull();
  expect(await listed()).toEqual(['n0.test', 'n2.test']);
});
