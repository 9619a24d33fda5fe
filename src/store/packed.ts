import { type Expression, sql } from 'kysely';
import type { Session } from './store.js';

/**
 * Reads many rows as one string for each column, which is several times as quick as row by row.
 * No value may be null, and no text may hold a line feed.
 */
export async function readPacked<Row>(
  { query, database }: Session,
  rows: Expression<unknown>,
  numbers: readonly (keyof Row & string)[],
  texts: readonly (keyof Row & string)[],
): Promise<Columns<Row>> {
  const joined = (column: string, separator: string) =>
    sql`string_agg(${sql.ref(column)}${sql.raw(separator)}) as ${sql.ref(column)}`;
  const columns = [
    ...numbers.map((column) => joined(column, database === 'postgres' ? "::text, ','" : ", ','")),
    ...texts.map((column) => joined(column, ", '\n'")),
  ];
  const [packed = {}] = (
    await sql<Record<string, string | null>>`select ${sql.join(columns)} from ${rows} as given`.execute(query)
  ).rows;
  return Object.fromEntries([
    ...numbers.map((column) => [column, JSON.parse(`[${packed[column] ?? ''}]`)]),
    ...texts.map((column) => [column, packed[column]?.split('\n') ?? []]),
  ]);
}

export type Columns<Row> = { [Column in keyof Row]: Row[Column][] };
