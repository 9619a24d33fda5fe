import { expect, test, vi } from 'vitest';
import { isDue } from '../../src/feeds/schedule.js';
import { unsubscribe } from '../../src/feeds/subscriptions.js';
import { FeedScheduler } from '../../src/jobs/feed-scheduler.js';
import { countKept, findFeed, firstStepKey } from '../../src/store/feeds.js';
import { rulesOfList } from '../../src/store/guard-rules.js';
import { openStore } from '../../src/store/open.js';
import { countActive, readState } from '../../src/store/state.js';
import { reefbell } from '../support/command.js';
import { databaseFor } from '../support/postgres.js';
import { names } from '../support/temp.js';
import { web } from '../support/web.js';
import { eventually } from '../support/world.js';
import { DOWN, subscribed } from './subscribed.js';

/** Runs a pull as a process would that dies after some commits. Tells whether it got to its end. */
async function pullAndDie({ store, pull }, page, commits) {
  const write = store.write;
  let left = commits;
  const dying = vi
    .spyOn(store, 'write')
    .mockImplementation((work) => (left-- > 0 ? write(work) : Promise.reject(new Error('dead'))));
  await pull(page, { force: true }).catch(() => undefined);
  dying.mockRestore();
  await store.write(({ query }) => query.deleteFrom('leases').execute());
  return left >= 0;
}

test.each([
  ['a first pull', []],
  ['a later pull', names(30, 'old')],
])('%s that dies after any commit is whole or absent, with the feed down', async (_, old) => {
  const next = [...old.slice(10), ...names(5100)].sort();
  const outcomes = new Set();
  for (let commits = 1, isWhole = false; !isWhole; commits++) {
    const base = await subscribed(old.length > 0 ? old : undefined);
    const { store, pull, feed, listed, clock } = base;
    isWhole = await pullAndDie(base, next, commits);
    const between = await listed();
    expect((await feed()).entries).toBe(between.length);
    if (between.length !== old.length && between.length !== next.length)
      expect(isDue(await feed(), clock())).toBe(true);

    await expect(pull(DOWN)).rejects.toThrow(/503/);
    const after = await listed();
    expect(after).toEqual(after.length === old.length ? old.toSorted() : next);
    expect(await feed()).toMatchObject({ entries: after.length, unfinished: null });
    outcomes.add(after.length);
    expect(await pull(next)).toMatchObject({ entries: next.length });
    expect(await firstStepKey(store)).toBeUndefined();
  }
  expect([...outcomes]).toEqual([old.length, next.length]);
});

test('a pull of protection that dies after any commit leaves a true count', async () => {
  for (let commits = 1, isWhole = false; !isWhole; commits++) {
    const base = await subscribed(names(3), { protects: 'site' });
    isWhole = await pullAndDie(base, names(5), commits);
    await expect(base.pull(DOWN)).rejects.toThrow(/503/);
    expect(await base.feed()).toMatchObject({
      entries: (await rulesOfList(base.store, 'feed/f')).length,
      unfinished: null,
    });
  }
});

test('the steps of a feed that is removed in mid-pull are cleared away', async () => {
  const { ingest, store, pull, listed } = await subscribed();
  const stopping = new AbortController();
  const onProgress = (phase) => phase === 'Storing' && stopping.abort();
  await expect(pull(names(11_000), { signal: stopping.signal, onProgress })).rejects.toThrow(/abort/);
  await unsubscribe(ingest, 'f');
  expect(await firstStepKey(store)).toBeDefined();
  const scheduler = new FeedScheduler(ingest, async () => undefined, console);
  for (let turn = 0; turn < 11; turn++) await scheduler.tick(new AbortController().signal);
  expect(await firstStepKey(store)).toBeUndefined();
  expect(await listed()).toEqual([]);
});

test.for(['SIGKILL', 'SIGTERM'])(
  'a server that gets %s in mid-pull finishes it with the feed down',
  async (signal, context) => {
    const count = 80_000;
    const site = await web({ '/f': names(count).join('\n') });
    const { json, serve, data } = reefbell();
    await json('feeds', 'add', 'f', `${site.url}/f`, '--type', 'malware');
    const store = await openStore({ data, databaseUrl: databaseFor(data) });
    context.onTestFinished(() => store.close());
    const first = await serve();
    await eventually(async () => countActive(await readState(store), ['domain'], 'public')).toBeGreaterThan(0);
    first.child.kill(signal);
    await first.exit;
    const { sourceId, entries } = await findFeed(store, 'f');
    expect(entries).toBe(await countKept(store, sourceId));

    site.pages['/f'] = DOWN;
    await serve();
    await eventually(() => json('feeds', 'list')).toMatchObject([
      { entries: count, last_good_pull: expect.any(String) },
    ]);
    expect(countActive(await readState(store), ['domain'], 'public')).toBe(count);
  },
);
