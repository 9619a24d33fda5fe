import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { BIT_OF } from '../../src/core/audience.js';
import { Abandoned } from '../../src/core/failure.js';
import { FairQueue } from '../../src/publish/lists/fair-queue.js';
import { PieceCache } from '../../src/publish/lists/piece-cache.js';
import { Index } from '../../src/replica/index/index.js';
import { partsOf } from '../../src/replica/index/parts.js';
import { service } from '../support/service.js';
import { names, tempDir } from '../support/temp.js';
import { eventually } from '../support/world.js';

test("one caller's many requests take one turn in each round, and work for those who have gone is not done", async () => {
  const queue = new FairQueue();
  const done = [];
  let isGone = false;
  const greedy = Array.from({ length: 60 }, () =>
    queue.run({ name: 'greedy', isGone: () => isGone }, () => done.push('greedy')),
  );
  const settled = Promise.allSettled(greedy);
  for (let piece = 0; piece < 3; piece++)
    await queue.run({ name: 'modest', isGone: () => false }, () => done.push('modest'));
  isGone = true;
  expect((await settled).filter(({ reason }) => reason instanceof Abandoned).length).toBeGreaterThanOrEqual(56);
  expect(done.length).toBeLessThanOrEqual(7);
});

test('filters that choose the same names share their pieces, as do the two audiences', async () => {
  const { add, publish, call, account, operator } = await service();
  await account('enterprise@example.org', { operator: 1 });
  await add(names(100));
  await publish();
  for (let least = 1; least <= 60; least++)
    await call(
      `/v1/lists/rpz?min_confidence=${least / 100}&type=malware,${least % 2 ? 'botnet' : 'exploit'}`,
      least > 30 ? operator : undefined,
      { method: 'HEAD' },
    );
  expect((await call('/metrics', operator)).text).toContain('reefbell_list_pieces_built_total 1\n');
});

test('pieces that memory has no room for come back from disk, until the ring comes round', async () => {
  const directory = tempDir();
  const cache = new PieceCache({ directory, memory: 25_000, disk: 55_000 });
  onTestFinished(() => cache.close());
  const pieceOf = (number) => Buffer.alloc(10_000, number);
  for (let number = 0; number < 12; number++) cache.set(`${number}`, pieceOf(number), { isReplaced: false });
  const kept = async () =>
    (await Promise.all(Array.from({ length: 12 }, (_, at) => cache.get(`${at}`)))).map((bytes, at) =>
      bytes?.equals(pieceOf(at)),
    );
  await eventually(kept).toEqual([...Array(5).fill(undefined), ...Array(7).fill(true)]);
  expect(readdirSync(directory)).toEqual([]);
});

test('a piece goes to disk only while some audience still has its part', async () => {
  const cache = new PieceCache({ directory: tempDir(), memory: 15_000 });
  onTestFinished(() => cache.close());
  const index = new Index();
  const row = {
    kind: 'domain',
    action: 'added',
    proviso: '',
    type: 0,
    score: 80,
    listedAt: 0,
    firstSeen: 0,
    basis: '',
  };
  const listFor = (audiences, id) => {
    index.applyChanges([{ ...row, id, audiences, value: `n${id}.test`, blockedBy: 0 }]);
    return ['public', 'internal'].map((audience) => partsOf(index.threats.domain, audience)[0]);
  };
  const [replaced] = listFor(3, 1);
  const [shared] = listFor(3, 2);
  const [stillPublic, internal] = listFor(BIT_OF.internal, 3);
  expect(stillPublic).toBe(shared);
  const parts = [replaced, shared, internal];
  for (const { id, fate } of parts) cache.set(`${id}`, Buffer.alloc(10_000), fate);
  const kept = await Promise.all(parts.map(({ id }) => cache.get(`${id}`)));
  expect(kept.map(Boolean)).toEqual([false, true, true]);
});
