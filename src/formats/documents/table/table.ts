import { isDefanged } from '../../../core/defang.js';
import { isWithin } from '../../../core/domain.js';
import type { Entry } from '../../../core/entry.js';
import { Failure } from '../../../core/failure.js';
import { spelledHost } from '../../../core/normalise.js';
import type { Format, Sample } from '../../format.js';
import { linesOf } from '../../input/lines.js';
import { isComment } from '../../lists/line-list.js';
import { isHostLike } from '../../lists/plain.js';
import { entriesFrom, type RecordContext } from '../fields.js';
import { fieldName, layoutFrom } from '../headings.js';
import { candidatesIn } from '../report/candidates.js';
import { cellsOf } from './cells.js';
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
    if (!shape) throw new Failure('No column of names, URLs or addresses was found; name one with --column.');
    const context: RecordContext = { notes, unit: 'line', dayOrder: shape.dayOrder };
    if (!sample.column) refuseQueryLog(shape.header);
    if (shape.doubtful.length > 0) notes.add(doubtAbout(shape, sample.isList));
    if (sample.isList) shape.doubtful = [];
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
  if (!cells.some(Boolean) || (shape.header.length > 0 && takeHeader(cells, shape))) return { lines };
  const read = entriesFrom(line, shape.layout, (place) => cells[place] ?? '', context);
  const found = shape.doubtful.length > 0 ? withDoubts(read, cells, value, shape) : read;
  return { found: found.length > 0 ? found : [{ line, value, skip: 'no name or address in the row' }], lines };
}

/** Names in columns that nothing marks go to review, unless they are defanged. */
function withDoubts(read: Entry[], cells: string[], text: string, { layout, doubtful }: Shape): Entry[] {
  const [first] = read;
  if (!first || first.skip) return read;
  const isUnmarked = doubtful[0] === layout.subject[0];
  const hosts = read.map(({ value }) => spelledHost(value) ?? '');
  const others = doubtful
    .slice(Number(isUnmarked))
    .flatMap((place) => candidatesIn(cells[place] ?? ''))
    .filter(({ value }) => !hosts.some((host) => isWithin(spelledHost(value) ?? '', host)))
    .map(({ value, isDefanged }): Entry => ({ ...first, value, doubt: isDefanged ? undefined : text }));
  return [
    ...read.map((entry) => (isUnmarked && !isDefanged(entry.value) ? { ...entry, doubt: text } : entry)),
    ...others,
  ];
}

function doubtAbout({ layout: { subject }, doubtful }: Shape, isList: boolean | undefined): string {
  const read = (subject[0] ?? 0) + 1;
  if (doubtful[0] === subject[0] && !isList)
    return `No heading says that the names are threats, so they wait for review. If they are, give --column ${read}.`;
  return `${doubtful.length > 1 || doubtful[0] !== subject[0] ? 'Several columns hold names. ' : ''}Column ${read} was read as the threats; choose another with --column.`;
}

/** Most of a resolver's log is ordinary lookups. */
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

/** Joined tables repeat their header, or bring another. */
function takeHeader(cells: string[], shape: Shape): boolean {
  if (shape.header.every((heading, place) => heading === cells[place])) return true;
  if (cells.length < 2 || cells.some((cell) => /[.:\d]/.test(cell))) return false;
  const layout = layoutFrom([...cells.entries()]);
  // In a row of data, `domain` and `url` can only be in the column that says what kind of value it has.
  if (layout.subject.every((place) => shape.layout.kind.includes(place) && cells.length === shape.width)) return false;
  Object.assign(shape, { header: cells, width: cells.length, layout, doubtful: [] });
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
