import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { AUDIENCES, isFor } from '../../src/core/audience.js';
import { HOUR } from '../../src/core/time.js';
import { noteRunningTime } from '../../src/jobs/certain-time.js';
import { dropHistory } from '../../src/jobs/retention.js';
import { allow } from '../../src/operations/allow.js';
import { checkOf, hashOf } from '../../src/replica/index/hash.js';
import { SavedIndex } from '../../src/replica/index/saved-index.js';
import { Replica } from '../../src/replica/replica.js';
import { backUp } from '../../src/store/backup/backup.js';
import { checkBackup, restore } from '../../src/store/backup/restore.js';
import { dropJournalBefore } from '../../src/store/journal.js';
import { world } from '../support/world.js';

const FILLER = Array.from({ length: 30 }, (_, at) => `n${at}.test`);
const EARLY = ['a.test', 'x.y.a.test', 'http://u.test/page', '203.0.113.5', '198.51.100.0/24', 'github.com'];
const LATE = ['late.test', '203.0.113.6', 'google.com'];
const VALUES = [...EARLY, ...LATE, 'linked.test', 'closed.test', '203.0.113.7', '203.0.113.8'];

/** Starts a node's replica, and gives all that its index and its observer know of the values above. */
async function start({ store, clock }, saved) {
  const observed = new Map();
  const takeChanges = (changes) => {
    for (const { action, value, audiences, type, score, listedAt } of changes)
      for (const audience of AUDIENCES.filter((own) => isFor(audiences, own)))
        if (action === 'removed') observed.delete(`${audience} ${value}`);
        else observed.set(`${audience} ${value}`, [type, score, listedAt]);
  };
  const replica = await Replica.load(
    store,
    clock,
    [{ beginLoad: () => observed.clear(), takeChanges, endLoad() {} }],
    saved,
  );
  const { index } = replica;
  const known = VALUES.map((value) => ({
    listings: AUDIENCES.map((audience) => index.listingOf(value, audience)),
    held: index.isHeld(hashOf(value), checkOf(value), 'public'),
    links: index.links.linksTo(value).map((link) => index.links.read(link, checkOf(value))),
    evidence: index.evidence.about(value),
    history: index.withHistory.mayHave(value),
    ranges: index.prefixes.subjectsFor('198.51.100.9'),
  }));
  return { replica, contents: { known, observed, nested: await index.nesting.nested() } };
}

async function stoppedNode() {
  const own = await world();
  await own.add([...EARLY, ...FILLER]);
  await own.add('domain,ip\nlinked.test,203.0.113.7');
  await own.add(['closed.test', 'a.test'], { source: 'closed', audience: 'internal' });
  const [path, warn] = [join(own.dir, 'index'), vi.fn()];
  const savedBy = (build, fewest = 1) => new SavedIndex(path, build, warn, fewest);
  await start(own, savedBy('this'));

  /** Starts from the file if it can be used, checks the result against a load from the store, and tells which it was. */
  async function restart(saved = savedBy('this')) {
    const read = vi.spyOn(saved, 'read');
    expect((await start(own, saved)).contents).toEqual((await start(own)).contents);
    return (await read.mock.results[0].value) ? 'from the file' : 'from the store';
  }
  return { ...own, path, warn, savedBy, restart };
}

test('a node starts from its saved index, and takes in all that happened since', async () => {
  const { add, ingest, pass, path, warn, restart } = await stoppedNode();
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(await restart()).toBe('from the file');
  await add(LATE);
  await add('domain,ip\nlinked.test,203.0.113.8');
  await allow(ingest, 'x.y.a.test', {});
  pass(HOUR);
  await noteRunningTime(ingest, HOUR);
  await dropHistory(ingest);
  expect(await restart()).toBe('from the file');
  expect(warn).not.toHaveBeenCalled();
});

test('a saved index is not used by another build, after a restore, or once the journal has moved on', async () => {
  const { add, store, clock, dir, savedBy, restart } = await stoppedNode();
  expect([await restart(savedBy('other')), await restart(savedBy('other'))]).toEqual([
    'from the store',
    'from the file',
  ]);

  await backUp(store, join(dir, 'backup'), clock());
  await add(LATE);
  await restart();
  await restore(store, await checkBackup(join(dir, 'backup')), { clock });
  expect(await restart()).toBe('from the store');

  await add(LATE);
  await store.write((session) => dropJournalBefore(session, 2 ** 40));
  expect(await restart()).toBe('from the store');
});

test('a damaged file is reported and replaced, and a small index leaves no file', async () => {
  const { path, warn, savedBy, restart } = await stoppedNode();
  const flipped = (at) => (bytes) =>
    bytes.map((byte, place) => (place === (at + bytes.length) % bytes.length ? ~byte : byte));
  for (const damage of [flipped(100), flipped(-40), (bytes) => bytes.subarray(0, -1), () => '']) {
    writeFileSync(path, damage(readFileSync(path)));
    expect(await restart()).toBe('from the store');
    expect(warn.mock.calls.splice(0)).toEqual([[expect.stringContaining('the file is damaged')]]);
  }
  await restart(savedBy('other', 1000));
  expect(existsSync(path)).toBe(false);
});
