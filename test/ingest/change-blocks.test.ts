import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isFor } from '../../src/core/audience.js';
import { KIND_NAMES } from '../../src/core/kinds/names.js';
import { appendChanges, changesBetween } from '../../src/store/changes.js';
import { world } from '../support/world.js';

const step = fc.record({
  gap: fc.constantFrom(...Array(30).fill(1), 2, 900),
  isNewTransaction: fc.constantFrom(...Array(200).fill(false), true),
  kind: fc.constantFrom('domain', 'domain', 'domain', 'domain', 'url', 'address'),
  audiences: fc.constantFrom(3, 3, 3, 1, 2),
  action: fc.constantFrom('added', 'updated', 'removed'),
  basis: fc.constantFrom(...Array(20).fill('1'), 'x'.repeat(9000), '[{"source":2,"context":"\\u0000 é\\n"}]'),
  age: fc.nat(3),
});

const read = fc.record({
  kinds: fc.subarray([...KIND_NAMES], { minLength: 1 }),
  audience: fc.constantFrom(undefined, 'public', 'internal'),
  ends: fc.tuple(fc.nat(100), fc.nat(100)),
  limit: fc.constantFrom(1, 2, 50, 1000, 100_000),
});

test('any page of the log reads back as it was written', async () => {
  const { store } = await world();
  let [head, at] = [0, 1000];
  const log = fc.sample(step, { seed: 1, numRuns: 4000 }).map(({ gap, isNewTransaction, age, ...fields }) => {
    head += gap;
    at += Number(isNewTransaction);
    const threat = { id: head - age, value: `n${head}.test`, type: 'malware', confidence: age / 7, proviso: '' };
    const times = { at, listedAt: at - age, firstSeen: at - 2 * age };
    return {
      ...fields,
      ...threat,
      ...times,
      seq: head,
      confidenceBefore: age || null,
      blockedBy: age,
      status: 'active',
    };
  });
  await store.write((session) => appendChanges(session, log));
  const blocks = await store.query.selectFrom('changeBlocks').select('columns').execute();
  expect(Math.max(...blocks.map(({ columns }) => columns.length))).toBeLessThan(100_000);

  for (const { kinds, audience, ends, limit } of fc.sample(read, { seed: 2, numRuns: 150 })) {
    const [after, upTo] = ends.map((share) => Math.floor((share * head) / 100)).sort((a, b) => a - b);
    const isWanted = ({ kind, audiences, seq }) =>
      seq > after && seq <= upTo && kinds.includes(kind) && (!audience || isFor(audiences, audience));
    expect(await changesBetween(store, { kinds, audience }, after, upTo, limit)).toEqual(
      log.filter(isWanted).slice(0, limit),
    );
  }
});
