import { PRIMARY_KEYS, type Tables } from './tables.js';

export type Row = Record<string, unknown>;

/**
 * Smaller batches aren't split into constant and varying columns, because each split needs its own prepared statement.
 */
const FEWEST_TO_SPLIT = 20;

export function quoted(names: readonly string[]): string {
  return names.map((name) => `"${name}"`).join(', ');
}

/** The end of an insert that replaces a row with the same primary key, or only adds to its `sum` column. */
export function onConflict(table: keyof Tables, columns: readonly string[], sum: string | undefined): string {
  const key: string[] = PRIMARY_KEYS[table];
  const updates = sum
    ? [`"${sum}" = "${table}"."${sum}" + excluded."${sum}"`]
    : columns.filter((column) => !key.includes(column)).map((column) => `"${column}" = excluded."${column}"`);
  return `on conflict (${quoted(key)}) do ${updates.length > 0 ? `update set ${updates.join(', ')}` : 'nothing'}`;
}

/**
 * Finds the columns that have the same value in every row, so that each such value is sent to the database only once.
 * In a batch that is true of most columns, and sending a value costs more than storing it.
 */
export function splitColumns(rows: readonly Row[]): { constant: string[]; varying: string[] } {
  const columns = Object.keys(rows[0] ?? {});
  if (rows.length < FEWEST_TO_SPLIT) return { constant: [], varying: columns };
  const first = Object.values(rows[0] ?? {});
  const varies = columns.map((_, at) => at === 0);
  for (const row of rows) {
    let at = 0;
    // `for...in` is the quickest way through an object. A column that is out of order counts as varying.
    for (const column in row) {
      if (column !== columns[at] || row[column] !== first[at]) varies[at] = true;
      at++;
    }
  }
  return { constant: columns.filter((_, at) => !varies[at]), varying: columns.filter((_, at) => varies[at]) };
}
