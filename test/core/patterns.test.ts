import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chooseCampaigns } from '../../src/core/campaigns/choose.js';
import { formatPattern, isTooWide, parsePattern } from '../../src/core/campaigns/pattern.js';
import { PatternIndex } from '../../src/core/campaigns/pattern-index.js';
import { proposePatterns } from '../../src/core/campaigns/propose.js';

const SITES = ['qwkzd', 'bnvpr', 'hxjut', 'lmcga', 'tyfoe', 'drsiv'];
const learned = (names) =>
  chooseCampaigns(proposePatterns(names.map((value) => ({ value })))).map(
    ({ pattern, members }) => `${formatPattern(pattern)} ${members.length}`,
  );

test.each([
  [(site) => `info-monex.${site}.cn`, ['info-monex.*.cn 6']],
  [(site, at) => `www.info-monex.${site}.${at % 2 ? 'cn' : 'top'}`, ['info-monex.*.* 6']],
  [(site) => `smbc-${site}.club`, ['smbc-*.club 6']],
  [(_, at) => `ja-dilreo${at * 37}.com`, ['ja-dilreo#.com 6']],
  [(site) => `trezorsuite${site}.pages.dev`, ['trezorsuite*.pages.dev 6']],
  [(site) => `info-monex.${site}.one-site.cn`, []],
  [(site) => `webmail.${site}.com`, []],
  [(site) => `notification.${site}.com`, []],
  [(site) => `${site}.cn`, []],
])('what is learned from names like %s', (nameOf, patterns) => expect(learned(SITES.map(nameOf))).toEqual(patterns));

test.each(['*mail*.*.*', 'login.*.com', '*tion*.*', '*a#b#*.*.*', 'www.*.*', 'shop*.com', '*google*.*.*'])(
  '%s is too wide',
  (text) => {
    const pattern = parsePattern(text);
    expect(pattern === undefined || isTooWide(pattern)).toBe(true);
  },
);

test('the index finds what the text of each pattern says', () => {
  const text = (unit, minLength, maxLength) => fc.string({ unit: fc.constantFrom(...unit), minLength, maxLength });
  const pattern = fc.record({
    ...{ part: fc.constantFrom('subdomain', 'label'), suffix: fc.constantFrom('*', 'cn', 'co.uk') },
    ...{
      fixed: text('ab#', 4, 5).filter((own) => !own.includes('##')),
      isAtStart: fc.boolean(),
      isAtEnd: fc.boolean(),
    },
  });
  const host = fc.tuple(text('ab12', 1, 9), text('ab12', 1, 9), fc.constantFrom('cn', 'co.uk'));
  let matches = 0;
  fc.assert(
    fc.property(fc.array(pattern, { minLength: 30 }), host, (patterns, [subdomain, label, suffix]) => {
      const texts = patterns.map(formatPattern);
      expect(texts.map(parsePattern)).toEqual(patterns);
      const expected = texts.filter((own) => {
        const [, first, rest] = /^([^.]+)\.(.*)$/.exec(own);
        const glob = new RegExp(`^${first.replaceAll('*', '.*').replaceAll('#', '\\d+')}$`);
        return glob.test(rest.startsWith('*.') ? subdomain : label) && (rest.endsWith('*') || rest.endsWith(suffix));
      });
      matches += expected.length;
      const index = new PatternIndex(patterns.map((own) => ({ pattern: own })));
      expect(index.findAll(`${subdomain}.${label}.${suffix}`).map((own) => formatPattern(own.pattern))).toEqual(
        expected,
      );
    }),
    { seed: 26, numRuns: 300 },
  );
  expect(matches).toBeGreaterThan(20);
});
