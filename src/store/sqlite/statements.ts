import type { Database, Statement } from 'better-sqlite3';
import { remember } from '../../core/collections.js';

const KEPT = 300;

interface Prepared {
  statement: Statement;
  columns: string[];
}

/** One connection's prepared statements. */
export class Statements {
  private readonly kept = new Map<string, Prepared>();

  constructor(
    private readonly database: Database,
    private readonly explain: (error: unknown) => unknown,
  ) {}

  /** Gives the rows of a read, or the number of rows that a write changed. */
  run<Row>(text: string, values: readonly unknown[]): Row[] | number {
    try {
      const prepared = this.kept.get(text) ?? this.prepare(text);
      return prepared.statement.reader ? read(prepared, values) : prepared.statement.run(...values).changes;
    } catch (error) {
      throw this.explain(error);
    }
  }

  private prepare(text: string): Prepared {
    const statement = this.database.prepare(text);
    const prepared: Prepared = { statement: statement.reader ? statement.raw() : statement, columns: [] };
    remember(this.kept, text, prepared, KEPT);
    return prepared;
  }
}

/** Builds the rows' objects here, which is a third faster for a long result than letting better-sqlite3 do it. */
function read<Row>(prepared: Prepared, values: readonly unknown[]): Row[] {
  const rows = prepared.statement.all(values) as unknown[][];
  // A migration can add columns to a statement that is already prepared.
  if (rows[0] && rows[0].length !== prepared.columns.length)
    prepared.columns = prepared.statement.columns().map(({ name }) => name);
  const { columns } = prepared;
  return rows.map((cells) => {
    const row: Record<string, unknown> = {};
    for (let index = 0; index < columns.length; index++) row[columns[index] as string] = cells[index];
    return row as Row;
  });
}
