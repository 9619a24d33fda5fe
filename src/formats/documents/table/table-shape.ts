import { type DayOrder, dayOrderOf, parseDate } from '../../../core/dates.js';
import { normalise } from '../../../core/normalise.js';
import type { Sample } from '../../format.js';
import { isComment } from '../../lists/line-list.js';
import { isHostLike } from '../../lists/plain.js';
import { markingsIn } from '../../markings/words.js';
import { fieldName, knownPlaces, type Layout, layoutFrom, NOT_SUBJECT } from '../headings.js';
import { couldBeFileName, isHostKind, isKind, isUsuallyFileName } from '../kinds.js';
import { typeFromLabel } from '../labels.js';
import { markOf } from '../report/marks.js';
import { cellsOf } from './cells.js';
import { declaredTable } from './declared.js';

export interface Shape {
  separator: string;
  /** The header's line, or 0. Titles above it are not data. */
  headerLine: number;
  header: string[];
  width: number;
  layout: Layout<number>;
  dayOrder: DayOrder | undefined;
  /** Whether a heading or a declaration says which column holds the threats. */
  isNamed: boolean;
  /** Other columns of names, which may be threats too. With a heading that marks nothing, the one that is read as well. */
  doubtful: number[];
}

const SEPARATORS = [',', '\t', ';', '|', ' '];
const HEADER_WITHIN = 60;
const ROWS_JUDGED = 300;
const COLOUR = /^(?:tlp\W{0,2})?(?:clear|white|green|amber(?:\W?strict)?|red)$/i;

/** Finds a table's separator and columns, by its header or else by its content. Nothing if it is no table. */
export function shapeOf(sample: Sample): Shape | undefined {
  const declared = declaredTable(sample, SEPARATORS);
  if (declared) {
    const layout = layoutFrom([...declared.columns.entries()]);
    const rows = sample.lines.slice(declared.headerLine).map((text) => cellsOf(text, declared.separator) ?? []);
    const own = { ...layout, subject: layout.subject.slice(0, 1) };
    return withScales({ ...declared, width: declared.columns.length, layout: own, isNamed: true, doubtful: [] }, rows);
  }
  const shapes = SEPARATORS.flatMap((separator) => shapeWith(sample.lines, separator) ?? []);
  return shapes.sort((a, b) => Number(b.headerLine > 0) - Number(a.headerLine > 0) || b.width - a.width)[0];
}

function shapeWith(lines: string[], separator: string): Shape | undefined {
  const rowsAfter = (line: number, count: number): string[][] =>
    lines
      .slice(line)
      .filter((text) => !isComment(text.trim()) || text.startsWith(separator))
      .slice(0, count)
      .map((text) => cellsOf(text, separator) ?? [])
      .filter((cells) => cells.some(Boolean));
  const width = usualWidth(rowsAfter(0, ROWS_JUDGED));
  const { headerLine, header } = findHeader(lines, separator, width);
  const rows = rowsAfter(headerLine, ROWS_JUDGED);

  const layout = layoutFrom([...header.entries()]);
  const named = layout.subject.length + layout.address.length + layout.range.length > 0;
  if (separator !== ' ') correctByContent(layout, rows, Math.max(width, header.length));
  // Spaces separate words too, so they make a table only under a header that is all headings.
  if (separator === ' ' && (!named || width < 2 || header.length < 2 || knownPlaces(layout) * 2 <= header.length))
    return undefined;
  const hasKinds = header.length > 1 && layout.kind.some((place) => rows.some((row) => isHostKind(row[place] ?? '')));
  if (!named && (width < 2 || !(hasKinds || isTable(rows, width)))) return undefined;
  // A heading with more columns than the usual line belongs to a table inside a text.
  if (named && (header.length === 1 ? width > 1 : isInText(rows))) return undefined;
  const isSettled = layout.subject.length + layout.reverseName.length + layout.range.length > 0;
  const doubtful = isSettled ? rivalsOf(layout, rows) : inferColumns(layout, rows, header, width);
  if (layout.subject.length + layout.address.length + layout.range.length === 0) return undefined;

  const [first = [], ...others] = rows;
  const isHeading = (cell: string): boolean => /^\p{L}[^.]*$/u.test(cell);
  const headings = header.length > 0 ? header : others.length > 0 && first.every(isHeading) ? first : [];
  const [subject] = layout.subject;
  if (!isSettled && !hasKinds && subject !== undefined && headings.length > 0) {
    const mark = markOf(headings[subject] ?? '');
    if (mark !== 'threat' && mark !== 'hosts') doubtful.unshift(subject);
  }
  const shape = { separator, headerLine, header, width: header.length || width, layout, isNamed: isSettled, doubtful };
  return withScales(shape, rowsAfter(headerLine, lines.length));
}

/** Settles what can be read only from a whole column. */
function withScales(shape: Omit<Shape, 'dayOrder'>, rows: string[][]): Shape {
  const { layout } = shape;
  const column = (place: number | undefined): string[] => rows.map((cells) => cells[place ?? -1] ?? '');
  // One scale for the whole column, or a 1 among percentages would be the most certain of all.
  if (column(layout.confidence[0]).some((cell) => /^\d+$/.test(cell) && Number(cell) > 1))
    layout.percent.push(...layout.confidence);
  return {
    ...shape,
    dayOrder: [layout.firstSeen[0], ...layout.validUntil].flatMap(column).map(dayOrderOf).find(Boolean),
  };
}

/** A column headed `Indicator` or `ioc` may hold kinds or remarks, and kinds may stand under any heading. */
function correctByContent(layout: Layout<number>, rows: string[][], width: number): void {
  if (width < 2) return;
  for (let place = 0; place < width; place++) {
    const cells = rows.map((row) => row[place] ?? '').filter(Boolean);
    if (cells.length === 0 || cells.some((cell) => cell.includes('.') && isHostLike(cell))) continue;
    const least = layout.subject.includes(place) ? 0.3 : 0.6;
    const areKinds = cells.some(isHostKind) && cells.filter(isKind).length >= least * cells.length;
    if (areKinds && !layout.kind.includes(place)) layout.kind.push(place);
    // Hashes and paths are indicators too, and hosts may come below them.
    if (areKinds || cells.every((cell) => /^\p{L}[\p{L}\d &_]*$/u.test(cell) && !/^[0-9a-f]{32,}$/i.test(cell)))
      layout.subject = layout.subject.filter((other) => other !== place);
  }
}

/** The other headed columns that name hosts of their own, as lists kept side by side in a spreadsheet do. */
function rivalsOf({ subject: [first = 0, ...others] }: Layout<number>, rows: string[][]): number[] {
  const differs = (cell: string, read: string): boolean => {
    const host = normalise(cell);
    const readHost = normalise(read);
    return host.kind === 'domain' && readHost.kind === 'domain' && !host.subject.endsWith(readHost.subject);
  };
  return others.filter((place) => rows.some((row) => differs(row[place] ?? '', row[first] ?? '')));
}

function isInText(rows: string[][]): boolean {
  return rows.filter((cells) => cells.length === 1 && /\s/.test(cells[0] ?? '')).length > 0.3 * rows.length;
}

function usualWidth(rows: string[][]): number {
  const widths = rows.map((cells) => cells.length).sort((a, b) => a - b);
  return widths[Math.floor(widths.length / 2)] ?? 0;
}

/** The last row of known headings above the data. abuse.ch writes it inside a comment. */
function findHeader(lines: string[], separator: string, width: number): { headerLine: number; header: string[] } {
  let found = { headerLine: 0, header: [] as string[] };
  let best = 0;
  for (const [index, line] of lines.slice(0, HEADER_WITHIN).entries()) {
    const commented = line.startsWith('#') && !line.startsWith(`#${separator}`);
    const cells = cellsOf(commented ? line.replace(/^#+(?:fields\t)?/, '') : line, separator) ?? [];
    const hosts = cells.filter((cell) => cell.includes('.') && isHostLike(cell) && !/^meta\./.test(cell)).length;
    if (!commented && hosts > 0 && (cells.length >= width || found.header.length > 1)) break;
    // "Domains:" opens a section of a text, and other sections follow.
    if ((cells.length === 1 || separator === ' ') && line.trimEnd().endsWith(':')) continue;
    if (hosts > 0 || (commented && (cells.length < 2 || (width > 0 && cells.length !== width)))) continue;

    const layout = layoutFrom([...cells.entries()]);
    // A title such as `TLP,AMBER` heads no column.
    if (layout.subject.length + layout.address.length === 0 && markingsIn(line).length > 0) continue;
    const known = cells.length === 1 && layout.tlp.length > 0 ? 0 : knownPlaces(layout);
    const isData = cells.some((cell) => /^\d{4}-\d\d|^[0-9a-f]{32,}$/i.test(cell));
    if (known > 0 && known >= best && !isData) {
      found = { headerLine: index + 1, header: cells };
      best = known;
    }
  }
  return found;
}

/** Rows of one width, and not just names written side by side or URLs with commas in them. */
function isTable(rows: string[][], width: number): boolean {
  const regular = rows.filter((cells) => cells.length === width);
  const isName = (cell: string): boolean => cell === '' || (!cell.includes('/') && normalise(cell).kind === 'domain');
  const isProse = (cells: string[]): boolean => !cells.some(isHostLike);
  return (
    regular.length >= 0.6 * rows.length &&
    regular.filter(isProse).length <= 0.8 * regular.length &&
    !regular.every((cells) => cells.every(isName) || cells.every((cell) => normalise(cell).kind === 'address'))
  );
}

/** Fills in the layout from the cells, and gives the other columns that could be the subject. */
function inferColumns(layout: Layout<number>, rows: string[][], header: string[], width: number): number[] {
  const columns = Array.from({ length: width }, (_, place) => {
    const cells = rows.map((row) => row[place] ?? '').filter(Boolean);
    const found = cells.map(normalise);
    const subjects = found.flatMap((result) => (result.kind === 'rejected' ? [] : [result]));
    const share = (fits: (cell: string) => unknown): number => cells.filter(fits).length / (cells.length || 1);
    return {
      place,
      share,
      heading: fieldName(header[place] ?? ''),
      hosts: subjects.length / rows.length,
      names: subjects.filter((result) => result.kind === 'domain').length,
      // Links to the feed's own pages, or to posts, all lead to one host.
      variety: new Set(subjects.map((result) => result.subject)).size,
    };
  });

  // What follows a # to the end of the row is a comment. Tags have no space after theirs.
  const comment = columns.find((column) => column.share((cell) => cell.startsWith('# ')) === 1)?.place ?? width;
  const possible = columns.filter((column) => column.place < comment && !NOT_SUBJECT.test(column.heading));
  // Beside a column of kinds, nearly all rows may be hashes.
  const isSparse =
    layout.kind.length > 0 && layout.address.length === 0 && possible.every((column) => column.hosts < 0.2);
  const candidates = possible.filter((column) => (isSparse ? column.hosts > 0 : column.hosts >= 0.2));
  const addressColumns = candidates.filter((column) => column.names === 0);
  const named = candidates.filter((column) => column.names > 0);
  const areUrls = (column: (typeof columns)[number]): boolean => column.share((cell) => cell.includes('://')) === 1;
  const isLinks = (column: (typeof columns)[number]): boolean =>
    rows.length > 1 &&
    column.variety === 1 &&
    areUrls(column) &&
    candidates.some((other) => other !== column && (column.place > 0 || areUrls(other)));
  // People put the thing itself first, and what they know of it after.
  const areFiles = (column: (typeof columns)[number]): boolean =>
    column.share(couldBeFileName) >= 0.8 &&
    (named.length > 1 || column.hosts < 1 || (candidates.length > 1 && column.share(isUsuallyFileName) >= 0.8));
  const [subject, ...rivals] = named.filter((column) => !isLinks(column) && !areFiles(column));
  if (subject) layout.subject.push(subject.place);
  if (layout.address.length === 0) layout.address.push(...addressColumns.slice(0, 1).map((column) => column.place));
  if (header.length > 0) return rivals.map(({ place }) => place);

  const others = columns.filter((column) => column.hosts < 0.2);
  const placesWhere = (fits: (cell: string) => unknown, least: number): number[] =>
    others.filter((column) => column.share(fits) >= least).map((column) => column.place);
  // Bare numbers could be ids, so only a date written as one is taken for one.
  layout.firstSeen.push(
    ...placesWhere((cell) => /\D/.test(cell.replace('.', '')) && parseDate(cell, 'day first'), 0.8).slice(0, 1),
  );
  // A poster's name can look like a label too, so a column of #tags is believed before any other.
  const tags = placesWhere((cell) => cell.startsWith('#'), 0.9);
  layout.label.push(...(tags.length > 0 ? tags : placesWhere(typeFromLabel, 0.3)));
  layout.tags.push(...tags);
  layout.tlp.push(...placesWhere((cell) => COLOUR.test(cell), 0.9));
  if (subject) layout.reference.push(...named.filter(isLinks).map((column) => column.place));
  return rivals.map(({ place }) => place);
}
