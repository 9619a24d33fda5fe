import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { corpus, lacksCorpus } from '../support/needs.js';
import { world } from '../support/world.js';
import { outcomesOf } from './outcomes.js';

const sample = (name) => readFileSync(corpus(`../cases/${name}`));
const named = (pattern, ...words) => words.map((word) => pattern.replace('*', word));

describe.skipIf(lacksCorpus())('awkward files of kinds that analysts publish', () => {
  test.each([
    ['report-legit-after-dash.txt', ['fake-reader.test']],
    ['legit-heading.adoc', named('control-*.test', 'one', 'two')],
    ['yaml-article.yaml', ['panel.spy-app.test']],
    ['rpz-rewrites.zone', ['bad.test']],
    ['file-hashes-heading.txt', named('drop-*.test', 'one', 'two')],
    ['end-of-validity.csv', ['live-one.test']],
    ['misp-expiry-sighting.json', ['live.test']],
    ['heading-compromised-domains.txt', named('*.test', 'one', 'three', 'two')],
    ['md-table-several.md', named('parcel-*.test', 'five', 'four', 'one', 'three', 'two')],
    ['hashes-before-domains.csv', named('fake-app-*.test', 'one', 'two')],
    ['asciidoc-plus.adoc', named('order-*.test', 'one', 'three', 'two')],
    ['yaml-keyed.yaml', named('wallet-*.test', 'one', 'three', 'two')],
    ['nul-in-report.txt', named('stealer-*.test', 'one', 'two')],
    ['several-on-a-line.txt', named('*.test', 'one', 'two')],
    ['several-urls-on-a-line.txt', named('*.test', 'one', 'three', 'two')],
    ['country-endings.csv', named('made-up-parcel-*', 'one.pl', 'three.app', 'two.pl')],
    ['threat-words.csv', named('*.test', 'one', 'three', 'two')],
    ['windows-1251.txt', ['plain.test']],
    ['stix-revoked-later.json', ['real.test']],
    ['odd-urls.txt', ['bad.test']],
    ['openioc.ioc', ['beacon-one.test']],
    ['stix1.xml', ['beacon-one.test']],
  ])('%s', async (file, names) => {
    const { add, listed } = await world();
    await add(sample(file));
    expect(await listed()).toEqual(names);
  });

  test.each([
    ['query-export.csv', /log of DNS queries/],
    ['package-column.adoc', /nothing that can be listed.*5 skipped as "a package name"/],
  ])('%s is refused by name', async (file, message) => {
    await expect((await world()).add(sample(file))).rejects.toThrow(message);
  });

  test.each([
    ['victims-report.csv', { published: named('qzv-*.ru', 'control', 'control2') }],
    [
      'legit-in-description.csv',
      { published: ['203.0.113.3', 'qzv-panel.com'], review: ['198.51.100.27', 's3.madeup-storage.com'] },
    ],
    ['unknown-kind.csv', { published: ['qzv-real.com'], review: ['madeup-airline.com.br'] }],
    ['header-says-not-ioc.csv', { review: named('madeup-*.at', 'bakery', 'dentist') }],
    ['stix-opencti-score.json', { published: ['qzv-high.com'], weak: named('madeup-*.at', 'bakery', 'dentist') }],
    ['defang-at-and-space.txt', { published: named('qzv-*.com', 'ok', 'spaced') }],
    ['mail-proofpoint.eml', { review: named('qzv-*.com', 'pp2', 'pp3', 'safe') }],
    ['mail-html.eml', { review: named('qzv-*.com', 'entity', 'form', 'href', 'noquote', 'refresh', 'script') }],
    ['dash-ranges.txt', { published: ['192.0.2.0/25', '192.0.2.200', '198.51.100.8/29', '203.0.113.16/28'] }],
    ['stix-observables.json', { published: ['qzv-obs.com'], review: ['qzv-obs2.com'] }],
  ])('%s has just these outcomes', async (file, expected) => {
    expect(await outcomesOf(sample(file))).toEqual(expected);
  });

  test("a pasted mail's sections give the types, and the preview shows them", async () => {
    const { preview } = await (await world()).add(sample('typed-sections.txt'), { dryRun: true });
    expect(preview.rows().map(({ value, type, outcome }) => `${value} ${type} ${outcome}`)).toEqual([
      'http://ph-one.test/login phishing published',
      'ph-one.test phishing published',
      'ph-two.test phishing published',
      'c2-one.test botnet published',
      'ek-one.test exploit published',
      'http://ek-one.test/land exploit published',
    ]);
  });

  test('ranges are stored, and addresses beside names are linked', async () => {
    const { add, store } = await world();
    expect((await add(sample('cidr-only.txt'))).outcomes.byKind.address.total).toBe(2);
    expect((await add(sample('country-endings.csv'))).outcomes.byKind.address.total).toBe(0);
    expect(await store.query.selectFrom('links').select('address').execute()).toHaveLength(3);
  });

  test("a saved mail's links go to review, whole, and its sender's site does not", async () => {
    const { add, store } = await world();
    await add(sample('forwarded-mail.eml'));
    expect(
      (await store.query.selectFrom('unlisted').select('value').orderBy('value').execute()).map((row) => row.value),
    ).toEqual([
      'http://secure-account-verification-centre.university-mailbox-quota.evil-kit2.example/x',
      'http://webmail-upgrade.evil-kit.example/login?u=staff',
      'secure-account-verification-centre.university-mailbox-quota.evil-kit2.example',
      'webmail-upgrade.evil-kit.example',
    ]);
  });
});
