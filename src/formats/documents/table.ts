import type { Entry } from '../../core/entry.js';
import { Failure } from '../../core/failure.js';
import { linesOf } from '../input/lines.js';
import { cellsOf } from './cells.js';
import { entriesFrom, type RecordContext } from './fields.js';
import type { Format, Sample } from '../readers/format.js';
import { layoutFrom } from './headings.js';
import { isComment } from '../lists/line-list.js';
import { isHostLike } from '../lists/plain.js';
import { type Shape, shapeOf } from './table-shape.js';

/** A quoted cell may hold line breaks, but past this many the quote was more likely a mistake. */
const MOST_LINES_IN_A_ROW = 50;
const MARKDOWN_RULE = /^\|? ?:?-{3}[-:| ]*$/;

/** CSV and TSV. */
export const table: Format = {
  name: 'csv',
  unit: 'line',
  detect: (sample) => shapeOf(sample) !== undefined,

  async *read(text: AsyncIterable<string>, sample: Sample, notes: Set<string>): AsyncGenerator<Entry[]> {
    const shape = shapeOf(sample);
    if (!shape) throw new Failure('No column of names, URLs or addresses was found; head one "domain" or "url".');
    const context: RecordContext = { notes, unit: 'line', dayOrder: shape.dayOrder };
    if (shape.doubt) notes.add(shape.doubt);
    let waiting: string[] = [];
    let line = 1;

    function take(lookAhead: number): Entry[] {
      const entries: Entry[] = [];
      let index = 0;
      while (index < waiting.length - lookAhead) {
        const { found = [], lines } = readRow(waiting, index, line, shape as Shape, context);
        for (const entry of found) entries.push(entry);
        index += lines;
        line += lines;
      }
      waiting = waiting.slice(index);
      return entries;
    }

    for await (const { texts } of linesOf(text)) {
      waiting = waiting.concat(texts);
      yield take(MOST_LINES_IN_A_ROW);
    }
    yield take(0);
  },
};

/** A header outweighs the look of the rows: under `ip` and `domain`, an address and a name are no hosts line. */
export const headedTable: Format = { ...table, detect: (sample) => (shapeOf(sample)?.header.length ?? 0) > 1 };

function readRow(
  texts: string[],
  index: number,
  line: number,
  shape: Shape,
  context: RecordContext,
): { found?: Entry[]; lines: number } {
  const value = texts[index] ?? '';
  if (
    line <= shape.headerLine ||
    MARKDOWN_RULE.test(value) ||
    (isComment(value.trim()) && !value.startsWith(shape.separator))
  )
    return { lines: 1 };
  const row = joinRow(texts, index, shape);
  if (!row) return { found: [{ line, value, skip: 'unclosed quote' }], lines: 1 };

  const { cells, lines } = row;
  // In Markdown a rule marks a header for certain, and the next table may be one of file names.
  if (shape.separator === '|' && MARKDOWN_RULE.test(texts[index + 1] ?? '') && !cells.some(isHostLike)) {
    Object.assign(shape, { header: cells, width: cells.length, layout: layoutFrom([...cells.entries()]) });
    return { lines };
  }
  if (!cells.some(Boolean) || (shape.header.length > 0 && takeHeader(cells, shape))) return { lines };
  const found = entriesFrom(line, shape.layout, (place) => cells[place] ?? '', context);
  return { found: found.length > 0 ? found : [{ line, value, skip: 'no name or address in the row' }], lines };
}

/** Joined tables repeat their header, or bring another. */
function takeHeader(cells: string[], shape: Shape): boolean {
  if (shape.header.every((heading, place) => heading === cells[place])) return true;
  if (cells.length < 2 || cells.some((cell) => /[.:\d]/.test(cell))) return false;
  const layout = layoutFrom([...cells.entries()]);
  // In a row of data, `domain` and `url` can only be in the column that says what kind of value it has.
  if (layout.subject.every((place) => shape.layout.kind.includes(place) && cells.length === shape.width)) return false;
  Object.assign(shape, { header: cells, width: cells.length, layout });
  return true;
}

/** Joins lines while a quote is open, unless the next line is plainly a row of its own. */
function joinRow(texts: string[], index: number, shape: Shape): { cells: string[]; lines: number } | undefined {
  let record = texts[index] ?? '';
  for (let lines = 1; lines <= MOST_LINES_IN_A_ROW; lines++) {
    const cells = cellsOf(record, shape.separator);
    if (cells) return { cells, lines };
    const next = texts[index + lines];
    if (next === undefined || isRow(next, shape)) return undefined;
    record += `\n${next}`;
  }
  return undefined;
}

function isRow(text: string, { separator, width, layout }: Shape): boolean {
  const cells = cellsOf(text, separator);
  return (
    cells?.length === width && [...layout.subject, ...layout.address].some((place) => isHostLike(cells[place] ?? ''))
  );
}
