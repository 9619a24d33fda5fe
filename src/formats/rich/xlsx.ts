import readWorkbook from 'read-excel-file/node';
import { fromBufferPromise } from 'yauzl';
import { Failure } from '../../core/failure.js';
import type { Part } from './part.js';
import { LONGEST_TEXT } from './part.js';

/** Refuses a zip bomb before unpacking anything, by adding up the sizes in the archive's table of contents. */
async function refuseBomb(bytes: Buffer): Promise<void> {
  let size = 0;
  for await (const entry of (await fromBufferPromise(bytes)).eachEntry()) size += entry.uncompressedSize;
  if (size > LONGEST_TEXT)
    throw new Failure('The workbook unpacks to more than 200 MB, which is the limit; save it as CSV.');
}

function csvCell(value: unknown): string {
  const text = value instanceof Date ? value.toISOString() : String(value ?? '').replace(/\s*\n\s*/g, ' ');
  return /[",]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Each sheet as CSV. */
export async function xlsxParts(bytes: Buffer): Promise<Part[]> {
  await refuseBomb(bytes);
  return (await readWorkbook(bytes)).map(({ sheet, data }) => ({
    kind: 'file',
    name: sheet,
    text: data.map((row) => row.map(csvCell).join(',')).join('\n'),
  }));
}
