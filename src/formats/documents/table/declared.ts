import { Failure } from '../../../core/failure.js';
import { excerpt } from '../../../core/text.js';
import type { Sample } from '../../format.js';
import { isHostLike } from '../../lists/plain.js';
import { fieldName } from '../headings.js';
import { cellsOf, PADDING, rowOf } from './cells.js';

/** Vendors' tables with misleading headings. `columns` gives the headings from roles.ts to read them with instead. */
const VENDORS: readonly { vendor: string; header: RegExp; columns: readonly string[] }[] = [
  { vendor: 'Sophos', header: /^"?indicator(?:[ _]?type)?"?,"?data\b/i, columns: ['ioc_type', 'ioc', 'note'] },
];

export class NoSuchColumn extends Failure {}

/** A table whose columns are known, and not guessed. */
export interface Declared {
  separator: string;
  headerLine: number;
  header: string[];
  /** What to read each column as. */
  columns: readonly string[];
}

export function declaredTable(sample: Sample, separators: readonly string[]): Declared | undefined {
  const { lines, column, columns } = sample;
  if (column) return withColumn(lines, column, separators);
  const header = cellsOf(lines[0] ?? '', ',') ?? [];
  const vendor = VENDORS.find((known) => known.header.test(lines[0] ?? ''));
  if (vendor) return { separator: ',', headerLine: 1, header, columns: vendor.columns };
  // The catalogue's columns apply only if their number still fits. Otherwise the table has changed, and is guessed.
  return columns?.length === header.length ? { separator: ',', headerLine: 0, header: [], columns } : undefined;
}

/** `column` is a heading, or a number from 1. */
function withColumn(lines: readonly string[], column: string, separators: readonly string[]): Declared {
  const number = /^\d+$/.test(column) ? Number(column) : 0;
  const start = lines.slice(0, 60);
  // A title above the table has spaces too, so spaces are tried as the separator only if no other one occurs.
  const usable = separators.filter(
    (separator) => !separator.startsWith(' ') || !start.some((line) => /^[^#].*[,;\t|]/.test(line.slice(0, 2000))),
  );
  const hasRows = usable.length < separators.length;
  for (const [index, line] of start.entries()) {
    const splits = usable.map((separator) => ({
      separator,
      cells: rowOf(number ? line : line.replace(/^#+\s*/, ''), separator) ?? [],
    }));
    const breadth = ({ separator, cells }: (typeof splits)[number]): number =>
      separator === PADDING && cells.length > 1 ? Number.MAX_SAFE_INTEGER : cells.length;
    for (const { separator, cells } of splits.sort((a, b) => breadth(b) - breadth(a))) {
      const place = number ? number - 1 : cells.findIndex((cell) => fieldName(cell) === fieldName(column));
      if (!cells[place] || (number && line.startsWith('#'))) continue;
      if (number && cells.filter(Boolean).length === 1 && !isHostLike(cells[place]) && hasRows) continue;
      const isHeader = !number || !cells.some((cell) => /\w\[?\.\]?\w/.test(cell));
      const columns = cells.map((cell, at) =>
        at === place ? 'ioc_value' : isHeader && fieldName(cell) !== 'iocvalue' ? cell : '',
      );
      return { separator, headerLine: isHeader ? index + 1 : 0, header: isHeader ? cells : [], columns };
    }
  }
  throw new NoSuchColumn(
    `There is no column "${excerpt(column)}"; its first line is "${excerpt(start.find(Boolean) ?? '', 200)}".`,
  );
}
