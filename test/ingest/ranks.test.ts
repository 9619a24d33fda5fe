import { open } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { DAY } from '../../src/core/time.js';
import { readProtection } from '../../src/formats/protection.js';
import { runMaintenance } from '../../src/jobs/maintenance.js';
import { changeProtection } from '../../src/operations/protect.js';
import { updateSource } from '../../src/store/sources.js';
import { tempFile } from '../support/temp.js';
import { world } from '../support/world.js';

const RANKS =
  'origin,rank\nhttps://www.top.test,1000\nhttps://lesser.test,500000\nhttps://popular.platform.test,5000\n';

async function protect({ ingest }, content = RANKS) {
  const file = await open(tempFile(content));
  const { rules } = await readProtection(file, 'ranks').finally(() => file.close());
  return changeProtection(ingest, 'ranks', rules, 'replace');
}

const unlisted = ({ store }) => store.query.selectFrom('unlisted').selectAll().orderBy('value').execute();

test('a top site is held whoever reports it, and a lesser one or an institution until two owners do', async () => {
  const at = await world();
  await protect(at);
  const names = [
    'top.test',
    'shop.top.test',
    'lesser.test',
    'made-up-college.ac.uk',
    'platform.test',
    'other.platform.test',
  ];
  await at.add(names, { source: 'first' });
  await at.add(names, { source: 'first' });
  expect(await at.listed()).toEqual(['other.platform.test']);
  at.pass(40 * DAY);
  await at.add(names, { source: 'second' });
  expect(await at.listed()).toEqual(['lesser.test', 'made-up-college.ac.uk', 'other.platform.test']);

  at.pass(10 * DAY);
  await runMaintenance(at.ingest);
  expect((await at.threats()).find(({ value }) => value === 'lesser.test').status).toBe('expired');
});

test('a source that copies another is no second owner, and hides no third', async () => {
  const at = await world();
  await protect(at);
  for (const source of ['first', 'second', 'copier']) await at.add(['seed.test'], { source });
  await at.store.write((session) => updateSource(session, 3, { owner: 'source:3 source:1 source:2' }));
  await at.add('domain,confidence\nlesser.test,1', { source: 'copier' });
  await at.add(['lesser.test'], { source: 'first' });
  expect(await at.listed()).toEqual(['seed.test']);
  await at.add(['lesser.test'], { source: 'second' });
  expect(await at.listed()).toContain('lesser.test');
});

test('a listed name that enters a protection list goes to the top of review, with its rank', async () => {
  const at = await world();
  await at.add(['lesser.test', 'github.com']);
  expect((await protect(at)).retracted).toEqual(['lesser.test']);
  expect(await unlisted(at)).toMatchObject([{ urgency: 1 }, { reason: 'ranked site', rank: 500_000, urgency: 2 }]);
  await protect(at, '1,top.test\n2,lesser.test\n');
  expect((await unlisted(at))[1]).toMatchObject({ reason: 'protected', rank: 2, urgency: 2 });
});

test('a link that only carries another is no evidence against its host, and a deep one is weaker', async () => {
  const at = await world();
  await at.add([
    'https://links.gateway.test/out?to=https%3A%2F%2Flure.test%2F',
    'https://copy.test/login.php?next=https://www.paypal.com/',
    'https://deep.test/wp-content/uploads/kit/index.html',
  ]);
  expect((await at.threats()).map(({ value, confidence }) => [value, confidence])).toEqual([
    ['copy.test', 0.72],
    ['deep.test', 0.61],
  ]);
  expect(await unlisted(at)).toMatchObject([{ value: 'lure.test', reason: 'weak' }]);
});
