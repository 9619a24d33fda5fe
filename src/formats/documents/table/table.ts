import type { Entry } from '../../../core/entry.js';
import { Failure } from '../../../core/failure.js';
import type { Format, Sample } from '../../format.js';
import { linesOf } from '../../input/lines.js';
import { isComment } from '../../lists/line-list.js';
import { isHostLike } from '../../lists/plain.js';
import { entriesFrom, type RecordContext } from '../fields.js';
import { fieldName, layoutFrom } from '../headings.js';
import { PADDING, rowOf } from './cells.js';
import type { Column } from './column.js';
import { type Shape, shapeOf } from './table-shape.js';

/** A quoted cell may hold line breaks, but a quote that stays open for more lines than this is probably a mistake. */
const MOST_LINES_IN_A_ROW = 50;
const MARKDOWN_RULE = /^\|? ?:?-{3}[-:| ]*$/;

/** CSV and TSV. */
export const table: Format = {
  name: 'csv',
  unit: 'line',
  detect: (sample) => shapeOf(sample) !== undefined,

  async *read(text: AsyncIterable<string>, sample: Sample, notes: Set<string>): AsyncGenerator<Entry[]> {
    const shape = shapeOf(sample);
    if (!shape) throw new Failure('No column of names, URLs or addresses was found; name one with --column.');
    const context: RecordContext = {
      notes,
      unit: 'line',
      dayOrder: shape.dayOrder,
      scale: shape.scale,
      isList: sample.isList,
    };
    if (!sample.column) refuseQueryLog(shape.header);
    if (shape.rivals.length > 0) throw unclearColumn(shape.rivals);
    if (shape.unexplained) {
      const remedy = `If they are, give --column ${shape.unexplained.place + 1}.`;
      notes.add(
        `No heading says that the names in ${shape.unexplained.describe()} are threats, so they are set aside. ${remedy}`,
      );
    }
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

/** The same reader, tried earlier if there is a header. Rows under `ip` and `domain` would look like a hosts file. */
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
    (isComment(value.trim()) && (shape.separator.startsWith(' ') || !value.startsWith(shape.separator)))
  )
    return { lines: 1 };
  const row = joinRow(texts, index, shape);
  if (!row) return { found: [{ line, value, skip: 'unclosed quote' }], lines: 1 };

  const { cells, lines } = row;
  if (!cells.some(Boolean) || (shape.header.length > 0 && takeHeader(cells, shape))) return { lines };
  const found = entriesFrom(line, shape.layout, (place) => cells[place] ?? '', context);
  // An empty cell leaves no trace in a padded row, so the cells after it are under the wrong headings.
  const isShifted = shape.separator === PADDING && cells.length !== shape.width && shape.layout.subject[0] !== 0;
  if (isShifted) for (const entry of found) entry.doubt = value;
  return { found: found.length > 0 ? found : [{ line, value, skip: 'no name or address in the row' }], lines };
}

function unclearColumn(rivals: readonly Column[]): Failure {
  const candidates = rivals.slice(0, 10).map((column) => column.describe());
  return new Failure(
    `Nothing says which column holds the threats, so none was read. It could be ${candidates.join(' or ')}. Choose one with --column.`,
  );
}

/** Refuses a resolver's query log, because most names in it are innocent. */
function refuseQueryLog(header: readonly string[]): void {
  const has = (pattern: RegExp): boolean => header.some((heading) => pattern.test(fieldName(heading)));
  if (
    has(/^(?:q(?:uery)?type|rcode|responsecode|querytypename)$/) &&
    has(/^(?:client|device|identit|internalip|src|sourceip)/)
  )
    throw new Failure(
      'This is a log of DNS queries, most of them innocent; give logs to "reefbell sensor". If every row is a threat, name its column with --column.',
    );
}

/** Concatenated tables repeat their header or bring a new one. Returns whether this row is one, and switches to it. */
function takeHeader(cells: string[], shape: Shape): boolean {
  if (shape.header.every((heading, place) => heading === cells[place])) return true;
  if (cells.length < 2 || cells.some((cell) => /[.:\d]/.test(cell))) return false;
  const layout = layoutFrom([...cells.entries()]);
  // A row of data may have the word `domain` or `url` too, but only in the column that gives the value's kind.
  if (layout.subject.every((place) => shape.layout.kind.includes(place) && cells.length === shape.width)) return false;
  Object.assign(shape, { header: cells, width: cells.length, layout });
  return true;
}

/** Joins lines while a quote is open, unless the next line is plainly a row of its own. */
function joinRow(texts: string[], index: number, shape: Shape): { cells: string[]; lines: number } | undefined {
  let record = texts[index] ?? '';
  for (let lines = 1; lines <= MOST_LINES_IN_A_ROW; lines++) {
    const cells = rowOf(record, shape.separator);
    if (cells) return { cells, lines };
    const next = texts[index + lines];
    if (next === undefined || isRow(next, shape)) return undefined;
    record += `\n${next}`;
  }
  return undefined;
}

function isRow(text: string, { separator, width, layout }: Shape): boolean {
  const cells = rowOf(text, separator);
  return (
    cells?.length === width && [...layout.subject, ...layout.address].some((place) => isHostLike(cells[place] ?? ''))
  );
}
