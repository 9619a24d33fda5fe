import type { Kysely, RawBuilder } from 'kysely';
import type { Tables } from './tables.js';
import type { UnfiledSubjects } from './unfiled-subjects.js';

/** The words in which databases' table definitions differ. */
export interface SchemaWords {
  /** A 64-bit primary key that the table is ordered by. */
  rowId: string;
  /** Text that sorts by bytes, as JavaScript sorts ASCII. */
  text: string;
  /** Ends the definition of a table that should be stored in the order of its primary key. */
  clustered: string;
}

/** A way to run queries. All SQL outside a database's own folder is written against this, and runs on any. */
export interface Session {
  database: 'sqlite' | 'postgres';
  query: Kysely<Tables>;
  /** One for all the sessions of a store. */
  unfiled: UnfiledSubjects;
  /** Runs one of a few fixed reads, whose plan the database may keep. See prepared.ts. */
  repeat<Row>(text: string, values: unknown[]): Promise<Row[]>;
  /** The right side of an `in`, or a table with the column `value`, as one parameter however many values there are. */
  among<Value extends string | number>(values: readonly Value[]): RawBuilder<Value>;
  /** Writes rows in bulk. A row with the same primary key is replaced, or has only its `sum` column added to. */
  upsert<Table extends keyof Tables>(
    table: Table,
    rows: readonly Tables[Table][],
    sum?: keyof Tables[Table] & string,
  ): Promise<void>;
  /** Adds rows in bulk to a table of any version of the schema. */
  insert(table: string, rows: readonly object[]): Promise<void>;
  /**
   * Adds a row for each position in the lists of `own`, without an object for each. A column that has no list has its
   * value from `first`, which rises from row to row by the column's entry in `steps`, if there is one.
   */
  insertSeries<Table extends keyof Tables>(
    table: Table,
    first: Partial<Tables[Table]>,
    steps: { [Column in keyof Tables[Table]]?: number },
    own: { [Column in keyof Tables[Table]]?: readonly (string | number)[] },
  ): Promise<void>;
  hasTable(name: string): Promise<boolean>;
}

/** The seam between Reefbell and a database. As a session it reads what is committed. */
export interface Store extends Session {
  schemaWords: SchemaWords;
  /** One durable transaction. It holds the single write lock from before its first read. */
  write<Result>(work: (session: Session) => Promise<Result>): Promise<Result>;
  /** Reads the store as it is at one moment, while writers go on. */
  snapshot<Result>(work: (session: Session) => Promise<Result>): Promise<Result>;

  /** Where the database can tell of others' commits. Only a wake-up, which may be lost. Gives the way to stop. */
  listen?(wake: () => void): () => void;
  /** Differs between the database and a copy of it, where the database can tell. */
  identity?(): string;
  /** Keeps a copy from before an upgrade or a restore, where the database can. Gives the copy's place. */
  keepCopy(before: number | 'restore'): Promise<string | undefined>;
  close(): Promise<void>;
}
