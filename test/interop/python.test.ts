import { hash } from 'node:crypto';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { hasPythonPeers, PYTHON_REMEDY, python, startMedallion } from '../../harness/python.js';
import { reefbell } from '../support/command.js';
import { MIXED, numbered, sharingService } from '../support/sharing.js';
import { tempDir } from '../support/temp.js';
import { web } from '../support/web.js';

beforeAll(() => expect(hasPythonPeers(), PYTHON_REMEDY).toBe(true));

async function filled() {
  const at = await sharingService();
  await at.add(MIXED);
  await at.add(numbered(1500));
  await at.add(['gone.test'], { source: 'gone' });
  return at;
}

test('taxii2-client reads the whole list, and then only its withdrawal', async () => {
  const at = await filled();
  const read = (...after) => python('read_taxii.py', `${at.url()}/taxii2/`, at.operator, ...after);
  const { objects, last } = await read();
  expect(objects.map(({ name }) => name).sort()).toEqual(await at.listed('public'));
  await at.withdraw('gone');
  expect((await read(last)).objects).toMatchObject([{ id: objects.at(-1).id, revoked: true }]);
});

test('PyMISP reads the whole feed and its withdrawal, and what it publishes of it is no echo', async () => {
  const at = await filled();
  await at.withdraw('gone');
  const { manifest, events } = await python('read_misp.py', `${at.url()}/misp`, at.insider);
  const attributes = Object.values(events).flatMap(({ Event }) => Event.Attribute);
  expect(
    attributes
      .filter(({ deleted }) => !deleted)
      .map(({ value }) => value)
      .sort(),
  ).toEqual(await at.listed());
  expect(attributes.filter(({ deleted }) => deleted)).toMatchObject([{ value: 'gone.test' }]);
  const [[uuid, { Event }]] = Object.entries(events);
  expect(Event._hashes).toContain(hash('md5', 'plain.test'));
  expect((await at.call('/misp/hashes.csv', at.insider)).text).toContain(`${hash('md5', 'plain.test')},${uuid}\n`);

  const pages = Object.entries({ manifest, ...events }).map(([name, file]) => [
    `/misp/${name}.json`,
    JSON.stringify(file),
  ]);
  const { url } = await web(Object.fromEntries(pages));
  const [other, republished] = [await sharingService(), { url: () => url }];
  expect(await (await at.follow(republished, 'MISP'))()).toMatchObject({ entries: 0 });
  await (await other.follow(republished, 'MISP'))();
  expect([await other.listed('public'), await other.listed()]).toEqual([await at.listed('public'), await at.listed()]);
});

test('medallion is followed through its pages, additions and revocations', async () => {
  const medallion = await startMedallion(tempDir(), 7);
  onTestFinished(() => medallion.child.kill());
  const indicator = (number, more = {}) => ({
    type: 'indicator',
    spec_version: '2.1',
    id: `indicator--00000000-0000-4000-8000-${`${number}`.padStart(12, '0')}`,
    created: '2026-01-01T00:00:00.000Z',
    modified: '2026-01-01T00:00:00.000Z',
    pattern: `[domain-name:value = 'n${number}.test']`,
    pattern_type: 'stix',
    valid_from: '2026-01-01T00:00:00Z',
    ...more,
  });
  const { json } = reefbell();
  await json('feeds', 'add', 'peer', medallion.collection, '--type', 'malware');
  expect(await json('feeds', 'pull', 'peer')).toMatchObject({ entries: 0 });
  await medallion.add(numbered(30).map((_, number) => indicator(number)));
  expect(await json('feeds', 'pull', 'peer')).toMatchObject({ entries: 30, published: 30 });
  expect(await json('feeds', 'pull', 'peer')).toMatchObject({ entries: 30, changed: 0 });
  await medallion.add([indicator(30), indicator(0, { modified: '2026-02-01T00:00:00.000Z', revoked: true })]);
  expect(await json('feeds', 'pull', 'peer')).toMatchObject({ entries: 30, changed: 2, published: 1 });
  expect((await json('threats', 'n0.test')).data).toEqual([]);
});
