import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AddressRanges, blocksBetween } from '../../src/core/address.js';
import { normalise } from '../../src/core/normalise.js';
import { world } from '../support/world.js';
import { json } from './documents.js';
import { outcomesOf } from './outcomes.js';

test.each([
  '203.0.113.0-203.0.113.255',
  '203.0.113.0 – 203.0.113.255',
  '203.0.113.0 to 203.0.113.255',
  '203.0.113.0..203.0.113.255',
  '203.0.113.0-255',
  '203.0.113.0 - 255',
  '203.0.113.0 /24',
  '203.0.113.0,203.0.113.255,botnet',
  'We saw the scans on the first day of the attack.\n\nC2 servers:\n- 203.0.113[.]0 (/24)',
  'The scans all came from between 203.0.113[.]0 and 203.0.113[.]255 on that day.',
  '203.0.113.*',
  '203.0.113.x',
  '203.0.113.0 255.255.255.0',
  '203.0.113.0 / 255.255.255.0 # a comment',
  '203.0.113.0 0.0.0.255',
  '203.0.113.0,203.0.113.255',
  '203.0.113[.]0 - 203.0.113[.]255',
  'Bad Hosting Ltd:203.0.113.0-203.0.113.255',
  'start_ip,end_ip,country\n203.0.113.0,203.0.113.255,XX',
  'Start\tEnd\tNetblock\tName\n203.0.113.0\t203.0.113.255\t24\tOwner',
  '203.0.113.0\t203.0.113.255\t24\t334\tOWNER\tUS\tabuse@good.example',
  'ip,netmask\n203.0.113.0,255.255.255.0',
  'network,prefix_length\n203.0.113.0,24',
  'ip,note\n203.0.113.0 - 203.0.113.255,x',
  json([{ ip: '203.0.113.0-203.0.113.255' }]),
  'We saw the scans on the first day of the attack.\n\nC2 servers:\n- 203.0.113[.]0 - 203.0.113[.]255',
  'We saw the scans on the first day of the attack.\n\nC2 servers:\n- 203.0.113.*',
])('%j is the whole range', async (content) => {
  expect(await outcomesOf(content)).toEqual({ published: ['203.0.113.0/24'] });
});

test.each([
  ['203.0.113.1-203.0.113.4', ['203.0.113.1', '203.0.113.2/31', '203.0.113.4']],
  ['2001:db8::-2001:db8::ffff', ['2001:db8::/112']],
  ['The traffic went this way on the first day.\n\nC2:\n- 198.51.100.7 - 203.0.113.9', ['198.51.100.7', '203.0.113.9']],
  ['203.0.113.1, 203.0.113.9', ['203.0.113.1', '203.0.113.9']],
])('%s gives %j', async (content, address) => {
  expect(await outcomesOf(content)).toEqual({ published: address });
});

test.each([
  ['203.0.113.9-203.0.113.1', /wrong end or mask/],
  ['203.0.113.0/255.0.255.0', /wrong end or mask/],
  ['11.0.0.1-99.0.0.3', /wider than/],
])('nothing of %s is stored', async (content, reason) => {
  await expect((await world()).add(content)).rejects.toThrow(reason);
  expect(normalise(content)).toEqual({ kind: 'rejected', reason: 'address range' });
});

test('the blocks of a range hold its addresses and no others', () => {
  const address = (number) => `203.0.${number >> 8}.${number & 255}`;
  const place = fc.integer({ min: 0, max: 1023 });
  fc.assert(
    fc.property(place, place, place, (first, last, probe) => {
      const blocks = new AddressRanges(blocksBetween(address(first), address(last)));
      for (const number of [probe, first, last, last + 1])
        expect(blocks.has(address(number))).toBe(first <= number && number <= last);
    }),
    { seed: 1, numRuns: 500 },
  );
});
