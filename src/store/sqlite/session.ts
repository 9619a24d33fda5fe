import type { Database, Statement } from 'better-sqlite3';
import { SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler, sql } from 'kysely';
import { remember } from '../../core/collections.js';
import { kyselyOver } from '../kysely.js';
import type { Session } from '../store.js';
import { onConflict, quoted } from '../upsert.js';

const STATEMENTS_KEPT = 300;
/** One statement opens each table and index once for all its rows. */
const ROWS_AT_ONCE = 50;

export function sqliteSession(database: Database, explain: (error: unknown) => unknown): Session {
  const statements = new Map<string, Statement>();

  function run<Result>(text: string, use: (statement: Statement) => Result): Result {
    try {
      let statement = statements.get(text);
      if (!statement) {
        statement = database.prepare(text);
        remember(statements, text, statement, STATEMENTS_KEPT);
      }
      return use(statement);
    } catch (error) {
      throw explain(error);
    }
  }

  function insert(table: string, rows: readonly object[], ending: (columns: string[]) => string): void {
    if (!rows[0]) return;
    const columns = Object.keys(rows[0]);
    const write = (first: number, count: number, times: number): void => {
      const values = Array(count).fill(`(${columns.map(() => '?')})`);
      run(`insert into "${table}" (${quoted(columns)}) values ${values} ${ending(columns)}`, (statement) => {
        for (let start = first; start < first + count * times; start += count) {
          const given: unknown[] = [];
          for (let index = start; index < start + count; index++)
            for (const column of columns) given.push((rows[index] as Record<string, unknown>)[column]);
          statement.run(...given);
        }
      });
    };
    const rest = rows.length % ROWS_AT_ONCE;
    if (rows.length > rest) write(0, ROWS_AT_ONCE, (rows.length - rest) / ROWS_AT_ONCE);
    if (rest > 0) write(rows.length - rest, 1, rest);
  }

  return {
    database: 'sqlite',
    repeat: async <Row>(text: string, values: unknown[]) => run(text, (statement) => statement.all(values) as Row[]),
    query: kyselyOver(
      {
        createAdapter: () => new SqliteAdapter(),
        createQueryCompiler: () => new SqliteQueryCompiler(),
        createIntrospector: (query) => new SqliteIntrospector(query),
      },
      async ({ sql: text, parameters }) =>
        run(text, (statement) =>
          statement.reader
            ? { rows: statement.all(parameters) }
            : { rows: [], numAffectedRows: BigInt(statement.run(parameters).changes) },
        ),
    ),
    among: (values) => sql`(select value from json_each(${JSON.stringify(values)}))`,
    insert: async (table, rows) => insert(table, rows, () => ''),
    upsert: async (table, rows, sum) => insert(table, rows, (columns) => onConflict(table, columns, sum)),
    hasTable: async (name) =>
      run('select 1 from sqlite_schema where name = ?', (statement) => statement.get(name) !== undefined),
  };
}
