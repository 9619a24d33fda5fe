import { expect, onTestFinished, test, vi } from 'vitest';
import { DEFAULT_POLICY } from '../../src/core/policy.js';
import { DAY, isoTime } from '../../src/core/time.js';
import { addFingerprints, Fingerprints } from '../../src/ingest/fingerprint.js';
import { packReports, unpackReports } from '../../src/ingest/report-text.js';
import { runMaintenance } from '../../src/jobs/maintenance.js';
import { Scratch } from '../../src/store/scratch.js';
import { Staging } from '../../src/store/staging.js';
import { readState } from '../../src/store/state.js';
import { names } from '../support/temp.js';
import { START } from '../support/world.js';
import { subscribed } from './subscribed.js';

const FULL = {
  subject: 'a.bad.test',
  line: 7,
  type: 'botnet',
  confidence: 0.9,
  firstSeen: 5,
  validUntil: START + DAY,
  revoked: false,
  compromised: true,
  tlp: 'amber',
  addresses: ['203.0.113.1'],
  context: { families: ['a\tb\n'], tags: ['ü'], references: [] },
  version: { id: 'x', modified: 3 },
  reason: 'seen',
  lastSeen: 6,
};

test('a pull stages, reads back and writes only what changed', async () => {
  const all = names(30_000);
  const { pull, pass, clock, store } = await subscribed(all);
  const [staged, read] = [vi.spyOn(Staging.prototype, 'add'), vi.spyOn(Scratch.prototype, 'read')];
  onTestFinished(() => vi.restoreAllMocks());
  pass(DAY);
  const next = all.with(3, 'a.bad.test').with(29_000, 'b.bad.test');
  expect(await pull(next)).toMatchObject({ changed: 2, dropped: 2, entries: 30_000 });
  expect([staged.mock.calls.length, read.mock.calls.length]).toEqual([2, 2]);
  const written = store.query.selectFrom('evidence').select('subject').where('lastSeen', '=', clock());
  expect(await written.orderBy('subject').execute()).toEqual([{ subject: 'a.bad.test' }, { subject: 'b.bad.test' }]);
});

test('rows with no fingerprint get one, and that is no change', async () => {
  const page = 'domain,ip,confidence,family\na.bad.test,203.0.113.1,90,lumma\nb.bad.test,,90,\nc.bad.test,,90,';
  const { pull, pass, store, listed } = await subscribed(page);
  await store.write(({ query }) => query.updateTable('evidence').set({ fingerprint: null }).execute());
  const { head } = await readState(store);
  pass(DAY);
  expect(await pull(page, { force: true })).toMatchObject({ dropped: 0, entries: 3 });
  const after = await readState(store);
  expect(after.head).toBe(head);
  await pull(page, { force: true });
  expect(await readState(store)).toEqual({ ...after, sourcesVersion: expect.any(Number) });

  await store.write(({ query }) => query.updateTable('evidence').set({ fingerprint: null }).execute());
  expect(await pull(page.replace('c.bad', 'd.bad'))).toMatchObject({ dropped: 1, entries: 3 });
  expect(await listed()).toEqual(['a.bad.test', 'b.bad.test', 'd.bad.test']);
});

test.each([0, 1])('an entry that has ended is written once, with recentOnly %i', async (recentOnly) => {
  const page = (end) => `domain,valid_until\na.bad.test,${isoTime(end)}\nb.bad.test,${isoTime(START + 9 * DAY)}`;
  const { pull, store, listed } = await subscribed(page(START + DAY), { recentOnly });
  if (recentOnly) await pull('b.bad.test');
  expect(await pull(page(START - DAY))).toMatchObject({ entries: 1 });
  expect(await listed()).toEqual(['b.bad.test']);
  const before = await readState(store);
  expect(await pull(page(START - DAY), { force: true })).toMatchObject({ changed: 0, dropped: 0 });
  expect(await readState(store)).toEqual({ ...before, sourcesVersion: expect.any(Number) });
});

test('after any run of pulls the store is what the last body alone would make', async () => {
  let seed = 1;
  const random = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  const row = () =>
    [
      `n${random(25)}.bad.test`,
      60 + 30 * random(2),
      ['clear', 'amber'][random(2)],
      isoTime(START + (random(9) - 1.5) * DAY),
    ].join();
  const evidenceIn = ({ store }) =>
    store.query
      .selectFrom('evidence')
      .select(['subject', 'internal', 'confidence', 'expiresAt'])
      .orderBy('subject')
      .orderBy('internal')
      .execute();
  const followed = await subscribed();
  let rows = Array.from({ length: 40 }, row);
  for (let round = 0; round < 6; round++) {
    rows = rows.map((old) => (random(5) === 0 ? row() : old));
    const page = ['domain,confidence,tlp,valid_until', ...rows];
    followed.pass(DAY / 2);
    await runMaintenance(followed.ingest);
    const { entries } = await followed.pull(page, { force: true });
    const fresh = await subscribed();
    fresh.pass(followed.clock() - START);
    expect(await fresh.pull(page)).toMatchObject({ entries });
    expect(await evidenceIn(followed)).toEqual(await evidenceIn(fresh));
    expect(entries).toBeGreaterThan(10);
  }
});

test('every field of a claim is packed, and counts in its fingerprint', () => {
  const { subject, line, ...claim } = FULL;
  const variants = Object.keys(claim).flatMap((field) => [
    FULL,
    { ...FULL, [field]: field === 'type' ? 'malware' : undefined },
  ]);
  expect(unpackReports(packReports(variants))).toEqual(variants);
  const fingerprints = new Fingerprints({ now: START, policy: DEFAULT_POLICY });
  expect(new Set(variants.map((report) => fingerprints.ofReport(report))).size).toBe(variants.length / 2 + 1);
  expect(addFingerprints(2 ** 53 - 1, 2 ** 53 - 2)).toBe(2 ** 53 - 3);
});

test('fingerprints are the same from one release to the next', () => {
  expect(new Fingerprints({ now: START, policy: DEFAULT_POLICY }).ofReport(FULL)).toMatchInlineSnapshot(
    `936514639528347`,
  );
});

test('a request reads the counts of held names from the last pull when there are many', async () => {
  const { record, add, store } = await subscribed(['a.bad.test', 'github.com', 'www.github.com']);
  const forget = (value) =>
    store.write(({ query }) => query.deleteFrom('unlisted').where('value', '=', value).execute());
  await forget('github.com');
  expect(await record()).toMatchObject({ held: 1 });
  await add(['domain,confidence', ...names(2100, 'weak').map((name) => `${name},20`)]);
  expect(await record()).toMatchObject({ held: 2 });
  expect(await record({ exact: true })).toMatchObject({ held: 1 });
});
