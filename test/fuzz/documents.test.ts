import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { valuesIn } from '../../src/core/kinds/index.js';
import { KIND_NAMES } from '../../src/core/kinds/names.js';
import { openDocument } from '../../src/formats/rich/open.js';
import { readParts } from '../../src/formats/rich/read-parts.js';
import { importList } from '../../src/operations/import.js';
import { mail, pdf, workbook } from '../formats/made-documents.js';
import { damaged, fuzz, mangled, PATIENT, unlessRefused } from '../support/fuzz.js';
import { lacksProgram } from '../support/needs.js';
import { world } from '../support/world.js';

const TEXT = 'Indicators of compromise\nbad[.]test\nhxxps://files.bad.test/a.exe\n203.0.113.7\n198.51.100.0/25';
const PAGE = `<!doctype html><html><h2>Indicators of compromise</h2><table><tr><th>Domain<th>First seen
<tr><td rowspan="2">bad[.]test<td colspan="2">2030-01-02<tr><td>203.0.113.7</table><ol start="3"><li><code>c2.test</code></ol>
<a href="https://www.google.com/url?q=https://link.test/x">here</a><pre>hxxp://files.bad.test/a&#46;exe</pre></html>`;
const TABLE = 'domain,type,first_seen\nbad.test,phishing,2030-01-02\n203.0.113.7,botnet,2030-01-03';
const MAIL = mail(TEXT, { 'iocs.csv': TABLE, 'first.eml': mail('https://link.test/x') }, 'Subject: =?utf-8?B?w6k=?=\n');

const sheetOf = (table) => ({ IOCs: table.split('\n').map((row) => row.split(',').slice(0, 6)) });
const bytesOf = (text) => Buffer.from(text);

/** Damage to the file itself mostly stops its library, so half of the cases damage only the text inside. */
const DOCUMENTS = {
  html: () => mangled(PAGE).map(bytesOf),
  mail: () =>
    fc
      .oneof(
        mangled(MAIL),
        fc.tuple(mangled(TABLE), mangled(PAGE)).map(([table, page]) => mail(TEXT, { 'a.csv': table, 'b.html': page })),
      )
      .map(bytesOf),
  pdf: () =>
    fc.oneof(
      damaged(fc.constant(pdf(TEXT.split('\n'), 'https://link.test/x'))),
      mangled(TEXT).map((text) => pdf(text.split('\n'))),
    ),
  xlsx: () =>
    fc.oneof(
      damaged(fc.constant(workbook(sheetOf(TABLE)))),
      mangled(TABLE).map((table) => workbook(sheetOf(table))),
    ),
};

async function expectCanonical({ listed }) {
  const values = (await Promise.all(KIND_NAMES.map((kind) => listed('internal', kind)))).flat();
  expect(values.filter((value) => valuesIn(value)[0] !== value)).toEqual([]);
  return values;
}

describe.skipIf(lacksProgram('zip')).each(Object.keys(DOCUMENTS))('a mangled %s document', (kind) => {
  test('gives text that imports as canonical values, or a clear refusal', PATIENT, async () => {
    const real = await world();
    await fuzz(
      40,
      fc.asyncProperty(DOCUMENTS[kind](), async (bytes) => {
        // The converter's process turns any error of this step into a refusal, which the next test shows.
        const contents = await openDocument(kind, bytes).catch(() => undefined);
        const options = { source: 'list', type: 'malware' };
        if (contents) await unlessRefused(() => importList(real.ingest, readParts(kind, contents, {}), options));
      }),
    );
    expect(await expectCanonical(real)).toContain('bad.test');
  });

  test('is imported or clearly refused as a file', PATIENT, async () => {
    const real = await world();
    await fuzz(
      2,
      fc.asyncProperty(DOCUMENTS[kind](), async (bytes) => void (await unlessRefused(() => real.add(bytes)))),
    );
    await expectCanonical(real);
  });
});
