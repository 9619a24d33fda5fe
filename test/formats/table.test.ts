import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDate } from '../../src/core/dates.js';
import { cellsOf } from '../../src/formats/documents/table/cells.js';
import { read } from '../support/entries.js';

const ROWS = [
  ['id', 'dateadded', 'url', 'threat', 'tags', 'urlhaus_link', 'IP address(es)'],
  [
    '1',
    '2024-01-31 10:00:00',
    'http://a.bad.test/x;y',
    'malware_download',
    'elf,mips',
    'https://feed.test/1',
    '203.0.113.7',
  ],
  ['2', '2024-02-01 10:00:00', 'http://b.bad.test:81/', 'botnet_cc', 'None', 'https://feed.test/2', '203.0.113.8'],
];
const csv = (rows, separator = ',') => rows.map((row) => row.map((cell) => `"${cell}"`).join(separator)).join('\n');

test.each([
  ['commas', csv(ROWS)],
  ['semicolons', `sep=;\n${csv(ROWS, ';')}`],
  ['tabs', ROWS.map((row) => row.join('\t')).join('\r\n')],
  ['a comma and a space', csv(ROWS, ', ')],
  [
    'a header inside a comment',
    `# Terms, of use: https://feed.test\n#\n# ${ROWS[0].join(',')}\n${csv(ROWS.slice(1))}\n# 2 entries`,
  ],
  ['titles above and empty rows below', `Export of today,,\n\n${csv(ROWS)}\n,,,,,,`],
  ['columns reversed', csv(ROWS.map((row) => row.toReversed()))],
  ['no header', csv(ROWS.slice(1))],
  ['no header, links first', csv(ROWS.slice(1).map((row) => row.toReversed()))],
  ['a line break in a cell', csv(ROWS).replace('elf,mips', 'elf\nmips')],
  ['a repeated header', csv([ROWS[0], ROWS[1], ROWS[0], ROWS[2]])],
  ['day-first dates', csv(ROWS).replace('2024-01-31', '31/01/2024').replace('2024-02-01', '01/02/2024')],
])('a table with %s', async (_, content) => {
  expect(await read(content)).toMatchObject({
    format: 'csv',
    skipped: [],
    entries: [
      { value: 'a.bad.test', type: 'malware', firstSeen: Date.parse('2024-01-31T10:00Z'), addresses: ['203.0.113.7'] },
      { value: 'b.bad.test', type: 'botnet', firstSeen: Date.parse('2024-02-01T10:00Z'), addresses: ['203.0.113.8'] },
    ],
  });
});

test('a stray quote costs its own line and no other', async () => {
  const { names, skipped } = await read('domain,note\na.bad.test,"oops\nb.bad.test,"fine"\nc.bad.test,5" disk');
  expect({ names, skipped }).toEqual({ names: ['b.bad.test', 'c.bad.test'], skipped: ['unclosed quote'] });
});

test('confidences, kinds and labels are read as feeds write them', async () => {
  const { entries, skipped } = await read(
    'type,indicator,classification,confidence\ndomain,a.bad.test,malicious,75\nurl,b.bad.test,Phishing,0.6\nfilename,setup.zip,malware,high',
  );
  expect(entries).toMatchObject([
    { type: undefined, confidence: 0.75 },
    { type: 'phishing', confidence: 0.6 },
  ]);
  expect(skipped).toEqual(['its kind is filename']);
});

test('an ambiguous date is not guessed, and the user is told', async () => {
  const { entries, notes } = await read('domain,date\na.bad.test,01/02/2024');
  expect(entries[0].firstSeen).toBeUndefined();
  expect(notes).toEqual([expect.stringContaining('01/02/2024')]);
});

test.each([
  '2024-01-31T15:30:00+05:30',
  '2024-01-31 10:00:00 UTC',
  '2024/01/31 10:00',
  '31.01.2024 10:00:00',
  '1/31/2024 10:00:00 AM',
  'Wed, 31 Jan 2024 10:00:00 GMT',
  '1706695200',
  '45322.416666667',
])('%s is a date', (text) => {
  expect(parseDate(text)).toBe(Date.parse('2024-01-31T10:00Z'));
});

test('well-formed records split as csv-parse splits them', () => {
  const cell = fc.string({ unit: fc.constantFrom('a', ',', '"', ' ', '\n') });
  fc.assert(
    fc.property(fc.array(cell, { minLength: 2 }), (cells) => {
      const record = cells.map((text) => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text)).join(',');
      expect(cellsOf(record, ',')).toEqual(parse(record)[0].map((text) => text.trim()));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test.each([
  'bad_domain,url\na.bad.test,https://blog.example/1\nb.bad.test,https://blog.example/2',
  'a.bad.test,https://one.example/\na.bad.test,https://two.example/\nb.bad.test,https://three.example/',
  'url,type\na.bad.test,phishing\ngood.example,benign\nfine.example,not phishing\nb.bad.test,malware',
  'type,value,to_ids\ndomain,a.bad.test,1\ndomain,good.example,0\nlink,https://blog.example,1\ndomain|ip,b.bad.test|203.0.113.5,1',
  'domain,type\na.bad.test,phishing\ntype,reference,domain\nmalware,good.example,b.bad.test',
  'domain      type      first_seen\na.bad.test  phishing  2025-01-01 10:00\nb.bad.test  botnet    2025-01-01',
  "'domain','type'\n'a.bad.test','phishing'\n'b.bad.test','botnet'",
  '| Domain | Type |\n|---|---|\n| `a.bad.test` | phishing |\n| **b.bad.test** | C2 |',
  'domains,type\n"a.bad.test, b.bad.test",phishing',
  'ip\tdomain\n203.0.113.7\ta.bad.test\n203.0.113.8\tb.bad.test',
])('only the threats are taken from %j', async (content) => {
  expect([...new Set((await read(content)).names)]).toEqual(['a.bad.test', 'b.bad.test']);
});

test('a column of confidences has one scale', async () => {
  expect((await read('domain,confidence\na.bad.test,1\nb.bad.test,90')).entries).toMatchObject([
    { confidence: 0.01 },
    { confidence: 0.9 },
  ]);
});
