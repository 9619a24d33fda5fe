import { expect, test } from 'vitest';
import { read } from '../support/entries.js';
import { A, attribute, B, bundle, event, indicator, json } from './documents.js';

const END = Date.UTC(2021, 1, 20);

test.each([
  `Indicator,Creation date,End of validity\n${A},2021-01-20,2021-02-20T00:00:00Z\n${B},2021-01-20,`,
  `domain;expires\n${A};20/02/2021\n${B};never`,
  `domain,valid_until\n${A},1613779200\n${B},0`,
  json([
    { indicator: A, expiration: '2021-02-20T00:00:00' },
    { indicator: B, expiration: null },
  ]),
  json(bundle(indicator(A, { valid_until: '2021-02-20T00:00:00.000Z' }), indicator(B))),
  json(
    event([
      attribute(A, { Sighting: ['1613779200', '1600000000'].map((date) => ({ type: '2', date_sighting: date })) }),
      attribute(B, { Sighting: [{ type: '0', date_sighting: '1600000000' }] }),
    ]),
  ),
])('an entry past its end is given with that end: %j', async (content) => {
  expect(await read(content)).toMatchObject({
    entries: [
      { value: A, validUntil: END },
      { value: B, validUntil: undefined },
    ],
    skipped: [],
    notes: [],
  });
});

test.each([
  `domain,deleted\n${A},true\n${B},false`,
  `domain,status\n${A},removed\n${B},online`,
  json([
    { domain: A, is_active: 0 },
    { domain: B, is_active: 1 },
  ]),
  json(bundle(indicator(A, { revoked: true }), indicator(B, { revoked: false }))),
  json(bundle(indicator(A, { modified: '2024-02-01T00:00:00Z', indicator_types: ['benign'] }), indicator(B))),
  json(event([attribute(A, { deleted: '1', to_ids: false }), attribute(B, { deleted: false })])),
  json(event([attribute(B)], { Object: [{ deleted: true, Attribute: [attribute(A)] }] })),
])('an entry that was taken back is given as revoked: %j', async (content) => {
  expect(await read(content)).toMatchObject({ revoked: [{ value: A }], names: [B], skipped: [] });
});

test('an indicator that was always benign takes nothing back', async () => {
  const content = json(bundle(indicator(A, { indicator_types: ['benign'] })));
  expect(await read(content)).toMatchObject({ revoked: [], names: [], skipped: ['marked as innocent'] });
});

test('versions of an indicator are told apart to the millisecond', async () => {
  const later = indicator(A, { modified: '2024-01-01T00:00:00.001Z', revoked: true });
  const id = `indicator--${A}`;
  expect(await read(json(bundle(later, indicator(A))))).toMatchObject({
    entries: [{ version: { id, modified: Date.UTC(2024, 0) } }],
    revoked: [{ version: { id, modified: Date.UTC(2024, 0) + 1 } }],
  });
});

test("a MISP attribute's version is its UUID and timestamp", async () => {
  const { entries } = await read(json(event([attribute(A, { uuid: 'u', timestamp: '1613779200' })])));
  expect(entries[0].version).toEqual({ id: 'u', modified: END });
});

test.each([
  ['ambiguous', `domain,valid_until\n${A},01/02/2021`, Date.UTC(2021, 1, 1), 'later reading'],
  ['unreadable', `domain,valid_until\n${A},soon`, undefined, 'unreadable'],
  ["a registration's", `domain,registrar,expires\n${A},Names Ltd,2021-02-20`, undefined, "a registration's"],
])('the user is told of an end that is %s', async (_, content, validUntil, words) => {
  expect(await read(content)).toMatchObject({ entries: [{ validUntil }], notes: [expect.stringContaining(words)] });
});
