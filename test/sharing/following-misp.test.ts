import { expect, test } from 'vitest';
import { DAY } from '../../src/core/time.js';
import { runMaintenance } from '../../src/jobs/maintenance.js';
import { operate } from '../support/operate.js';
import { numbered } from '../support/sharing.js';
import { redirectTo, web } from '../support/web.js';
import { START } from '../support/world.js';
import { following, refusing, uuid } from './followed.js';

const attribute = (number, more = {}) => ({
  uuid: uuid(100 + number),
  type: 'domain',
  value: `n${number}.test`,
  to_ids: true,
  timestamp: '1',
  ...more,
});
const event = (timestamp, Attribute, tag = 'tlp:clear') => ({ timestamp, Attribute, Tag: [{ name: tag }] });

function feedOf(events) {
  return following('/feed/manifest.json?token=t', ({ pathname }) =>
    pathname.endsWith('manifest.json')
      ? Object.fromEntries(Object.entries(events).map(([number, { timestamp }]) => [uuid(number), { timestamp }]))
      : { Event: events[Number(pathname.slice(-17, -5))] },
  );
}

test('only changed events are fetched, and what is deleted, left out or dropped with its event ends', async () => {
  const events = {
    1: event(1, [attribute(0), attribute(1), attribute(2), attribute(6)]),
    2: event(1, [attribute(3), attribute(6, { uuid: uuid(7) })]),
    3: event(1, [attribute(4)]),
    4: event(1, []),
  };
  const { pull, asked, statuses } = await feedOf(events);
  expect(await pull()).toMatchObject({ entries: 6 });
  await pull();
  expect(asked()).toEqual(['/feed/manifest.json?token=t']);
  events[1] = event(2, [attribute(0, { deleted: true }), attribute(2), attribute(5), attribute(6, { deleted: true })]);
  delete events[3];
  await pull();
  expect(asked().slice(1)).toEqual([`/feed/${uuid(1)}.json?token=t`]);
  expect(await statuses()).toEqual({
    ...Object.fromEntries([2, 3, 5, 6].map((number) => [`n${number}.test`, 'active'])),
    'n0.test': 'retracted',
    'n1.test': 'expired',
    'n4.test': 'expired',
  });
});

test('an event that a cache gave in its old state is fetched again, whatever the ETag', async () => {
  const events = { 1: event(1, [attribute(0)]) };
  const { pull, listed, faults, feed, asked } = await feedOf(events);
  await pull();
  const manifest = JSON.stringify({ [uuid(1)]: { timestamp: 2 } });
  faults.push((response) => response.writeHead(200, { etag: '"2"' }).end(manifest), { Event: events[1] });
  events[1] = event(2, [attribute(1)]);
  await pull();
  expect([await listed(), (await feed()).etag]).toEqual([['n0.test'], null]);
  await pull();
  expect(await listed()).toEqual(['n1.test']);
  await pull();
  expect(asked()).toHaveLength(1);
});

test("a feed's folder gets a word on which address to give", async () => {
  const { pull } = await following('/misp/', () => refusing(404));
  await expect(pull()).rejects.toThrow('add /manifest.json to the address');
});

test('an event that shrinks from many rows to one leaves none behind', async () => {
  const many = Array.from({ length: 700 }, (_, number) => attribute(number));
  const events = { 1: event(1, many), 2: event(1, [attribute(900)]) };
  const { pull, listed } = await feedOf(events);
  await pull();
  events[1] = event(2, many.slice(0, 3));
  await expect(pull()).rejects.toThrow('more than half');
  events[1] = event(2, many.slice(0, 400));
  await pull();
  events[2] = event(2, []);
  await pull();
  expect(await listed()).toEqual(numbered(400).sort());
});

test('an event that is marked again takes its names from the public, or away', async () => {
  const events = { 1: event(1, [attribute(0)]), 2: event(1, [attribute(1)]), 3: event(1, [attribute(2)], 'tlp:red') };
  const { pull, listed, copy } = await feedOf(events);
  await pull();
  expect(await listed('public')).toEqual(['n0.test', 'n1.test']);
  Object.assign(events, { 1: event(2, [attribute(0)], 'tlp:amber'), 2: event(2, [attribute(1)], 'tlp:red') });
  await pull();
  expect([await listed('public'), await listed()]).toEqual([[], ['n0.test']]);
  expect(JSON.stringify(await copy())).not.toMatch(/n[12]\.test/);
});

test.each([
  ['500', refusing(500)],
  ['not a MISP event', { message: 'Please try later', items: [] }],
  ['web page', (response) => response.end('<html>Sign in</html>')],
  ['cut off', (response) => response.end('{"Event": {"Attribute": [')],
])('one event that fails leaves all as it was: %s', async (cause, fault) => {
  const events = { 1: event(1, [attribute(0)]) };
  const { pull, listed, faults } = await feedOf(events);
  await pull();
  Object.assign(events, { 1: event(2, []), 2: event(1, [attribute(1)]) });
  faults.push(undefined, undefined, fault);
  await expect(pull()).rejects.toThrow(new RegExp(`${uuid(2)}.*${cause}`));
  expect(await listed()).toEqual(['n0.test']);
  await pull();
  expect(await listed()).toEqual(['n1.test']);
});

test('the key goes to no other origin, whether a redirect or the manifest names it', async () => {
  const other = await web({ '/event': JSON.stringify({ Event: event(1, [attribute(7)]) }) });
  const { pull, faults, listed } = await feedOf({ 1: event(1, []) });
  faults.push({ [`${other.url}/event`]: { timestamp: 1 } });
  await expect(pull()).rejects.toThrow("not a MISP feed's manifest");
  faults.push(undefined, redirectTo(`${other.url}/event`));
  await pull();
  expect(await listed()).toEqual(['n7.test']);
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test('an event whose file is gone is passed over, keeps what it had, and is tried again', async () => {
  const events = { 1: event(1, [attribute(1)]), 2: event(1, [attribute(2)]), 3: event(1, [attribute(3)]) };
  const gone = new Set([2]);
  const { pull, statuses } = await following('/feed/manifest.json', ({ pathname }) => {
    const number = Number(pathname.slice(-17, -5));
    if (number) return gone.has(number) ? refusing(404) : { Event: events[number] };
    return Object.fromEntries(Object.entries(events).map(([each, { timestamp }]) => [uuid(each), { timestamp }]));
  });
  const { entries, summary } = await pull();
  expect([entries, ...summary.reading.notes]).toEqual([
    2,
    `The manifest names 1 event with no file, such as ${uuid(2)}.`,
  ]);
  events[3] = event(2, []);
  gone.add(3).delete(2);
  await pull();
  expect(await statuses()).toEqual({ 'n1.test': 'active', 'n2.test': 'active', 'n3.test': 'active' });
});

test('an entry ends a year after its last date, unless the operator lifts the limit', async () => {
  const daysAgo = (days) => ({ timestamp: `${(START - days * DAY) / 1000}` });
  const renewed = { ...daysAgo(5), first_seen: '2022-01-01T00:00:00Z' };
  const followed = await feedOf({
    1: event(1, [attribute(1, daysAgo(400)), attribute(2, daysAgo(360)), attribute(3, renewed)]),
  });
  const { summary } = await followed.pull();
  expect(summary.skipped.groups.get('too old').count).toBe(1);
  followed.pass(6 * DAY);
  await followed.pull();
  await runMaintenance(followed.ingest);
  expect(await followed.statuses()).toEqual({ 'n2.test': 'expired', 'n3.test': 'active' });
  await operate(followed, 'feeds set', { name: 'f', max_age: '0' });
  await followed.pull();
  expect(await followed.statuses()).toEqual({ 'n1.test': 'active', 'n2.test': 'active', 'n3.test': 'active' });
});
