import type { Database } from 'better-sqlite3';
import { SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler, sql } from 'kysely';
import { kyselyOver } from '../kysely.js';
import type { Session } from '../store.js';
import type { UnfiledSubjects } from '../unfiled-subjects.js';
import { onConflict, quoted, type Row, splitColumns } from '../upsert.js';
import { Statements } from './statements.js';

/** Rows are inserted this many at a time, because a statement opens each table and index once for all its rows. */
const ROWS_AT_ONCE = 50;

export function sqliteSession(
  database: Database,
  explain: (error: unknown) => unknown,
  unfiled: UnfiledSubjects,
): Session {
  const statements = new Statements(database, explain);
  const read = <Read>(text: string, values: unknown[]): Read[] => statements.run<Read>(text, values) as Read[];

  /**
   * With `or fail`, SQLite needn't keep a journal for each statement. That is safe because a failed write rolls back
   * its whole transaction.
   */
  function insert(table: string, rows: readonly Row[], ending: (columns: string[]) => string): void {
    if (!rows[0]) return;
    const { constant, varying } = splitColumns(rows);
    const columns = [...constant, ...varying];
    const shared = constant.map((column) => rows[0]?.[column]);
    const write = (first: number, count: number, times: number): void => {
      const values = `values ${Array(count).fill(`(${varying.map(() => '?')})`)}`;
      const source = shared.length > 0 ? `select ${shared.map(() => '?')}, * from (${values}) where true` : values;
      const text = `insert or fail into "${table}" (${quoted(columns)}) ${source} ${ending(columns)}`;
      for (let start = first; start < first + count * times; start += count) {
        const given = shared.slice();
        for (let index = start; index < start + count; index++)
          for (const column of varying) given.push((rows[index] as Row)[column]);
        statements.run(text, given);
      }
    };
    const rest = rows.length % ROWS_AT_ONCE;
    if (rows.length > rest) write(0, ROWS_AT_ONCE, (rows.length - rest) / ROWS_AT_ONCE);
    if (rest > 0) write(rows.length - rest, 1, rest);
  }

  function insertSeries(table: string, first: Row, steps: Row, own: Row): void {
    const shared = Object.keys(first).filter((column) => !(column in own));
    const [list = [], ...otherLists] = Object.values(own) as unknown[][];
    const isOneList = otherLists.length === 0;
    const cells = [
      ...shared.map((column) => (steps[column] ? `? + key * ${steps[column]}` : '?')),
      ...Object.keys(own).map((_, at) => (isOneList ? 'value' : `value ->> ${at}`)),
    ];
    const rows = isOneList ? list : list.map((cell, at) => [cell, ...otherLists.map((other) => other[at])]);
    const text = `insert or fail into "${table}" (${quoted([...shared, ...Object.keys(own)])}) select ${cells} from json_each(?)`;
    statements.run(text, [...shared.map((column) => first[column]), JSON.stringify(rows)]);
  }

  return {
    database: 'sqlite',
    unfiled,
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
    insert: async (table, rows) => insert(table, rows as readonly Row[], () => ''),
    upsert: async (table, rows, sum) =>
      insert(table, rows as readonly object[] as Row[], (columns) => onConflict(table, columns, sum)),
    insertSeries: async (...series) => insertSeries(...series),
    hasTable: async (name) => read('select 1 from sqlite_schema where name = ?', [name]).length > 0,
  };
}
