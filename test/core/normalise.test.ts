import { readFileSync } from 'node:fs';
import { domainToASCII } from 'node:url';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { canonicalAddress } from '../../src/core/address.js';
import { siteOf } from '../../src/core/domain.js';
import { normalise } from '../../src/core/normalise.js';
import { corpus, lacksCorpus } from '../support/needs.js';

test.each([
  ['A.Bad.TEST.', 'a.bad.test'],
  ['*.a.bad.test', 'a.bad.test'],
  ['.a.bad.test', 'a.bad.test'],
  ['hxxps://a[.]bad(.)test:8443/x?y=1', 'a.bad.test'],
  ['hxxp[://]a[dot]bad [.] test', 'a.bad.test'],
  ['https://paypal.com:pw@a.bad.test/', 'a.bad.test'],
  ['https://a.bad.test\\@github.com/', 'a.bad.test'],
  ['a.bad.test/go?to=https://github.com', 'a.bad.test'],
  ['bücher.bad.test', 'xn--bcher-kva.bad.test'],
  ['bu\u0308cher.bad.test', 'xn--bcher-kva.bad.test'],
  ['ａ。bad。test', 'a.bad.test'],
  ['a\u200b.bad.test', 'a.bad.test'],
  ['a_b.bad.test', 'a_b.bad.test'],
  ['-a-.ab--c.bad.example', '-a-.ab--c.bad.example'],
  ['xn--0.bad.test', 'xn--0.bad.test'],
  ['x.duckdns.org', 'x.duckdns.org'],
  ['http://203.0.113.7:8080/bin.sh', '203.0.113.7'],
  ['203.0.113.7:443', '203.0.113.7'],
  ['203.0.113.7/32', '203.0.113.7'],
  ['http://3405803783/', '203.0.113.7'],
  ['http://[2001:DB8:0::1]:80/', '2001:db8::1'],
  ['::ffff:cb00:7107', '203.0.113.7'],
])('%s is %s', (text, subject) => {
  expect(normalise(text)).toMatchObject({ subject });
});

test.each([
  ['localhost', 'single label'],
  ['index.php', 'unknown top-level name'],
  ['printer.lan', 'unknown top-level name'],
  ['8.0.0.0.10.rpz-client-ip', 'unknown top-level name'],
  ['co.uk', 'public suffix'],
  ['duckdns.org', 'public suffix'],
  [`${'a'.repeat(64)}.test`, 'name too long'],
  [`${'abc.'.repeat(63)}test`, 'name too long'],
  ['192.168.1.1', 'private address'],
  ['0.0.0.0', 'private address'],
  ['::ffff:127.0.0.1', 'private address'],
  ['fe80::1', 'private address'],
  ['203.0.113.0/24', 'address range'],
  ['someone@gmail.com', 'e-mail address'],
  ['%20a.bad.test', 'not a name or address'],
  ['a..bad.test', 'not a name or address'],
  ['a.*.bad.test', 'not a name or address'],
  ['999.1.1.1', 'not a name or address'],
  ['.', 'not a name or address'],
])('%s is skipped: %s', (text, reason) => {
  expect(normalise(text)).toEqual({ kind: 'rejected', reason });
});

test('whatever is accepted is safe in a list, and stays the same when normalised again', () => {
  const piece = fc.constantFrom(
    ...'a B - _ . .test : / @ [ ] [.] % ü * 1 0x \\ # http:// ::'.split(' '),
    ' ',
    '\n',
    '\0',
  );
  fc.assert(
    fc.property(fc.array(piece), fc.constantFrom('', '.bad.test'), (pieces, end) => {
      const result = normalise(pieces.join('') + end);
      if (result.kind === 'rejected') return;
      expect(result.subject).toMatch(/^[a-z0-9_.:-]{1,253}$/);
      expect(normalise(result.subject)).toEqual(result);
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test.each([
  ['2001:0DB8:0:0:1:0:0:1', '2001:db8::1:0:0:1'],
  ['2001:db8:0:1:1:1:1:1', '2001:db8:0:1:1:1:1:1'],
  ['::FFFF:203.0.113.7', '203.0.113.7'],
  ['::203.0.113.7', '::cb00:7107'],
  ['010.0.0.1', undefined],
  ['1.2.3', undefined],
  ['fe80::1%eth0', undefined],
])('the address %s is written %s', (text, canonical) => {
  expect(canonicalAddress(text)).toBe(canonical);
});

describe.skipIf(lacksCorpus())("the Public Suffix List's own tests", () => {
  test('agree on every registrable name', () => {
    const cases = [
      ...readFileSync(corpus('standards/test_psl.txt'), 'utf8').matchAll(/^checkPublicSuffix\('([^.].*)', '(.*)'\)/gm),
    ];
    expect(cases.length).toBeGreaterThan(40);
    for (const [, name, site] of cases) expect(siteOf(normalise(name).subject)).toBe(domainToASCII(site));
  });
});
