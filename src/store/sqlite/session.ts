import type { Database } from 'better-sqlite3';
import { SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler, sql } from 'kysely';
import { kyselyOver } from '../kysely.js';
import type { Session } from '../store.js';
import { onConflict, quoted } from '../upsert.js';
import { Statements } from './statements.js';

/** One statement opens each table and index once for all its rows. */
const ROWS_AT_ONCE = 50;

export function sqliteSession(database: Database, explain: (error: unknown) => unknown): Session {
  const statements = new Statements(database, explain);
  const read = <Row>(text: string, values: unknown[]): Row[] => statements.run<Row>(text, values) as Row[];

  function insert(table: string, rows: readonly object[], ending: (columns: string[]) => string): void {
    if (!rows[0]) return;
    const columns = Object.keys(rows[0]);
    const write = (first: number, count: number, times: number): void => {
      const values = Array(count).fill(`(${columns.map(() => '?')})`);
      const text = `insert into "${table}" (${quoted(columns)}) values ${values} ${ending(columns)}`;
      for (let start = first; start < first + count * times; start += count) {
        const given: unknown[] = [];
        for (let index = start; index < start + count; index++)
          for (const column of columns) given.push((rows[index] as Record<string, unknown>)[column]);
        statements.run(text, given);
      }
    };
    const rest = rows.length % ROWS_AT_ONCE;
    if (rows.length > rest) write(0, ROWS_AT_ONCE, (rows.length - rest) / ROWS_AT_ONCE);
    if (rest > 0) write(rows.length - rest, 1, rest);
  }

  return {
    database: 'sqlite',
    repeat: async (text, values) => read(text, values),
    query: kyselyOver(
      {
        createAdapter: () => new SqliteAdapter(),
        createQueryCompiler: () => new SqliteQueryCompiler(),
        createIntrospector: (query) => new SqliteIntrospector(query),
      },
      async ({ sql: text, parameters }) => {
        const result = statements.run(text, parameters);
        return typeof result === 'number' ? { rows: [], numAffectedRows: BigInt(result) } : { rows: result };
      },
    ),
    among: (values) => sql`(select value from json_each(${JSON.stringify(values)}))`,
    insert: async (table, rows) => insert(table, rows, () => ''),
    upsert: async (table, rows, sum) => insert(table, rows, (columns) => onConflict(table, columns, sum)),
    hasTable: async (name) => read('select 1 from sqlite_schema where name = ?', [name]).length > 0,
  };
}
