import { expect, test } from 'vitest';
import { spool } from '../../src/formats/input/file.js';
import { readList } from '../../src/formats/read.js';
import { read } from '../support/entries.js';
import { world } from '../support/world.js';
import { A, B } from './documents.js';

async function values(content, options) {
  const file = await spool([Buffer.from(content)]);
  try {
    const found = [];
    for await (const batch of (await readList(file, options)).entries) found.push(...batch);
    return found.map(({ value, skip, doubt }) => skip ?? (doubt ? 'review' : value));
  } finally {
    await file.close();
  }
}

const ROWS = `good.example,${A}\ngood.example,${B}`;

test.each([
  ['a heading, in any case', 'seen AS', `Domain,Seen as\n${ROWS}`],
  ['a heading under a title', 'Seen as', `Weekly export\n\nDomain,Seen as\n${ROWS}`],
  ['a heading in a comment', 'copy', `# domain,copy\n${ROWS}`],
  ['a heading that a title also has', 'copy', `Every copy of our site\ndomain,copy\n${ROWS}`],
  ['a heading among semicolons', 'copy', `domain,copy\n${ROWS}`.replaceAll(',', ';')],
  ['a number', '2', `Domain,Seen as\n${ROWS}`],
  ['a number, under a title', '2', `Weekly export\n\nDomain,Seen as\n${ROWS}`],
  ['a number, with no header', '2', ROWS],
])('--column takes %s', async (_, column, content) => {
  expect(await values(content, { column })).toEqual([A, B]);
});

test.each(['copy', '3', '0'])('--column %s, which the table lacks, is refused', async (column) => {
  await expect(values(`Domain,Seen as\n${ROWS}`, { column })).rejects.toThrow(/no column.*"Domain,Seen as"/);
});

test("the catalogue's columns are used while the table has as many", async () => {
  expect(await values(ROWS, { format: 'csv', columns: ['note', 'domain'] })).toEqual([A, B]);
  expect(await values(`domain\n${A}`, { format: 'csv', columns: ['note', 'domain'] })).toEqual([A]);
});

test("Sophos's tables are read by their kinds", async () => {
  const { names, skipped } = await read(
    `Indicator,Data,Notes\nDescription,https://good.example/post,\ninfo,https://good.example/tool,\nfile_name,run.zip,\ndomain,${A},see good.example\nurl_path,${B}/x,`,
  );
  expect(names).toEqual([A, B]);
  expect(skipped).toEqual(['Description', 'info', 'file_name'].map((kind) => `its kind is ${kind}`));
});

test('a link that carries another with no scheme does not list its own host', async () => {
  const { add, listed } = await world();
  const { outcomes } = await add(`${A}\nhttps://ads.good.example/click?id=1&adurl=//lure.test/`);
  expect([await listed(), outcomes.byKind.domain.review.total]).toEqual([[A], 1]);
});
