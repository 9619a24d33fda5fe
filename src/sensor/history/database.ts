import { closeSync, existsSync, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from 'better-sqlite3';
import { codeOf, Failure, messageOf } from '../../core/failure.js';
import { connect } from '../../store/sqlite/connect.js';

const FILE = 'history.db';
const VERSION = 1;

const SCHEMA = `
  create table blocks (id integer primary key, bucket integer not null, ends integer not null, lines blob not null);
  create index blocks_by_bucket on blocks (bucket, ends);
  create index blocks_by_end on blocks (ends);
  create table hits (
    domain text not null, client text not null, outcome text not null, type text, number integer not null,
    count integer not null, first integer not null, last integer not null, notedAt integer not null,
    unsent integer not null, unsentFirst integer not null,
    primary key (domain, client, outcome)
  ) without rowid;
  create index hits_unsent on hits (outcome) where unsent > 0;
  create index hits_by_number on hits (domain, number);
  create index hits_by_age on hits (notedAt);
  create table clients (client text primary key, host text, seenAt integer not null) without rowid;
  create table notes (name text primary key, value text not null) without rowid;
  pragma user_version = ${VERSION}`;

/** Without a directory, the database is in memory and lasts for one run. */
export function openHistory(directory: string | undefined): Database {
  const path = directory ? join(directory, FILE) : ':memory:';
  // The file is created first to set its mode, which SQLite copies to the WAL and shared-memory files.
  if (directory) closeSync(openSync(path, 'a', 0o600));
  return explaining(path, () => {
    const database = connect(path);
    database.exec('pragma auto_vacuum = full; pragma journal_mode = wal; pragma synchronous = full');
    database.exec(`pragma journal_size_limit = ${4 * 2 ** 20}; pragma cache_size = -4000; pragma secure_delete = fast`);
    if (versionOf(database, path) === 0) database.transaction(() => database.exec(SCHEMA))();
    return database;
  });
}

/**
 * Opens the history read-only, which is safe while the sensor runs. Returns undefined if the sensor keeps no history.
 */
export function readHistory(directory: string): Database | undefined {
  const path = join(directory, FILE);
  if (!existsSync(join(directory, 'state.json')))
    throw new Failure(
      `${directory} has no sensor's state that this user may read; give the --state that the sensor runs with (/var/lib/reefbell-sensor under systemd), or use sudo.`,
    );
  if (!existsSync(path)) return undefined;
  return explaining(path, () => {
    const database = connect(path, { readonly: true });
    return versionOf(database, path) > 0 ? database : undefined;
  });
}

export function removeHistory(directory: string): void {
  for (const ending of ['', '-wal', '-shm']) rmSync(join(directory, FILE + ending), { force: true });
}

/** Runs `work`, and turns SQLite's errors into messages that name the file and, if there is one, the remedy. */
export function explaining<Result>(path: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    const code = codeOf(error) ?? '';
    if (/^SQLITE_(?:CORRUPT|NOTADB)/.test(code))
      throw new Failure(`${path} is damaged; remove it to start a new history.`);
    throw code.startsWith('SQLITE_') ? new Failure(`${path} can't be used (${messageOf(error)}).`) : error;
  }
}

function versionOf(database: Database, path: string): number {
  const version = Number(database.pragma('user_version', { simple: true }));
  if (version > VERSION) throw new Failure(`${path} is from a newer Reefbell; install that version again.`);
  return version;
}
