import fc from 'fast-check';
import { expect, test } from 'vitest';
import { numberOf } from '../../src/core/address.js';
import { coversOf, kindOf, valuesIn } from '../../src/core/kinds/index.js';
import { splitRange } from '../../src/core/range.js';
import { innermostLink } from '../../src/core/unwrap.js';
import { spool } from '../../src/formats/input/file.js';
import { readNetworkRows } from '../../src/formats/networks.js';
import { fuzz, mangled, PATIENT, unlessRefused } from '../support/fuzz.js';

const URLS = [
  'https://user:word@www.bad.test:8443/a/../b/%2e/c.exe?id=1&to=ann@example.org#top',
  'hxxps://bad[.]test/p%61th/%252f?q=%zz',
  'http://0xcb.0.113.7/x/',
  'http://[2001:db8::1]:80/x?y',
  'https://bücher.test/straße?é=1',
  'https://www.google.com/url?q=https%3A%2F%2Fbad.test%2Fx',
  'https://eur01.safelinks.protection.outlook.com/?url=https%3A%2F%2Fbad.test%2F&data=1',
  'https://urldefense.com/v3/__https://bad.test/a*b__;Kw!!x$',
  'https://urldefense.proofpoint.com/v2/url?u=https-3A__bad.test_x&d=1',
];
const ADDRESSES = ['203.0.113.7', '203.0.113[.]7:443', '2001:db8::7', '::ffff:203.0.113.7', '[2001:db8::7]:53'];
const RANGES = [
  '203.0.113.0/24',
  '2001:db8::/32',
  '203.0.113.5-203.0.113.77',
  '203.0.113.5-77',
  '203.0.113.0/255.255.255.0',
  '203.0.113.*',
  '2001:db8::1-2001:db8::ffff',
];
const text = fc.oneof(...[...URLS, ...ADDRESSES, ...RANGES].map(mangled));

test(
  'a mangled URL, address or range is refused, or gives values that are safe in a list and read as themselves',
  PATIENT,
  () => {
    const kinds = new Set();
    fuzz(
      5000,
      fc.property(text, (given) => {
        const blocks = splitRange(given);
        const texts = [given, innermostLink(given), ...(Array.isArray(blocks) ? blocks : [])];
        for (const value of texts.map(valuesIn).filter(Array.isArray).flat()) {
          kinds.add(kindOf(value));
          expect(value).toMatch(/^[!-~]{1,2000}$/);
          expect(valuesIn(value)[0]).toBe(value);
          expect(coversOf(value)).toContain(value);
        }
      }),
    );
    expect(kinds.size).toBe(3);
  },
);

test('a mangled table of network owners is refused, or gives rows in order', PATIENT, () => {
  const table = '203.0.113.0\t203.0.113.255\t64500\tNL\tExample BV\n2001:db8::\t2001:db8::ffff\t64501\tNone\tOther\n';
  return fuzz(
    100,
    fc.asyncProperty(mangled(table.repeat(2)), async (content) => {
      const file = await spool([Buffer.from(content)]);
      const { rows = [] } = (await unlessRefused(() => readNetworkRows(file)).finally(() => file.close())) ?? {};
      for (const { first, last, asn, name } of rows) {
        expect([numberOf(first) <= numberOf(last), first.includes(':')]).toEqual([true, last.includes(':')]);
        expect([Number.isInteger(asn), name]).toEqual([true, expect.not.stringMatching(/\p{Cc}/u)]);
      }
    }),
  );
});
