import { describe, expect, test } from 'vitest';
import { read } from '../support/entries.js';
import { A, attribute, B, bundle, event, indicator, json, jsonLines, tags } from './documents.js';

async function markings(content) {
  return (await read(typeof content === 'string' ? content : json(content))).entries.map((entry) => entry.tlp);
}

describe('MISP', () => {
  test.each([
    ['an event', event([attribute(A)], tags('tlp:red')), 'red'],
    ['an attribute', event([attribute(A, tags('TLP:AMBER+STRICT'))], tags('tlp:white')), 'amber+strict'],
    ['an event, over its attribute', event([attribute(A, tags('tlp:clear'))], tags('tlp:green')), 'green'],
    ['an object', event([], { Object: [{ Attribute: [attribute(A)], ...tags('tlp:amber') }] }), 'amber'],
    ['a title', event([attribute(A)], { info: '[TLP:AMBER] A loader' }), 'amber'],
    ['a title that only mentions one', event([attribute(A)], { info: 'Lure with a fake TLP:RED memo' }), undefined],
    ['an unknown colour', event([attribute(A)], tags('tlp:unclear')), 'amber+strict'],
    ['another protocol', event([attribute(A)], tags('PAP:RED')), undefined],
    ['one organisation', event([attribute(A, { distribution: '5' })], { distribution: '0' }), 'amber+strict'],
    ['a sharing group', event([attribute(A, { distribution: 4 })], { distribution: 3 }), 'amber+strict'],
    ['a community', event([attribute(A)], { distribution: '1' }), undefined],
    ['a TLP beside a distribution', event([attribute(A)], { distribution: '0', ...tags('tlp:clear') }), 'clear'],
    ["a search's stub", { response: { Attribute: [attribute(A, { Event: tags('tlp:red') })] } }, 'red'],
    ['a related event', event([attribute(A)], { RelatedEvent: [{ Event: { distribution: '0' } }] }), undefined],
  ])('%s', async (_, document, tlp) => {
    expect(await markings(document)).toEqual([tlp]);
    if ('Event' in document) expect(await markings(jsonLines(document, document))).toEqual([tlp, tlp]);
  });

  test('each event has its own marking, wrapped or bare', async () => {
    const events = [event([attribute(A)], tags('tlp:red')), event([attribute(B)])];
    expect(await markings({ response: events })).toEqual(['red', undefined]);
    expect(await markings(events.map(({ Event }) => Event))).toEqual(['red', undefined]);
  });

  test('an event too large to hold is still marked by the tag at its end', async () => {
    const attributes = Array.from({ length: 60_000 }, (_, index) => attribute(`n${index}.bad.test`));
    const found = await markings(JSON.stringify([event(attributes, tags('tlp:amber')), event([attribute(A)])]));
    expect(found).toEqual([...attributes.map(() => 'amber'), undefined]);
  });

  test("an address with a stricter marking doesn't go with its object's name", async () => {
    const members = [
      attribute(A),
      attribute('203.0.113.7', { type: 'ip-dst' }),
      attribute('203.0.113.8', { type: 'ip-dst', ...tags('tlp:red') }),
    ];
    const { entries } = await read(json(event([], { Object: [{ Attribute: members }] })));
    expect(entries[0].addresses).toEqual(['203.0.113.7']);
  });
});

describe('STIX', () => {
  const AMBER_1 = 'marking-definition--f88d31f6-486f-44da-b317-01333bde0b82';
  const CLEAR_2 = 'marking-definition--94868c89-83c2-464b-929b-a1a8aa3c8487';
  const RED_2 = 'marking-definition--e828b379-4e03-4974-9ac4-e53a884c97c1';
  const OWN = 'marking-definition--own';
  const refs = (...ids) => ({ object_marking_refs: ids });
  const defined = (more) => ({ type: 'marking-definition', id: OWN, ...more });

  test.each([
    ['TLP 1.0', [indicator(A, refs(AMBER_1))], 'amber'],
    ['TLP 2.0', [indicator(A, refs(CLEAR_2))], 'clear'],
    ['several', [indicator(A, refs(RED_2, CLEAR_2))], 'red'],
    ['granular', [indicator(A, { granular_markings: [{ marking_ref: RED_2, selectors: ['pattern'] }] })], 'red'],
    ['a language', [indicator(A, { granular_markings: [{ lang: 'de', selectors: ['name'] }] })], undefined],
    [
      'a later definition',
      [indicator(A, refs(OWN)), defined({ definition_type: 'tlp', definition: { tlp: 'green' } })],
      'green',
    ],
    ['an extension', [indicator(A, refs(OWN)), defined({ extensions: { x: { tlp_2_0: 'red' } } })], 'red'],
    [
      'a copyright',
      [indicator(A, refs(OWN)), defined({ definition_type: 'statement', definition: { statement: 'Copyright' } })],
      undefined,
    ],
    ['a definition that nothing uses', [indicator(A), defined({ name: 'TLP:RED' })], undefined],
    ['no definition', [indicator(A, refs(OWN))], 'amber+strict'],
    [
      'a report that holds it',
      [indicator(A), { type: 'report', id: 'report--1', object_refs: [`indicator--${A}`], ...refs(AMBER_1) }],
      'amber',
    ],
    ['a label', [indicator(A, { labels: ['tlp:amber'] })], 'amber'],
    ['a mention', [indicator(A, { description: 'It served a forged TLP:RED memo to the victims.' })], undefined],
  ])('%s', async (_, objects, tlp) => {
    const other = indicator(B);
    expect(await markings(bundle(...objects, other))).toEqual([tlp, undefined]);
    expect(await markings({ more: false, objects: [...objects, other] })).toEqual([tlp, undefined]);
    expect(await markings(jsonLines(...objects, other))).toEqual([tlp, undefined]);
  });

  test("a bundle's marking covers its objects, even from after them", async () => {
    expect(await markings({ ...bundle(indicator(A)), ...refs(AMBER_1) })).toEqual(['amber']);
  });

  test('a reference with no definition is pointed out', async () => {
    expect((await read(json(bundle(indicator(A, refs(OWN)))))).notes).toEqual([expect.stringContaining(OWN)]);
  });
});

describe('tables and records', () => {
  test.each([
    `domain,tlp\n${A},RED\n${B},`,
    `TLP Level;Indicator\nTLP:RED;${A}\n;${B}`,
    `domain,type,tags\n${A},malware,"loader,tlp:red"\n${B},malware,loader`,
    `domain,comment\n${A},TLP:RED\n${B},It served a forged TLP:RED memo to the victims.`,
    `| Domain | TLP |\n|---|---|\n| ${A} | **red** |\n| ${B} | - |`,
    json([{ domain: A, tlp: 'red' }, { domain: B }]),
    json([{ domain: A, meta: { marking: { tlp: 'RED' } } }, { domain: B }]),
    json({ results: [{ TLP: 'red', indicators: [{ indicator: A }] }, { indicators: [{ indicator: B }] }] }),
    jsonLines({ domain: A, tags: ['tlp:red'] }, { domain: B }),
  ])('a row has its own marking: %j', async (content) => {
    expect(await markings(content)).toEqual(['red', undefined]);
  });

  test("a row that lists no name doesn't mark the others", async () => {
    expect(await markings(`ioc,tlp\ndropper.exe,TLP:RED\n${A},TLP:CLEAR`)).toEqual(['clear']);
  });

  test('a column of colours needs no heading', async () => {
    expect(await markings(`${A},amber\n${B},white`)).toEqual(['amber', 'clear']);
  });

  test.each([
    json({ domains: [A, B], tlp: 'amber' }),
    json({ meta: { classification: 'TLP:AMBER' }, data: [{ domain: A }, { domain: B, tlp: 'clear' }] }),
    json({ tlp: 'amber', indicators: [{ indicator: A }, { indicator: B }] }),
    jsonLines({ tlp: 'amber' }, { domain: A }, { domain: B }),
  ])("a document's marking covers its records: %j", async (content) => {
    expect(await markings(content)).toEqual(['amber', 'amber']);
  });

  test("a marking that can't be read keeps its row internal", async () => {
    expect(await read(`domain,tlp\n${A},2\n${B},clear`)).toMatchObject({
      entries: [{ tlp: 'amber+strict' }, { tlp: 'clear' }],
      notes: [expect.stringContaining('"2" (line 2)')],
    });
  });
});
