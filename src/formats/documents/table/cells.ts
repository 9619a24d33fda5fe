/**
 * Splits one record into trimmed cells, or returns undefined if a quote is left open. csv-parse isn't used, because a
 * feed with one stray quote must lose only that line, not the lines after it.
 */
export function cellsOf(record: string, separator: string): string[] | undefined {
  if (separator === ' ' && !record.includes('"')) return record.trim().split(/ +(?!\d\d:\d\d)/);
  if (!record.includes('"')) return record.split(separator).map((cell) => cell.trim());
  const cells: string[] = [];
  for (let start = 0; ; ) {
    while (record[start] === ' ') start++;
    const quoted = record[start] === '"';
    const close = quoted ? closingQuote(record, start + 1, separator) : start;
    if (close < 0) return undefined;
    const next = record.indexOf(separator, close);
    const cell = quoted
      ? record.slice(start + 1, close).replaceAll('""', '"')
      : record.slice(start, next < 0 ? undefined : next);
    cells.push(cell.trim());
    if (next < 0) return cells;
    start = next + 1;
  }
}

/** A quote closes a cell only before a separator or the end, which forgives quotes that were not doubled. */
function closingQuote(record: string, from: number, separator: string): number {
  for (let quote = record.indexOf('"', from); quote >= 0; quote = record.indexOf('"', quote + 1)) {
    if (record[quote + 1] === '"') {
      quote++;
      continue;
    }
    let after = quote + 1;
    while (record[after] === ' ') after++;
    if (after === record.length || record[after] === separator) return quote;
  }
  return -1;
}

/** The separator for columns that are aligned with two or more spaces. A single space may be part of a cell. */
export const PADDING = '  ';

/**
 * A table's row. ThreatFox puts a space between a comma and the next quote, which a spreadsheet doesn't understand: it
 * keeps the quotes as text and splits at the commas inside them. Joining such a row's cells gives the original again.
 */
export function rowOf(record: string, separator: string): string[] | undefined {
  if (separator === PADDING) return record.trim().split(/ {2,}/);
  const cells = cellsOf(record, separator);
  const wasSavedAgain =
    cells && record.includes(`${separator}" ""`) && cells.slice(1, 4).every((cell) => cell[0] === '"');
  return wasSavedAgain ? cellsOf(cells.join(',').replace(/,+$/, ''), ',') : cells;
}
