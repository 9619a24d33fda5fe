import { expect, test } from 'vitest';
import { Guard } from '../../src/core/guard.js';
import { unwrapLink } from '../../src/core/unwrap.js';
import { outcomesOf } from '../formats/outcomes.js';

const LURE = 'https://a-b.bad.test/x?y=1';
const base64 = (text) => Buffer.from(text).toString('base64url');
const safeLink = (link) => `https://eur02.safelinks.protection.outlook.com/?url=${encodeURIComponent(link)}&data=05`;
const proofpoint = (link) =>
  `https://urldefense.com/v3/__${link.replaceAll('%', '*')}__;${base64(link.replace(/[^%]/g, ''))}!!Ab!c$`;

test.each([
  safeLink(LURE),
  safeLink(LURE).replace('https', 'hxxps').replace('.com', '[.]com'),
  proofpoint(LURE),
  `https://urldefense.com/v3/__https:**Aa-b.bad.test/x*y=1__;${base64('//?')}!!Ab!c$`,
  'https://urldefense.proofpoint.com/v2/url?u=https-3A__a-2Db.bad.test_x-3Fy-3D1&d=Dw',
  `https://linkprotect.cudasvc.com/url?a=${encodeURIComponent(LURE)}&c=E`,
  `https://secure-web.cisco.com/1AbC/${encodeURIComponent(LURE)}`,
  `https://eu-west-1.protection.sophos.com?d=bad.test&u=${base64(LURE)}`,
  `https://url.avanan.click/v2/___${LURE}___.YXAzOm`,
  proofpoint(safeLink(LURE)),
  safeLink(proofpoint(safeLink(LURE))),
])("a mail filter's link gives the one inside: %s", (link) => {
  expect(unwrapLink(link)).toEqual({ link: LURE, isCertain: true });
});

test.each([
  `https://www.google.com/url?q=${encodeURIComponent(LURE)}`,
  'https://www.google.co.uk/amp/s/a-b.bad.test/x',
  `https://www.bing.com/ck/a?!&&p=1&u=a1${base64(LURE)}`,
  'https://a--b-bad-test.translate.goog/x',
  safeLink(`https://gateway.example/out?to=${encodeURIComponent(LURE)}`),
  `https://gateway.example/out?to=${encodeURIComponent(safeLink(LURE))}`,
])("a redirector's target goes to review: %s", async (link) => {
  expect(await outcomesOf(link)).toEqual({ review: ['a-b.bad.test'] });
});

test("a listed link of a mail filter lists the lure, and a copy of the filter's name unwraps nothing", async () => {
  expect(await outcomesOf(safeLink(LURE))).toEqual({ published: ['a-b.bad.test'] });
  expect(unwrapLink(safeLink(LURE).replace('.com/', '.com.bad.test/'))).toBeUndefined();
});

test('only suffixes that the public cannot register under are held as schools and governments', () => {
  const isHeld = (name) => new Guard([]).check(name)?.reason === 'institution';
  expect(['qzv.ac.cn', 'qzv.edu.pl', 'qzv.lg.ua', 'qzv.edu.cn', 'qzv.gov.pl'].filter(isHeld)).toEqual([
    'qzv.edu.cn',
    'qzv.gov.pl',
  ]);
});
