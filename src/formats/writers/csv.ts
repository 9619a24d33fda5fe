/** A spreadsheet runs a cell that starts so as a formula, even after blanks or in a wide spelling. */
const FORMULA = /^(?:[\t\r]|\s*[=+\-@＝＋－＠])/;
const NEEDS_QUOTES = /[",;\t\r\n]/;

/** Text stays text in a spreadsheet. */
function csvCell(value: string | number | null): string {
  if (typeof value !== 'string') return `${value ?? ''}`;
  const text = FORMULA.test(value) ? `'${value}` : value;
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function csvRow(cells: readonly (string | number | null)[]): string {
  return `${cells.map(csvCell).join(',')}\r\n`;
}
