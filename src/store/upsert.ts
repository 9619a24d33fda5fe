import { PRIMARY_KEYS, type Tables } from './tables.js';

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
