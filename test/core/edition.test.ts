import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BOTH } from '../../src/core/audience.js';
import { firstEdition, nextEdition, topicBits } from '../../src/core/edition.js';

const PENDING = topicBits(BOTH, 'malware', 'names');

test('however commits fall, stamps rise, none is in the future, and a change can be out within a second', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(1500), { maxLength: 60 }), (gaps) => {
      let last = firstEdition('public', 9, 0);
      let now = 10_000;
      for (const [seq, gap] of gaps.entries()) {
        expect(nextEdition(last, PENDING, seq, now + 1000)?.seq).toBe(seq);
        const next = nextEdition(last, PENDING, seq, now);
        if (next) expect([next.stamp > last.stamp, next.stamp * 1000 <= now]).toEqual([true, true]);
        last = next ?? last;
        now += gap;
      }
    }),
    { seed: 1 },
  );
});

test('stamps go on rising after the clock is set back', () => {
  const ahead = nextEdition(firstEdition('public', 9, 0), PENDING, 1, 9_000_000);
  expect(nextEdition(ahead, PENDING, 2, 20_000)?.stamp).toBe(9001);
});
