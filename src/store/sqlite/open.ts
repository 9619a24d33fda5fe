import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type Database from 'better-sqlite3';
import { causeOf, Failure } from '../../core/failure.js';
import { Mutex } from '../../core/mutex.js';
import type { Session, Store } from '../store.js';
import { UnfiledSubjects } from '../unfiled-subjects.js';
import { connect } from './connect.js';
import { explainFault } from './faults.js';
import { sqliteSession } from './session.js';
import { takeInTurn, whenFree } from './write-lock.js';

const FILE = 'reefbell.db';

/** Opens, or creates, the store in a data directory. */
export async function openSqlite(directory: string): Promise<Store> {
  const file = join(resolve(directory), FILE);
  try {
    makeDirectory(dirname(file));
    accessSync(dirname(file), constants.W_OK);
    // Closing any descriptor of a file drops this process's SQLite locks on it, so an existing file isn't opened here.
    if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600));
  } catch (error) {
    throw new Failure(`The data directory ${directory} can't be used (${causeOf(error)}); choose another with --data.`);
  }
  try {
    const writer = connect(file, { timeout: 0 });
    await whenFree(() => writer.exec('pragma journal_mode = wal; pragma synchronous = full')).catch(
      (error: unknown) => {
        writer.close();
        throw error;
      },
    );
    // With fewer checkpoints, a page that changes often is written back fewer times. The WAL file grows to 16 MB.
    writer.exec(
      `pragma wal_autocheckpoint = 4000; pragma journal_size_limit = ${64 << 20}; pragma temp_store = memory`,
    );
    return sqliteStore(file, writer, connect(file, { timeout: 10_000 }).exec('pragma query_only = on'));
  } catch (error) {
    throw explainFault(error, file);
  }
}

/** Renames a damaged store so that it is out of the way, and returns its new path. */
export function setAside(directory: string): string {
  const file = join(resolve(directory), FILE);
  const aside = unusedName(`${file}.damaged`);
  for (const ending of ['', '-wal', '-shm']) if (existsSync(file + ending)) renameSync(file + ending, aside + ending);
  return aside;
}

/** Finds a path that doesn't exist yet. An earlier copy is never overwritten, because it may be the only good one. */
function unusedName(path: string, count: number = 1): string {
  const name = count === 1 ? path : `${path}.${count}`;
  return existsSync(name) ? unusedName(path, count + 1) : name;
}

export function openMemory(): Store {
  const database = connect(':memory:');
  return sqliteStore('in memory', database, database);
}

/** Node's recursive mkdir never returns on some virtual file systems. */
function makeDirectory(path: string): void {
  if (existsSync(path)) return;
  makeDirectory(dirname(path));
  try {
    mkdirSync(path, { mode: 0o700 });
  } catch (error) {
    if (!existsSync(path)) throw error;
  }
}

function sqliteStore(file: string, writer: Database.Database, reader: Database.Database): Store {
  const explain = (error: unknown): unknown => explainFault(error, file);
  const unfiled = new UnfiledSubjects();
  const writing = sqliteSession(writer, explain, unfiled);
  const reading = sqliteSession(reader, explain, unfiled);
  const writes = new Mutex();

  async function transact<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    try {
      await takeInTurn(file, () => writer.exec('begin immediate'));
      const result = await work(writing);
      writer.exec('commit');

      return result;
    } catch (error) {
      if (writer.inTransaction) writer.exec('rollback');
      throw explain(error);
    }
  }

  return {
    ...reading,
    schemaWords: { rowId: 'integer primary key', text: 'text', clustered: 'without rowid' },

    write: (work) => writes.run(() => transact(work)),
    writeAlone: (table, row) => writes.run(() => transact((session) => session.upsert(table, [row]))),

    async snapshot(work) {
      // A store in memory is small, so it is copied. A slow reader then doesn't hold up any writer.
      const own =
        reader === writer
          ? connect(await writes.run(async () => writer.serialize()))
          : connect(file, { readonly: true, timeout: 10_000 });
      own.exec('begin');
      return work(sqliteSession(own, explain, unfiled)).finally(() => own.close());
    },

    identity(): string {
      const stats = statSync(file, { bigint: true, throwIfNoEntry: false });
      return stats ? `${stats.ino} ${stats.birthtimeNs}` : '';
    },

    async keepCopy(before): Promise<string> {
      const copy = unusedName(`${file}.before-${before}`);
      closeSync(openSync(copy, 'w', 0o600));
      await reader.backup(copy).catch((error: unknown) => {
        rmSync(copy, { force: true });
        throw explain(error);
      });
      return copy;
    },

    async close(): Promise<void> {
      await writes.run(() => undefined);
      reader.close();
      writer.close();
    },
  };
}
