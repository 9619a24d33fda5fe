import { expect, test } from 'vitest';
import { DEFAULT_POLICY } from '../../src/core/policy.js';
import { score } from '../../src/core/score.js';

let sourceId = 0;
const from = (owner, standing, confidence = 0.8, more = {}) => ({
  sourceId: ++sourceId,
  owner,
  standing,
  confidence,
  type: 'malware',
  firstSeen: 5,
  expiresAt: 100,
  ...more,
});
const scored = (...evidence) => score(evidence, 10, DEFAULT_POLICY);

test('one report of the operator lists, and takes two members', () => {
  expect(scored(from('op', 'operator'))).toMatchObject({ value: 0.72, lists: true });
  expect(scored(from('a', 'member'), from('a', 'member'))).toMatchObject({ value: 0.32, lists: false });
  expect(scored(from('a', 'member'), from('b', 'member'))).toMatchObject({ value: 0.54, lists: true });
});

test('ended and unapproved evidence counts for nothing', () => {
  expect(scored(from('op', 'operator', 1, { expiresAt: 10 }), from('a', 'unapproved', 1))).toBeUndefined();
});

test('hints support other evidence, but no number of them lists alone', () => {
  const hints = Array.from({ length: 50 }, (_, index) => from(`o${index}`, 'operator', 0.3));
  expect(scored(...hints)).toMatchObject({ value: 0.3, lists: false });
  expect(scored(...hints, from('a', 'member'))).toMatchObject({ value: 0.52, lists: true });
});

test('the type is that of the strongest evidence, and the date the earliest', () => {
  const result = scored(
    from('a', 'member', 1, { type: 'botnet', firstSeen: 2 }),
    from('op', 'operator', 0.6, { type: 'phishing' }),
  );
  expect(result).toMatchObject({ type: 'phishing', firstSeen: 2 });
});
