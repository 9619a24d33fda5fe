import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { spool } from '../../src/formats/input/file.js';
import { readList } from '../../src/formats/read.js';
import { read } from '../support/entries.js';
import { corpus, lacksCorpus } from '../support/needs.js';
import { A, attribute, B, bundle, event, indicator, json, tags } from './documents.js';

const LINK = 'https://blog.example/post';
const MALTRAIL = '# Copyright (c) 2014-2026 Maltrail developers\n\n';
const context = (given) => ({ families: [], tags: [], references: [], ...given });

async function contexts(content) {
  return (await read(content)).entries.map((entry) => entry.context);
}

test.each([
  `# "ioc_value","fk_malware","malware_alias","malware_printable","reference","tags"\n"${A}", "win.vidar", "None", "Vidar", "${LINK}", "exe,c2"`,
  json({ data: [{ ioc: A, malware: 'win.vidar', malware_printable: 'Vidar', reference: LINK, tags: ['exe', 'c2'] }] }),
  `Domain;Malware family;Tags;Source\n${A};Vidar;exe|c2;${LINK}`,
  `domain,family,tags,reference\n${A},Vidar,"['exe', 'c2']",${LINK}`,
  json([
    { malware_families: [{ display_name: 'Vidar' }], tags: ['exe', 'c2'], references: [LINK], iocs: [{ ioc: A }] },
  ]),
  json({ malware_families: ['Vidar'], indicators: [{ indicator: A }], tags: ['exe', 'c2'], references: [LINK] }),
  json({
    urls: [{ url: `http://${A}/x`, tags: ['exe', 'c2'], urlhaus_link: LINK, payloads: [{ signature: 'Vidar' }] }],
  }),
  json(
    event(
      [attribute(A, tags('exe')), { type: 'link', value: LINK, to_ids: false }],
      tags('c2', 'tlp:clear', 'misp-galaxy:malpedia="Vidar"'),
    ),
  ),
  json(
    bundle(
      indicator(A, { labels: ['exe', 'c2'], external_references: [{ url: LINK }, { external_id: 'x' }] }),
      { type: 'relationship', relationship_type: 'indicates', source_ref: `indicator--${A}`, target_ref: 'malware--1' },
      { type: 'malware', id: 'malware--1', name: 'Vidar' },
    ),
  ),
])('family, tags and reference: %j', async (content) => {
  expect(await contexts(content)).toEqual([{ families: ['Vidar'], tags: ['exe', 'c2'], references: [LINK] }]);
});

test.each([
  `ioc,fk_malware,malware_printable,tags,reference\n${A},unknown,Unknown malware,None,None`,
  `ioc,family,tags,reference\n${A},N/A,unknown,-`,
  json([{ ioc: A, malware: 'win.unknown_stealer', tags: null, reference: '' }]),
  `domain,malware\n${A},true`,
  `domain,signature\n${A},ET POLICY Odd lookup`,
])('a placeholder is no context: %j', async (content) => {
  expect(await contexts(content)).toEqual([undefined]);
});

test.each([
  `url,reference\nhttp://${A}/x,http://${A}/x`,
  `domain,reference\nwww.${A},https://${A}/login`,
  `domain,reference\n${A},hxxps://other[.]test/`,
  `domain,reference\n${A},javascript:alert(1)`,
  json(bundle(indicator(A, { external_references: [{ url: `http://${A}/x` }] }))),
  json(event([attribute(A), attribute(B), { type: 'link', value: `http://${B}/x` }])),
  `${MALTRAIL}# Reference: http://${A}/x\n\n${A}`,
])('a reference never leads to the threat: %j', async (content) => {
  expect((await contexts(content))[0]).toBeUndefined();
});

test("what is marked more strictly than an entry isn't told with it", async () => {
  const link = { type: 'link', value: LINK, ...tags('tlp:amber') };
  expect(await contexts(json(event([attribute(A), link], { Tag: [{ name: 'ours', local: true }] })))).toEqual([
    undefined,
  ]);
  const stix = bundle(
    indicator(A),
    { type: 'relationship', relationship_type: 'indicates', source_ref: `indicator--${A}`, target_ref: 'malware--1' },
    { type: 'malware', id: 'malware--1', name: 'Vidar', object_marking_refs: ['marking-definition--own'] },
  );
  expect(await contexts(json(stix))).toEqual([undefined]);
});

test("Maltrail's aliases are for the whole file, and its references for the group below", async () => {
  const trails = `${MALTRAIL}# Aliases: one, two\n\n# Reference: ${LINK} (# a remark)\n\n${A}\n\n# Generic\n\n${B}\n`;
  expect(await contexts(trails)).toEqual([
    context({ families: ['one', 'two'], references: [LINK] }),
    context({ families: ['one', 'two'] }),
  ]);
});

test.each([
  ['trails/static/malware/apt_sofacy.txt', '', ['sofacy']],
  ['vidar.txt', '# Aliases: arkei\n# Reference: https://blog.example/vidar-returns\n', ['vidar', 'arkei']],
  ['monday.txt', '# Aliases: arkei\n', ['arkei']],
  ['trails/static/malware/generic.txt', '', undefined],
  ['trails/static/suspicious/parking.txt', '', undefined],
])("the family of Maltrail's %s", async (path, comments, families) => {
  const file = await spool([Buffer.from(`${MALTRAIL}${comments}\n${A}\n`)]);
  onTestFinished(() => file.close());
  const found = [];
  for await (const batch of (await readList(file, { path })).entries) found.push(...batch);
  expect(found.map((entry) => entry.context?.families)).toEqual([families]);
});

describe.skipIf(lacksCorpus())('real feeds', () => {
  test.each([
    ['threatfox-api-2026.json', 'families', 'Vidar'],
    ['threatfox-full-2026-head.csv', 'families', 'Cobalt Strike'],
    ['urlhaus-recent-2022.csv', 'tags', 'Mozi'],
    ['urlhaus-recent-2022.csv', 'references', 'https://urlhaus.abuse.ch/url/2301008/'],
    ['stix21-amnesty-cytrox.json', 'families', 'Predator'],
    ['misp-eset-glupteba.json', 'tags', 'Glupteba'],
    ['maltrail-lummac2.txt', 'families', 'acrstealer'],
    ['tweetfeed-week.csv', 'tags', '#phishing'],
  ])('%s gives %s', async (file, field, value) => {
    const values = (await contexts(readFileSync(corpus(`feeds/${file}`)))).flatMap((found) => found?.[field] ?? []);
    expect(values).toContain(value);
    expect(values.filter((text) => /^(?:none|unknown)/i.test(text))).toEqual([]);
  });
});
