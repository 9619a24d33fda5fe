import { expect, test } from 'vitest';
import { DAY } from '../../src/core/time.js';
import { renewVersions } from '../../src/jobs/renewal.js';
import { allow, removeAllow } from '../../src/operations/allow.js';
import { operate } from '../support/operate.js';
import { dropHistory } from '../support/retention.js';
import { COLLECTION, numbered, sharingService } from '../support/sharing.js';
import { web } from '../support/web.js';
import { world } from '../support/world.js';
import { following, uuid } from './followed.js';

test('a reader that cuts the date added to milliseconds, as OpenCTI does, gets nothing twice', async () => {
  const { add, get } = await sharingService();
  await add(numbered(5));
  const last = (await get(`${COLLECTION}objects/`)).headers['x-taxii-date-added-last'];
  expect((await get(`${COLLECTION}objects/?added_after=${new Date(last).toISOString()}`)).body).toEqual({});
});

test('an indicator always has a valid_until, which moves on while the name is listed', async () => {
  const { add, get, ingest, pass, clock } = await sharingService();
  await add(['bad.test']);
  const indicator = async () => (await get(`${COLLECTION}objects/`)).body.objects[0];
  const daysLeft = async () => Math.round((Date.parse((await indicator()).valid_until) - clock()) / DAY);
  expect(await daysLeft()).toBe(365);
  pass(301 * DAY);
  await ingest.store.write(({ query }) => query.updateTable('state').set({ certainUntil: clock() }).execute());
  await renewVersions(ingest);
  expect(await daysLeft()).toBe(365);
  await allow(ingest, 'bad.test');
  const { valid_until, modified, revoked } = await indicator();
  expect([valid_until, revoked]).toEqual([modified, true]);
});

test('a name that is listed again is one MISP attribute with its first UUID, and each change is later', async () => {
  const { add, events, ingest, pass } = await sharingService();
  const attributes = async () => (await events())[0].Attribute;
  await add(['bad.test']);
  const [first] = await attributes();
  await allow(ingest, 'bad.test');
  const [ended] = await attributes();
  await removeAllow(ingest, 'bad.test');
  const [again, ...others] = await attributes();
  expect([again.uuid, again.deleted, others]).toEqual([first.uuid, false, []]);
  expect(again.timestamp).toBeGreaterThan(ended.timestamp);

  pass(100 * DAY);
  await dropHistory(ingest);
  await allow(ingest, 'bad.test');
  await dropHistory(ingest);
  const last = (await attributes()).find((attribute) => attribute.uuid === first.uuid);
  expect([last.deleted, last.timestamp > again.timestamp]).toEqual([true, true]);
});

test.each([
  ['refuses the request', (response) => response.writeHead(406).end()],
  [
    'answers in its own version',
    (response) =>
      response
        .writeHead(200, { 'content-type': 'application/vnd.oasis.stix+json; version=2.0' })
        .end('{"objects":[]}\n'),
  ],
])('a TAXII 2.0 server that %s is named as one', async (_, answer) => {
  const { pull } = await following(`/api/collections/${uuid(1)}/`, () => answer);
  await expect(pull()).rejects.toThrow('speaks TAXII 2.0');
});

test("Validin's list is read from all of its numbered files, and a new file is found", async () => {
  const files = { '/validin': 'first.test\n', '/validin-1': 'second.test\n' };
  const page = (path) => (response) => (files[path] ? response.end(files[path]) : response.writeHead(404).end());
  const site = await web(new Proxy({}, { get: (_, path) => page(path) }));
  const at = await world();
  await operate(at, 'feeds enable', { name: 'validin', accept_terms: true });
  await operate(at, 'feeds set', { name: 'validin', url: `${site.url}/validin` });
  const pull = () => operate(at, 'feeds pull', { name: 'validin' });
  expect(await pull()).toMatchObject({ entries: 2 });
  Object.assign(files, { '/validin-1': 'second.test\nthird.test\n', '/validin-2': 'fourth.test\n' });
  expect(await pull()).toMatchObject({ entries: 4, changed: 2 });
  expect(await pull()).toMatchObject({ entries: 4, changed: 0 });
});
