/** A spreadsheet runs a cell as a formula if it starts with one of these, even after spaces or in full-width form. */
const FORMULA = /^(?:[\t\r]|\s*[=+\-@＝＋－＠])/;
const NEEDS_QUOTES = /[",;\t\r\n]/;

/** Quotes a cell where needed, and adds an apostrophe so that a spreadsheet can't run it as a formula. */
function csvCell(value: string | number | null): string {
  if (typeof value !== 'string') return `${value ?? ''}`;
  const text = FORMULA.test(value) ? `'${value}` : value;
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function csvRow(cells: readonly (string | number | null)[]): string {
  return `${cells.map(csvCell).join(',')}\r\n`;
}
