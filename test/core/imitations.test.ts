import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ImitationFinder } from '../../src/core/watches/imitations.js';

const finder = new ImitationFinder([
  'santander.com',
  'paypal.com',
  'apple.com',
  'chase.com',
  'binance.com',
  'amazon.com',
  'deutsche-bank.de',
  'booking.com',
  'dhl.com',
  'shopify.com',
]);
const reasons = (name) => finder.inName(name).map(({ reason }) => reason);

test.each([
  ['mysantanderbank.example', 'the brand "santander" in the name'],
  ['santander.xyz', 'the brand "santander" under another suffix'],
  ['santander.evil.test', 'the brand "santander" in the subdomain'],
  ['www.santander.com.evil.test', 'the brand "santander" in the subdomain'],
  ['santander-login.pages.dev', 'the brand "santander" in the name'],
  ['santaderonline.com', 'the typo "santader" for "santander" in the name'],
  ['papyal.com', 'the typo "papyal" for "paypal"'],
  ['pay-pal.net', 'the typo "pay-pal" for "paypal"'],
  ['paypa1.com', 'the look-alike characters "paypa1" for "paypal"'],
  ['arnazon.shop', 'the look-alike characters "arnazon" for "amazon"'],
  ['xn--80ak6aa92e.com', 'look-alike characters for "apple"'],
  ['xn--pypal-4ve.com', 'look-alike characters for "paypal"'],
  ['deutschebank-login.test', 'the brand "deutsche-bank" in the name'],
  ['dhl-parcel.test', 'the brand "dhl" in the name'],
  ['chaseonline.test', 'the brand "chase" in the name'],
  ['booking.com.guest-52.test', 'the brand "booking" in the subdomain'],
])('%s has %s', (name, reason) => expect(reasons(name)).toEqual([reason]));

test.each([
  'santander.com',
  'www.login.paypal.com',
  'purchase-order.test',
  'pineapple.test',
  'applejuice.test',
  'centralfinance.test',
  'amazing-grace.test',
  'booking.hotel.test',
  'shoes.myshopify.com',
  'xadhlx.test',
])('%s is no imitation', (name) => expect(reasons(name)).toEqual([]));

test('a path must have the exact brand', () => {
  expect(finder.inPath('/wp-content/PayPal/login.php')).toEqual([
    { watched: 'paypal.com', reason: 'the brand "paypal" in the URL\'s path' },
  ]);
  expect(['/paypai/', '/purchase/', '/booking/'].flatMap((path) => finder.inPath(path))).toEqual([]);
});

test('a long brand is found after any one typo inside it, whatever other brands are watched', () => {
  const letters = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom(...'abdefghjmoprstuvwx'), minLength, maxLength });
  const distinctLetters = fc
    .shuffledSubarray([...'abdefghjmoprstuvwx'], { minLength: 9, maxLength: 14 })
    .map((own) => own.join(''));
  const typos = [
    (brand) => brand,
    (brand, at) => brand.slice(0, at) + brand.slice(at + 1),
    (brand, at) => brand.slice(0, at) + brand[at] + brand.slice(at),
    (brand, at) => `${brand.slice(0, at)}y${brand.slice(at + 1)}`,
    (brand, at) => brand.slice(0, at) + brand[at + 1] + brand[at] + brand.slice(at + 2),
  ];
  const cases = fc.tuple(
    distinctLetters,
    fc.array(letters(2, 12)),
    fc.constantFrom(...typos),
    fc.integer({ min: 1, max: 7 }),
    letters(0, 6),
    letters(0, 6),
  );
  fc.assert(
    fc.property(cases, ([brand, others, typo, at, before, after]) => {
      const watches = new ImitationFinder([...others, brand].map((label) => `${label}.test`));
      expect(watches.inName(`${before}${typo(brand, at)}${after}.example`).map(({ watched }) => watched)).toContain(
        `${brand}.test`,
      );
    }),
    { seed: 26, numRuns: 300 },
  );
});
