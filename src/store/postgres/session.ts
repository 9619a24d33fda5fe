import { hash } from 'node:crypto';
import { PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler, sql } from 'kysely';
import type { QueryResult } from 'pg';
import { kyselyOver } from '../kysely.js';
import type { Session } from '../store.js';
import { PRIMARY_KEYS } from '../tables.js';
import type { UnfiledSubjects } from '../unfiled-subjects.js';
import { onConflict, quoted, type Row, splitColumns } from '../upsert.js';
import type { Insert } from './inserts.js';

export type Run = (text: string, values?: unknown[], name?: string) => Promise<QueryResult>;

/** How a session reaches the server. */
export interface Statements {
  run: Run;
  add(insert: Insert): Promise<unknown>;
}

/** Replaces NUL characters and unpaired surrogates, which PostgreSQL can't store in text. */
function storable(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(storable);
  return typeof value === 'string' ? value.replace(/[\0\p{Surrogate}]/gu, '\ufffd') : value;
}

function asJson(rows: object, columns: string[]): string {
  const json = JSON.stringify(rows, columns);
  return json.includes('\\u') ? JSON.stringify(JSON.parse(json), (_name, value) => storable(value)) : json;
}

/** Merges rows that have the same primary key, because PostgreSQL refuses an upsert that writes one row twice. */
function merged(rows: readonly Row[], key: readonly string[], sum: string | undefined): Row[] {
  const byKey = new Map<string, Row>();
  for (const row of rows) {
    const id = key.map((column) => row[column]).join('\0');
    const earlier = sum && byKey.get(id);
    byKey.set(id, earlier ? { ...earlier, [sum]: Number(earlier[sum]) + Number(row[sum]) } : row);
  }
  return [...byKey.values()];
}

export function postgresSession({ run, add }: Statements, unfiled: UnfiledSubjects): Session {
  async function insert(table: string, rows: readonly object[], ending: (columns: string[]) => string): Promise<void> {
    if (!rows[0]) return;
    const { constant, varying } = splitColumns(rows as readonly Row[]);
    const columns = [...constant, ...varying];
    const given = `select ${[...constant.map((column) => `shared."${column}"`), ...varying.map((column) => `own."${column}"`)]}
      from json_populate_record(null::"${table}", $1) shared, json_populate_recordset(null::"${table}", $2) own`;
    const text = `insert into "${table}" (${quoted(columns)}) ${given} ${ending(columns)}`;
    await add({ table, rows: rows.length, text, values: [asJson(rows[0], constant), asJson(rows, varying)] });
  }

  async function insertSeries(table: string, first: Row, steps: Row, own: Row): Promise<void> {
    const shared = Object.keys(first).filter((column) => !(column in own));
    const lists = Object.values(own) as unknown[][];
    const cells = shared.map(
      (column) => `shared."${column}"${steps[column] ? ` + (position - 1) * ${steps[column]}` : ''}`,
    );
    const arrays = lists.map(([cell], at) => `$${at + 2}::${typeof cell === 'number' ? 'bigint' : 'text'}[]`);
    const listed = quoted(Object.keys(own));
    const text = `insert into "${table}" (${quoted(shared)}, ${listed})
       select ${cells}, ${Object.keys(own).map((column) => `own."${column}"`)}
       from json_populate_record(null::"${table}", $1) shared, unnest(${arrays}) with ordinality as own (${listed}, position)`;
    await add({ table, rows: lists[0]?.length ?? 0, text, values: [asJson(first, shared), ...lists] });
  }

  return {
    database: 'postgres',
    unfiled,
    repeat: async (text, values) => (await run(text, values.map(storable), hash('sha1', text))).rows,
    query: kyselyOver(
      {
        createAdapter: () => new PostgresAdapter(),
        createQueryCompiler: () => new PostgresQueryCompiler(),
        createIntrospector: (query) => new PostgresIntrospector(query),
      },
      async ({ sql: text, parameters }) => {
        const { rows, rowCount } = await run(text, parameters.map(storable));
        return { rows, numAffectedRows: BigInt(rowCount ?? 0) };
      },
    ),
    among: (values) =>
      values.length === 0
        ? sql`(null)`
        : sql`(select unnest(${values}::${sql.raw(typeof values[0] === 'number' ? 'bigint' : 'text')}[]) as value)`,
    insert: (table, rows) => insert(table, rows, () => ''),
    upsert: (table, rows, sum) =>
      insert(table, merged(rows as readonly object[] as Row[], PRIMARY_KEYS[table], sum), (columns) =>
        onConflict(table, columns, sum),
      ),
    insertSeries,
    hasTable: async (name) => (await run('select to_regclass($1) as found', [`"${name}"`])).rows[0].found !== null,
  };
}
