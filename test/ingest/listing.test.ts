import { expect, test } from 'vitest';
import { KIND_NAMES } from '../../src/core/kinds/names.js';
import { DAY, HOUR } from '../../src/core/time.js';
import { protect } from '../../src/ingest/protect.js';
import { createSource, withdrawSource } from '../../src/ingest/sources.js';
import { runMaintenance } from '../../src/jobs/maintenance.js';
import { allow, release, removeAllow } from '../../src/operations/allow.js';
import { findSource, sourcesWithCounts, updateSource } from '../../src/store/sources.js';
import { Staging } from '../../src/store/staging.js';
import { readState, updateState } from '../../src/store/state.js';
import { newestHeld } from '../../src/store/unlisted.js';
import { names } from '../support/temp.js';
import { START, world } from '../support/world.js';

test('an import counts distinct names, and a dry run counts the same and changes nothing', async () => {
  const { add, store, listed } = await world();
  await add(['old.bad.test'], { source: 'earlier' });
  const file =
    'domain,confidence\na.bad.test,\nA.bad.test,\nold.bad.test,\ngithub.com,\nweak.bad.test,40\n203.0.113.7,\nx.lan,';
  const before = await readState(store);
  for (const dryRun of [true, false]) {
    const { outcomes, skipped } = await add(file, { dryRun });
    expect(outcomes.byKind).toMatchObject({
      domain: { published: 1, known: 1, weak: 1, held: { total: 1 } },
      address: { published: 1 },
    });
    expect(skipped.groups.get('unknown top-level name')).toEqual({ count: 1, examples: [{ line: 8, text: 'x.lan' }] });
    if (dryRun) expect(await readState(store)).toEqual(before);
  }
  expect(await listed()).toEqual(['a.bad.test', 'old.bad.test']);
});

test.each([
  ['an entry with no type', `domain,type\n${names(6000).join(',phishing\n')},malicious`, /line 6001.*--type/],
  ['prose', 'Dear all,\nthis is a letter, and no list of any kind\nkind regards', /not a list of threats/],
  ['comments alone', '# nothing today', /no entries/],
])('%s imports nothing', async (_, content, message) => {
  const { add, store } = await world();
  await expect(add(content, { type: undefined })).rejects.toThrow(message);
  expect(await sourcesWithCounts(store)).toEqual([]);
});

test('further evidence raises the score and the first date, but moves neither the time nor the type', async () => {
  const { add, pass, threats } = await world();
  await add(['a.bad.test']);
  pass(HOUR);
  await add('domain,type,confidence,date\na.bad.test,botnet,1,2020-01-02\nb.bad.test,botnet,1,2099-01-01', {
    source: 'other',
  });
  expect(await threats()).toMatchObject([
    { type: 'malware', listedAt: START, confidence: 0.97, firstSeen: Date.parse('2020-01-02') },
    { type: 'botnet', firstSeen: START + HOUR },
  ]);
});

test('evidence ages from its last receipt, and a name that comes back is a new threat', async () => {
  const { add, pass, ingest, threats, listed } = await world();
  await add(['a.bad.test', 'b.bad.test'], { type: 'phishing' });
  pass(10 * DAY);
  await add(['b.bad.test'], { type: 'phishing' });
  pass(4 * DAY);
  await runMaintenance(ingest);
  expect(await listed()).toEqual(['b.bad.test']);
  await add(['a.bad.test']);
  expect((await threats()).map(({ value, status }) => `${value} ${status}`)).toEqual([
    'a.bad.test expired',
    'b.bad.test active',
    'a.bad.test active',
  ]);
});

test('allow retracts the name, its subdomains and its parents, until it ends', async () => {
  const { add, ingest, listed, pass } = await world();
  const family = ['a_b.site.test', 'site.test', 'x.a_b.site.test'];
  const others = ['other.site.test', 'x.axb.site.test'];
  await add([...family, ...others]);
  expect((await allow(ingest, 'a_b.site.test')).sort()).toEqual(family);
  await add(family);
  expect(await listed()).toEqual(others);
  await expect(release(ingest, 'site.test')).rejects.toThrow(/allow --remove a_b.site.test/);
  expect((await removeAllow(ingest, 'a_b.site.test')).sort()).toEqual(family);

  await allow(ingest, 'site.test', { until: ingest.clock() + HOUR });
  expect(await listed()).toEqual([]);
  pass(HOUR);
  await runMaintenance(ingest);
  expect(await listed()).toHaveLength(5);
});

test('a released name is listed, and its siblings stay held', async () => {
  const { add, ingest, listed, store } = await world();
  await add(['a.github.com', 'b.github.com']);
  await release(ingest, 'a.github.com');
  expect(await listed()).toEqual(['a.github.com']);
  expect(await newestHeld(store, KIND_NAMES)).toMatchObject([{ value: 'b.github.com', because: 'github.com' }]);
});

test("removing a source retracts what it alone held up, and lowers the others' scores", async () => {
  const { add, ingest, store, threats } = await world();
  await add(['both.bad.test', 'github.com', ...names(2500)]);
  await add(['both.bad.test'], { source: 'other' });
  expect(await withdrawSource(ingest, await findSource(store, 'list'))).toEqual({ evidence: 2502, retracted: 2500 });
  const all = await threats();
  expect(all.filter((threat) => threat.status !== 'retracted')).toMatchObject([
    { value: 'both.bad.test', confidence: 0.72 },
  ]);
  expect(await newestHeld(store, KIND_NAMES)).toEqual([]);
});

test('the server finishes a protection, a withdrawal or a change of policy that was left half done', async () => {
  const { add, ingest, store, listed } = await world();
  await add(['a.shop.test', 'b.bad.test']);
  await add(['c.bad.test'], { source: 'other' });
  await protect(ingest, 'mine', [{ kind: 'site', value: 'shop.test' }], 'add');
  const { id } = await findSource(store, 'other');
  await store.write((session) => updateSource(session, id, { standing: 'withdrawn', unsettled: 1 }));
  await runMaintenance(ingest);
  expect(await listed()).toEqual(['b.bad.test']);

  await store.write((session) => updateState(session, { policy: JSON.stringify({ threshold: 0.9 }) }));
  await runMaintenance(ingest);
  expect(await listed()).toEqual([]);
});

test('works that share a transaction each get their own result, and one that fails sinks no other', async () => {
  const { ingest, store } = await world();
  const work = (name) => async (step) => {
    await createSource(step, { name, kind: 'import' });
    if (name === 'bad') throw new Error('no');
    return name;
  };
  const results = await Promise.allSettled(
    ['a', 'bad', 'c'].map((name) => ingest.transactions.runBatched(1, work(name))),
  );
  expect(results.map(({ value, reason }) => value ?? reason.message)).toEqual(['a', 'no', 'c']);
  expect((await sourcesWithCounts(store)).map(({ name }) => name)).toEqual(['a', 'c']);
});

test('staging gives the same batches from memory as from disk', () => {
  const [inMemory, onDisk] = [100, 7].map((most) => {
    const staging = new Staging(most);
    for (let line = 0; line < 60; line++) {
      const addresses = line % 2 ? ['203.0.113.1', '2001:db8::1'] : [];
      staging.add({
        subject: `${'a_-0z'[line % 5]}${(line * 7) % 4}.test`,
        line,
        type: 'botnet',
        confidence: line / 100,
        addresses,
        compromised: line % 3 === 0,
      });
    }
    return [...staging.batches({ size: 10 })];
  });
  expect(inMemory).toHaveLength(5);
  expect(inMemory).toEqual(onDisk);
});
