import fc from 'fast-check';
import ipaddr from 'ipaddr.js';
import { expect, test } from 'vitest';
import { AddressRanges } from '../../src/core/address.js';

test.each([
  [(host) => `203.0.113.${host}`, 24],
  [(host) => `2001:db8::${host.toString(16)}`, 120],
])('overlapping ranges hold just the addresses that one of them does', (addressOf, shortest) => {
  const address = fc.nat(255).map(addressOf);
  const range = fc.tuple(address, fc.integer({ min: shortest + 1, max: shortest + 8 })).map((parts) => parts.join('/'));
  const property = fc.property(fc.array(range, { maxLength: 6 }), address, (ranges, asked) => {
    expect(new AddressRanges(ranges).has(asked)).toBe(
      ranges.some((each) => ipaddr.parse(asked).match(ipaddr.parseCIDR(each))),
    );
  });
  fc.assert(property, { seed: 3, numRuns: 1000 });
});
