import { describe, expect, test } from 'vitest';
import { spool } from '../../src/formats/input/file.js';
import { readList } from '../../src/formats/read.js';
import { convertApart } from '../../src/formats/rich/convert-apart.js';
import { read } from '../support/entries.js';
import { lacksProgram } from '../support/needs.js';
import { A, B } from './documents.js';
import { mail, pdf, workbook } from './made-documents.js';
import { outcomesOf } from './outcomes.js';

const GOOD = 'good.example';
const page = (body) => `<!doctype html><html><head><style>a.link{color:red}</style></head><body>${body}</body></html>`;

test.each([
  [
    "a vendor's page",
    page(`<a href="https://${GOOD}/">Home</a><h2>Indicators of compromise</h2><ul><li>${A}</ul>
      <table><tr><th>Type<th>Value<tr><td>Domain<td><code>b.bad&#46;test</code><tr><td>File name<td>run.zip</table>`),
    { published: [A, B] },
  ],
  ['a saved lure', page(`<p>Download:<br>https://${A}/x</p><form action="//${B}/post"></form>`), { review: [A, B] }],
  ['a link that shows another site', page(`<a href="https://${A}/">https://${GOOD}/login</a>`), { review: [A] }],
  [
    "a mail's signature",
    mail(`Please block a.bad[.]test\n\nWebsite: ${GOOD}\nhttps://www.own.example/`),
    { published: [A], review: [GOOD] },
  ],
  [
    'a PDF report',
    pdf(['Indicators of Compromise', 'a.bad[.]test', 'b.bad[.]', 'test'], `https://${GOOD}/`),
    { published: [A, B] },
  ],
  [
    'a name that a PDF breaks in two',
    pdf(['The control server was', 'login-', 'good[.]example']),
    { published: ['login-good.example'] },
  ],
  ['a PDF lure', pdf(['Your invoice is ready.'], `https://${A}/x`), { review: [A] }],
  [
    'attachments',
    mail('See these.', {
      'iocs.txt': A,
      'hosts.txt': GOOD,
      'invoice.pdf': pdf(['Open it.'], `https://${B}/`),
      'broken.pdf': '%PDF-1.7',
    }),
    { published: [A], review: [B, GOOD] },
  ],
  ['a mail inside a mail', mail('Is this real?', { 'lure.eml': mail(`Sign in at https://${A}/`) }), { review: [A] }],
  [
    "a mail's marking over its attachment",
    mail('Here.', { 'list.csv': `domain\n${A}` }, 'Subject: [TLP:AMBER] Names\n'),
    { internal: [A] },
  ],
])('%s', async (_, content, expected) => {
  expect(await outcomesOf(content)).toEqual(expected);
});

test('an attachment that is not read is named', async () => {
  const { notes } = await read(mail('a.bad[.]test', { 'tool.exe': 'MZ', 'broken.pdf': '%PDF-1.7' }));
  expect(notes).toEqual([
    expect.stringContaining('"tool.exe" was not read'),
    expect.stringContaining('"broken.pdf" was not read'),
  ]);
});

test.each([
  ['a broken PDF', '%PDF-1.7\na.bad.test', /PDF is damaged/],
  ['a PDF with no text', pdf([]), /no text/],
  ['HTML nested too deep', page('<div>'.repeat(2000)), /nested more than 500/],
  ['a page past the size limit', page('x'.repeat(51 * 2 ** 20)), /50 MB/],
])('%s is refused', async (_, content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test('a conversion is stopped at its time limit', async () => {
  await expect(convertApart({ kind: 'pdf', bytes: pdf([A]) }, 1)).rejects.toThrow(/PDF takes more than/);
});

test('a page in place of a feed is refused', async () => {
  const file = await spool([Buffer.from(page('<p>Sign in at a.bad[.]test</p>'))]);
  await expect(readList(file, { isList: true }).finally(() => file.close())).rejects.toThrow(/web page, not a list/);
});

describe.skipIf(lacksProgram('zip'))('a workbook', () => {
  test.each([
    [
      'headings',
      { Names: [['Weekly report'], ['Domain', 'Note'], [A, 'x, y']], Hashes: [['ab'.repeat(16)]] },
      { published: [A] },
    ],
    [
      'sheets with telling names',
      { IOCs: [[A], [B]], Victims: [['Domain'], [GOOD]] },
      { published: [A, B], review: [GOOD] },
    ],
    ['nothing that marks its names', { Sheet1: [[A], [B]] }, { review: [A, B] }],
    ['a marking on its cover', { Cover: [['TLP:AMBER']], Names: [['Domain'], [A]] }, { internal: [A] }],
  ])('with %s', async (_, sheets, expected) => {
    expect(await outcomesOf(workbook(sheets))).toEqual(expected);
  });

  test('asks for a column in the words of its sheet, and takes one', async () => {
    const content = workbook({
      Cover: [['Our report']],
      Pairs: [
        ['Seen', 'Copy'],
        [GOOD, A],
      ],
    });
    await expect(read(content)).rejects.toThrow(/In "Pairs".*--column/);
    const file = await spool([content]);
    const values = [];
    for await (const entries of (await readList(file, { column: 'Copy' })).entries)
      values.push(...entries.map(({ value }) => value));
    await file.close();
    expect(values).toEqual([A]);
  });

  test('that is a zip bomb is refused', async () => {
    const bomb = workbook({ Names: [[A]] }, { 'xl/sharedStrings.xml': Buffer.alloc(201 * 2 ** 20, ' ') });
    await expect(read(bomb)).rejects.toThrow(/unpacks to more than 200 MB/);
  });
});

const item = (search, value, condition = 'is') =>
  `<IndicatorItem condition="${condition}"><Context search="${search}"/><Content>${value}</Content></IndicatorItem>`;
const openIoc = (items) =>
  `<ioc xmlns="http://schemas.mandiant.com/2010/ioc"><Indicator operator="OR">${items}</Indicator></ioc>`;
const cybox = (value) =>
  `<cybox:Properties xsi:type="D:DomainNameObjectType"><D:Value>${value}</D:Value></cybox:Properties>`;

test('OpenIOC lists the hosts that match on their own', async () => {
  const items = [
    item('Network/DNS', A),
    item('Network/DNS', 'not.example', 'isnot'),
    item('FileItem/FileName', 'run.zip'),
    `<Indicator operator="AND">${item('Network/DNS', GOOD)}${item('ProcessItem/name', 'x.exe')}</Indicator>`,
  ];
  expect(await outcomesOf(openIoc(items.join('')))).toEqual({ published: [A], review: [GOOD] });
});

test('STIX 1 lists its indicators under its marking, and sends bare observables to review', async () => {
  const content = `<stix:STIX_Package><stix:Observables>${cybox(GOOD)}</stix:Observables>
    <stix:Indicator>${cybox(`${A}##comma##${B}`)}</stix:Indicator><m:Marking_Structure color="AMBER"/></stix:STIX_Package>`;
  expect(await outcomesOf(content)).toEqual({ internal: [A, B], review: [GOOD] });
});

test.each([
  [openIoc(item('Network/DNS', A)).slice(0, -20), /cut off/],
  [openIoc('<a>'.repeat(300)), /nested more than 200/],
])('broken XML is refused', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});
