import fc from 'fast-check';
import { expect, test } from 'vitest';
import { emptyTable, NameTable } from '../../src/core/name-table.js';

test('the hashed table agrees with a Map, through growth and deletions', () => {
  fc.assert(
    fc.property(fc.infiniteStream(fc.tuple(fc.nat(2), fc.nat(6000))), fc.nat(), (steps, seed) => {
      const [hashed, simple] = [new NameTable(emptyTable(1, [seed, seed + 1])), new Map()];
      for (const [keeps, number] of steps.take(20_000)) {
        const name = `n${number}.test`;
        if (keeps) hashed.rowFor(name)[0] = simple.set(name, number + keeps).get(name);
        else for (const table of [hashed, simple]) table.delete(name);
      }
      const names = Array.from({ length: 6001 }, (_, number) => `n${number}.test`);
      expect(hashed.size).toBe(simple.size);
      expect(names.map((name) => hashed.get(name))).toEqual(names.map((name) => simple.get(name)));
      expect(names.map((name) => hashed.covers(`x.${name}`))).toEqual(names.map((name) => simple.has(name)));
      expect(names.filter((name) => hashed.covers(`x${name}`))).toEqual([]);
    }),
    { seed: 1, numRuns: 5, endOnFailure: true },
  );
});
