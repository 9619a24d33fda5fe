import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AUDIENCES, BIT_OF } from '../../src/core/audience.js';
import { THREAT_TYPES } from '../../src/core/threat.js';
import { render } from '../../src/publish/lists/selection.js';
import { newestThreats } from '../../src/publish/recent.js';
import { checkOf, hashOf } from '../../src/replica/index/hash.js';
import { HashTable } from '../../src/replica/index/hash-table.js';
import { Index } from '../../src/replica/index/index.js';
import { LinkIndex } from '../../src/replica/index/link-index.js';
import { partOf } from '../../src/replica/index/parts.js';
import { fuzz, PATIENT } from '../support/fuzz.js';

const many = (item, length) => fc.array(item, { minLength: length, maxLength: length });

test('the hash table agrees with a set, however its hashes collide', () =>
  fuzz(
    20,
    fc.property(many(fc.tuple(fc.nat(40), fc.integer({ min: 1, max: 8 })), 600), (steps) => {
      const [table, model] = [new HashTable(), new Set()];
      for (const [hash, value] of steps) {
        expect(table.find(hash, (found) => found === value)).toBe(model.has(`${hash} ${value}`) ? value : 0);
        if (model.delete(`${hash} ${value}`)) table.delete(hash, value);
        else {
          model.add(`${hash} ${value}`);
          table.add(hash, value);
        }
      }
    }),
  ));

const second = ({ listedAt }) => Math.floor(listedAt / 1000);

const step = fc.record({
  name: fc.nat(60),
  audiences: fc.constantFrom(1, 2, 3, 3),
  gap: fc.constantFrom(1, 1, 1, 1, 2, 900, 5000),
  ends: fc.boolean(),
  type: fc.nat(4),
  score: fc.nat(100),
  offset: fc.nat(30),
});

test('the threat index agrees with a map for each audience, and a part stays as it was taken', PATIENT, () =>
  fuzz(
    20,
    fc.property(many(step, 400), (steps) => {
      const index = new Index();
      const models = { public: new Map(), internal: new Map() };
      const textOf = (parts) =>
        parts.map((part) => render(part, { format: 'domains', types: 31, least: 0, passed: 0 }).bytes).join('');
      let id = 2 ** 42;
      let taken = { parts: [], text: '' };
      for (const { name, audiences, gap, ends, type, score, offset } of steps) {
        const value = `${'n'.repeat(name)}.test`;
        const own = AUDIENCES.filter((audience) => audiences & BIT_OF[audience]);
        const known = own.filter((audience) => models[audience].has(value));
        const targets =
          known.length > 0
            ? known.filter((audience) => models[audience].get(value).id === models[known[0]].get(value).id)
            : own;
        id += gap;
        const before = models[targets[0]].get(value) ?? {
          id,
          value,
          proviso: '',
          type,
          listedAt: id + score * 50,
          blockedBy: 0,
        };
        const row = { ...before, score, firstSeen: offset, basis: `${name}` };
        const action = known.length === 0 ? 'added' : ends ? 'removed' : 'updated';
        index.applyChanges([
          { ...row, kind: 'domain', action, audiences: targets.reduce((bits, audience) => bits | BIT_OF[audience], 0) },
        ]);
        for (const audience of targets) models[audience][action === 'removed' ? 'delete' : 'set'](value, row);

        expect(textOf(taken.parts)).toBe(taken.text);
        for (const audience of AUDIENCES) {
          const rows = [...models[audience].values()];
          const record = ({ score, type, ...rest }) => ({
            ...rest,
            type: THREAT_TYPES[type],
            confidence: score / 100,
            status: 'active',
          });
          const position = index.threats.domain.named(value, audience);
          expect(position && index.threats.domain.read(position, audience)).toEqual(
            models[audience].has(value) ? record(models[audience].get(value)) : undefined,
          );
          const [since, wanted] = [id - 40_000, ends ? THREAT_TYPES[type] : undefined];
          const recent = rows
            .map(record)
            .filter((each) => each.listedAt >= since && (!wanted || each.type === wanted))
            .reverse()
            .sort((a, b) => second(b) - second(a) || b.firstSeen - a.firstSeen);
          expect(newestThreats(index, audience, since, { limit: 5, offset, type: wanted })).toEqual({
            total: recent.length,
            threats: recent.slice(offset, offset + 5),
          });
          const parts = index.threats.domain.segments.map((segment) => partOf(segment, audience));
          taken = { parts, text: rows.map((each) => `${each.value}\n`).join('') };
          expect(textOf(parts)).toBe(taken.text);
        }
      }
    }),
  ),
);

test('the link index agrees with a map', () =>
  fuzz(
    20,
    fc.property(many(fc.tuple(fc.nat(5), fc.nat(3), fc.nat(1), fc.nat(1), fc.nat(2)), 400), (steps) => {
      const [links, model] = [new LinkIndex(), new Map()];
      for (const [name, host, sourceId, internal, seconds] of steps) {
        const [domain, address] = [`n${name}.test`, `203.0.113.${host}`];
        links.apply([domain, address, sourceId, internal, seconds % 2, 0, seconds * 1000]);
        model.set(`${address} ${hashOf(domain)} ${sourceId} ${internal}`, seconds * 1000);
        const found = links.linksTo(address).map((link) => links.read(link, checkOf(address)));
        expect(
          found
            .map((link) => [`${address} ${link.domainHash} ${link.sourceId} ${link.internal}`, link.expiresAt].join())
            .sort(),
        ).toEqual(
          [...model]
            .filter(([key, end]) => key.startsWith(address) && end > 0)
            .map(String)
            .sort(),
        );
      }
    }),
  ));
