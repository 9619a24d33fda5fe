import type { Kysely, RawBuilder } from 'kysely';
import type { Tables } from './tables.js';
import type { UnfiledSubjects } from './unfiled-subjects.js';

/** The pieces of SQL in which table definitions differ between SQLite and PostgreSQL. */
export interface SchemaWords {
  /** A 64-bit primary key that the table is ordered by. */
  rowId: string;
  /** Text that sorts by bytes, as JavaScript sorts ASCII. */
  text: string;
  /** Ends the definition of a table that should be stored in the order of its primary key. */
  clustered: string;
}

/** Runs queries. All SQL outside the folders sqlite and postgres uses this interface, and works on both databases. */
export interface Session {
  database: 'sqlite' | 'postgres';
  query: Kysely<Tables>;
  /** The index of sensors' newest names. All the sessions of a store share one such object. */
  unfiled: UnfiledSubjects;
  /** Runs a read that is repeated often, so that the database can keep its query plan. See prepared.ts. */
  repeat<Row>(text: string, values: unknown[]): Promise<Row[]>;
  /** Passes a list as one parameter. Use it on the right of `in`, or as a table with the column `value`. */
  among<Value extends string | number>(values: readonly Value[]): RawBuilder<Value>;
  /**
   * Writes rows in bulk. An existing row with the same primary key is replaced. If `sum` names a column, the new value
   * is added to that column of the existing row instead.
   */
  upsert<Table extends keyof Tables>(
    table: Table,
    rows: readonly Tables[Table][],
    sum?: keyof Tables[Table] & string,
  ): Promise<void>;
  /** Adds rows in bulk to a table of any version of the schema. */
  insert(table: string, rows: readonly object[]): Promise<void>;
  /**
   * Inserts many similar rows without building an object for each. `own` has a list of values, one for each row, for
   * the columns that differ. Every other column takes its value from `first`. If a column is in `steps`, its value
   * rises by that amount from each row to the next.
   */
  insertSeries<Table extends keyof Tables>(
    table: Table,
    first: Partial<Tables[Table]>,
    steps: { [Column in keyof Tables[Table]]?: number },
    own: { [Column in keyof Tables[Table]]?: readonly (string | number)[] },
  ): Promise<void>;
  hasTable(name: string): Promise<boolean>;
}

/** The interface between Reefbell and a database. Used directly as a session, a store reads committed data. */
export interface Store extends Session {
  schemaWords: SchemaWords;
  /** Runs one durable transaction, which takes the store's single write lock before its first read. */
  write<Result>(work: (session: Session) => Promise<Result>): Promise<Result>;
  /**
   * Upserts one row that depends on no other. On PostgreSQL this is a single statement, without the write lock. Use
   * this method for writes that a timer starts. A transaction takes several round trips, and would keep the lock if
   * its thread began a long computation between two of them.
   */
  writeAlone<Table extends keyof Tables>(table: Table, row: Tables[Table]): Promise<void>;
  /** Reads the store as it is at one moment, while writers go on. */
  snapshot<Result>(work: (session: Session) => Promise<Result>): Promise<Result>;

  /**
   * Calls `wake` when another process commits, if the database supports that. A call may be lost, so polling is still
   * needed. Returns a function that stops the calls.
   */
  listen?(wake: () => void): () => void;
  /** Returns a text that differs between the database and a copy of it, if the database supports that. */
  identity?(): string;
  /** Copies the database before an upgrade or a restore, if the database supports that. Returns the copy's path. */
  keepCopy(before: number | 'restore'): Promise<string | undefined>;
  close(): Promise<void>;
}
