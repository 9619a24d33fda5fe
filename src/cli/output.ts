import type { Command } from 'commander';
import { plural, printable } from '../core/text.js';
import { terminalOf } from './terminal.js';

/** Prints a command's result: one JSON value with --json, and otherwise lines that a terminal shows as plain text. */
export function print(command: Command, value: unknown, lines: string[]): void {
  const asJson = command.optsWithGlobals<{ json?: boolean }>().json;
  const text = asJson ? JSON.stringify(value, null, 2).split('\n') : lines;
  terminalOf(command).stdout.write(`${text.map(printable).join('\n')}\n`);
}

/** Writes lines that are not part of the result, such as a warning, to standard error. */
export function remark(command: Command, ...lines: string[]): void {
  terminalOf(command).stderr.write(`${lines.map(printable).join('\n')}\n`);
}

type Cell = string | number | null;

export function table(headings: string[], rows: Cell[][], whenEmpty: string): string[] {
  if (rows.length === 0) return [whenEmpty];
  const text = (cell: Cell): string => printable(cell?.toLocaleString('en-US') ?? '-');
  const cells = [headings.map((heading) => heading.toUpperCase()), ...rows.map((row) => row.map(text))];
  const widths = headings.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

const NAMES_SHOWN = 20;

/** Returns a heading such as "Retracted 2 names:", followed by the first few names. */
export function nameList(verb: string, names: readonly string[]): string[] {
  if (names.length === 0) return [];
  const more =
    names.length > NAMES_SHOWN
      ? [`  and ${(names.length - NAMES_SHOWN).toLocaleString('en-US')} more (--json has all)`]
      : [];
  return [
    `${verb} ${plural(names.length, 'name')}:`,
    ...names.slice(0, NAMES_SHOWN).map((name) => `  ${name}`),
    ...more,
  ];
}

/**
 * Formats records as a table. `columns` maps each heading to a field's name, or to a function that returns the cell.
 */
export function tableOf<Row>(
  rows: readonly Row[],
  columns: Record<string, (keyof Row & string) | ((row: Row) => Cell)>,
  whenEmpty: string,
): string[] {
  const cells = (row: Row): Cell[] =>
    Object.values(columns).map((column) => (typeof column === 'function' ? column(row) : (row[column] as Cell)));
  return table(Object.keys(columns), rows.map(cells), whenEmpty);
}

export function nextPage({ next }: { next: string | null }): string[] {
  return next ? [`There are more: give --after ${next}`] : [];
}

export function shownOnce(secret: string, ...advice: string[]): string[] {
  return ['', `  ${secret}`, '', ...advice];
}
