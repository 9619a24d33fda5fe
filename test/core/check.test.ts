import { Type } from '@sinclair/typebox';
import { expect, test } from 'vitest';
import { checkObject } from '../../src/contract/check.js';
import { choice } from '../../src/contract/common.js';

const Order = Type.Object({
  id: Type.String({ pattern: '^ord_', maxLength: 10 }),
  buyer: Type.Object({
    name: Type.String({ minLength: 3, maxLength: 20 }),
    plan: Type.Optional(choice(['free', 'paid'])),
  }),
  items: Type.Optional(Type.Array(Type.Object({ count: Type.Integer() }), { maxItems: 3 })),
});
const good = { id: 'ord_1', buyer: { name: 'Ann' } };

test.each([
  [{ id: 'thr_1' }, 'id must be a string of 0 to 10 characters that matches ^ord_'],
  [{ buyer: null }, 'buyer must be a JSON object'],
  [{ buyer: [] }, 'buyer must be a JSON object'],
  [{ buyer: {} }, 'buyer.name must be a string of 3 to 20 characters'],
  [{ buyer: { name: ' ab ' } }, 'buyer.name must be a string of 3 to 20 characters'],
  [{ buyer: { name: 'Ann', plan: 'gold' } }, 'buyer.plan must be one of free, paid'],
  [{ items: [{}, {}, {}, {}] }, 'items must be a list of at most 3 objects'],
])('%j is refused', (change, message) => {
  expect(() => checkObject(Order, { ...good, ...change }, 'The body')).toThrow(message);
});

test('nulls and unknown fields are dropped, in nested objects too', () => {
  const given = { id: 'ord_1', items: null, other: 1, buyer: { name: 'Ann', plan: null, other: 1 } };
  expect(checkObject(Order, given, 'The body')).toStrictEqual(good);
});

test('the objects in an array are left to the caller', () => {
  const items = [{ count: 'many' }, null, 7];
  expect(checkObject(Order, { ...good, items }, 'The body').items).toEqual(items);
});

test('a choice is a plain enum in JSON', () => {
  expect(JSON.stringify(choice(['a', 'b']))).toBe('{"type":"string","enum":["a","b"]}');
});
