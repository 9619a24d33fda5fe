import { type DayOrder, dayOrderOf } from '../../../core/dates.js';
import { normalise } from '../../../core/normalise.js';
import type { Sample } from '../../format.js';
import { isComment } from '../../lists/line-list.js';
import { isHostLike } from '../../lists/plain.js';
import { markingsIn } from '../../markings/words.js';
import { hostPlaces, knownPlaces, type Layout, layoutFrom } from '../headings.js';
import { isHostKind } from '../kinds.js';
import { scaleOf } from '../source-verdict.js';
import { withGuessedHeadings } from './by-content.js';
import { PADDING, rowOf } from './cells.js';
import { chooseColumn } from './choose-column.js';
import { Column } from './column.js';
import { declaredTable } from './declared.js';

export interface Shape {
  separator: string;
  /** The header's line number, or 0 if there is no header. Lines above the header are not data. */
  headerLine: number;
  header: string[];
  width: number;
  layout: Layout<number>;
  dayOrder: DayOrder | undefined;
  /** Whether a heading or a declaration says which column holds the threats. */
  isNamed: boolean;
  /** The columns that could each hold the threats. If there are any, the user must choose one with --column. */
  rivals: Column[];
  /** The column that goes to review because nothing says what it holds. */
  unexplained?: Column;
  /** The highest possible score in the table: 1, 10 or 100. */
  scale: number;
}

const SEPARATORS = [',', '\t', ';', '|', PADDING, ' '];
const HEADER_WITHIN = 60;
const ROWS_JUDGED = 300;
const MOST_COLUMNS = 1000;

/**
 * Finds a table's separator and columns, from its header or else its content. Returns undefined if it isn't a table.
 */
export function shapeOf(sample: Sample): Shape | undefined {
  const declared = declaredTable(sample, SEPARATORS);
  if (declared) {
    const layout = layoutFrom([...declared.columns.entries()]);
    const rows = sample.lines.slice(declared.headerLine).map((text) => rowOf(text, declared.separator) ?? []);
    const subject = layout.subject.slice(0, 1);
    // With --column, no other column is read as names, and no value is suspected of being a file name.
    const own = sample.column ? { ...layout, subject, mentions: [], mixed: [] } : { ...layout, subject };
    return withScales({ ...declared, width: declared.columns.length, layout: own, isNamed: true, rivals: [] }, rows);
  }
  const shapes = SEPARATORS.flatMap((separator) => shapeWith(sample, separator) ?? []);
  const rank = ({ headerLine, separator }: Shape): number => (headerLine === 0 ? 0 : separator === ' ' ? 1 : 2);
  return shapes.sort((a, b) => rank(b) - rank(a) || b.width - a.width)[0];
}

function shapeWith({ lines, isList = false }: Sample, separator: string): Shape | undefined {
  const isSpaced = separator === ' ' || separator === PADDING;
  const rowsAfter = (line: number, count: number): string[][] =>
    lines
      .slice(line)
      .filter((text) => !isComment(text.trim()) || (!isSpaced && text.startsWith(separator)))
      .slice(0, count)
      .map((text) => rowOf(text, separator) ?? [])
      .filter((cells) => cells.some(Boolean));
  const width = usualWidth(rowsAfter(0, ROWS_JUDGED));
  const { headerLine, header } = findHeader(lines, separator, width);
  const rows = rowsAfter(headerLine, ROWS_JUDGED);
  const byHeadings = layoutFrom([...header.entries()]);
  const named = hostPlaces(byHeadings).length > 0;
  // Spaces separate words too, so they make a table only under a header that is mostly known headings.
  const leastKnown = separator === ' ' ? header.length / 2 : 0;

  if (isSpaced && (!named || width < 2 || header.length < 2 || knownPlaces(byHeadings) <= leastKnown)) return undefined;
  const hasKinds = header.length > 1 && rows.some((row) => row.some(isHostKind));
  if (!named && (width < 2 || !(hasKinds || isTable(rows, width, header.length > 0)))) return undefined;
  // The file isn't a table if its only heading is over wider rows, or if much of the text under the header is prose.
  if (named && (header.length === 1 ? width > 1 : isInText(rows))) return undefined;
  const length = Math.min(Math.max(width, header.length), MOST_COLUMNS);
  const columns = Array.from({ length }, (_, place) => new Column(place, header[place] ?? '', rows));
  const { readAs, rivals, unexplained } = chooseColumn(columns, { hasHeader: header.length > 0, isList });
  const layout = layoutFrom([...(header.length > 0 ? readAs : withGuessedHeadings(readAs, columns)).entries()]);
  if (hostPlaces(layout).length + rivals.length === 0) return undefined;
  // A column of kinds may have a threat's type in some rows, such as "C2 domain".
  if (byHeadings.statedKind.length === 0) layout.label.push(...layout.statedKind);
  const shape = { separator, headerLine, header, width: header.length || width, layout, isNamed: named || hasKinds };
  return withScales({ ...shape, rivals, unexplained }, rowsAfter(headerLine, lines.length));
}

/** Works out the scales of scores and confidences and the order of day and month, which one cell alone can't show. */
function withScales(shape: Omit<Shape, 'dayOrder' | 'scale'>, rows: string[][]): Shape {
  const { layout } = shape;
  const column = (place: number | undefined): string[] => rows.map((cells) => cells[place ?? -1] ?? '');
  // The whole column gets one scale. Otherwise a 1 among percentages would be read as 100%.
  if (column(layout.confidence[0]).some((cell) => /^\d+$/.test(cell) && Number(cell) > 1))
    layout.percent.push(...layout.confidence);
  return {
    ...shape,
    scale: scaleOf(layout.score.flatMap(column)),
    dayOrder: [layout.firstSeen[0], ...layout.validUntil].flatMap(column).map(dayOrderOf).find(Boolean),
  };
}

function isInText(rows: string[][]): boolean {
  return rows.filter((cells) => cells.length === 1 && /\s/.test(cells[0] ?? '')).length > 0.3 * rows.length;
}

function usualWidth(rows: string[][]): number {
  const widths = rows.map((cells) => cells.length).sort((a, b) => a - b);
  return widths[Math.floor(widths.length / 2)] ?? 0;
}

/** Finds the header: the row above the data with the most known headings. abuse.ch writes its header as a comment. */
function findHeader(lines: string[], separator: string, width: number): { headerLine: number; header: string[] } {
  let found = { headerLine: 0, header: [] as string[] };
  let best = 0;
  for (const [index, line] of lines.slice(0, HEADER_WITHIN).entries()) {
    const commented = line.startsWith('#') && !line.startsWith(`#${separator}`);
    const cells = rowOf(commented ? line.replace(/^#+(?:fields\t)?/, '') : line, separator) ?? [];
    const hosts = cells.filter((cell) => cell.includes('.') && isHostLike(cell) && !/^meta\./.test(cell)).length;
    if (!commented && hosts > 0 && (cells.length >= width || found.header.length > 1)) break;
    // "Domains:" opens a section of a text, and other sections follow.
    if ((cells.length === 1 || separator === ' ') && line.trimEnd().endsWith(':')) continue;
    if (cells.length === 1 && /\.|(?: \S+){3}/.test(line)) continue;
    if (hosts > 0 || (commented && (cells.length < 2 || (width > 0 && cells.length !== width)))) continue;

    const layout = layoutFrom([...cells.entries()]);
    // A line such as `TLP,AMBER` is a marking, not a header.
    if (hostPlaces(layout).length === 0 && markingsIn(line).length > 0) continue;
    const known = cells.length === 1 && layout.tlp.length > 0 ? 0 : knownPlaces(layout);
    const isData = cells.some((cell) => /^\d{4}-\d\d|^[0-9a-f]{32,}$/i.test(cell));
    // A row of words as wide as the table is a header, even when none of its words is known.
    const isWords =
      !commented && width > 1 && cells.length === width && cells.every((cell) => /^\p{L}[^.]*$/u.test(cell));
    if ((known > 0 || (isWords && found.headerLine === 0)) && known >= best && !isData) {
      found = { headerLine: index + 1, header: cells };
      best = known;
    }
  }
  return found;
}

/** Whether most rows have the same width, and aren't just names side by side or URLs with commas in them. */
function isTable(rows: string[][], width: number, hasHeader: boolean): boolean {
  const regular = rows.filter((cells) => cells.length === width);
  const isName = (cell: string): boolean => cell === '' || (!cell.includes('/') && normalise(cell).kind === 'domain');
  const isProse = (cells: string[]): boolean => !cells.some(isHostLike);
  return (
    regular.length >= 0.6 * rows.length &&
    regular.filter(isProse).length <= 0.8 * regular.length &&
    (hasHeader ||
      !regular.every((cells) => cells.every(isName) || cells.every((cell) => normalise(cell).kind === 'address')))
  );
}
