import { sql } from 'kysely';
import { AUDIENCES } from '../../core/audience.js';
import { firstEdition } from '../../core/edition.js';
import { Failure } from '../../core/failure.js';
import type { Progress } from '../../core/progress.js';
import { nextSerial } from '../../core/serial.js';
import { type Clock, SECOND } from '../../core/time.js';
import { carryBouncers } from '../bouncers.js';
import { latestStamp, saveEditions } from '../editions.js';
import { isLeased, SERVER_LEASE } from '../leases.js';
import { addMark, dropMarksBefore, newTag } from '../marks.js';
import { applyMigrations, MIGRATIONS, type Migration, refuseNewer, tablesOf, versionOf } from '../migrate.js';
import { renewSerials } from '../serials.js';
import { readState, updateState } from '../state.js';
import type { Session, Store } from '../store.js';
import type { State } from '../tables/state.js';
import { BACKUP_VERSION, damaged, type Heading, type Page, readLines, type Trailer } from './file.js';

export type CheckedBackup = Heading & Trailer & { path: string };

/** Reads a backup to its end without touching any store. */
export async function checkBackup(path: string): Promise<CheckedBackup> {
  const tables = tablesOf(MIGRATIONS);
  let heading: Heading | undefined;
  let trailer: Trailer | undefined;
  let rows = 0;
  for await (const line of readLines(path)) {
    const value = (line ?? {}) as Partial<Heading & Page & Trailer>;
    if (!heading) heading = headingIn(value, path);
    else if (!trailer && isPage(value, tables)) rows += value.rows.length;
    else if (!trailer && value.total_rows === rows) trailer = { total_rows: rows };
    else throw damaged(path);
  }
  if (!heading || !trailer || rows === 0) throw damaged(path);
  return { ...heading, ...trailer, path };
}

function headingIn({ reefbell_backup, format, created_at }: Partial<Heading>, path: string): Heading {
  if (!reefbell_backup || !format || typeof created_at !== 'string') throw damaged(path);
  if (reefbell_backup > BACKUP_VERSION || format > MIGRATIONS.length)
    throw new Failure(`${path} is from a newer Reefbell; install that one to restore it.`);
  return { reefbell_backup, format, created_at };
}

/** The names of the table and its columns are checked strictly, because they are put into SQL statements. */
function isPage(value: Partial<Page>, tables: string[]): value is Page {
  const { table = '', columns, rows } = value;
  if (!tables.includes(table) || !Array.isArray(columns) || !Array.isArray(rows)) return false;
  return (
    columns.every((column) => /^\w+$/.test(column)) &&
    rows.every((row) => Array.isArray(row) && row.length === columns.length)
  );
}

export async function refuseWhileServed(session: Session, now: number): Promise<void> {
  if ((await session.hasTable('leases')) && (await isLeased(session, SERVER_LEASE, now)))
    throw new Failure(
      'A server is running on this store; stop every node first. One that was killed counts for 15 seconds more.',
    );
}

export interface RestoreOptions {
  clock: Clock;
  onProgress?: Progress;
  migrations?: readonly Migration[];
  /** Reads from the store that is about to be replaced, and returns a function to run on the restored store. */
  carryOver?(replaced: Session): Promise<(restored: Session) => Promise<void>>;
}

/** Replaces the store's contents with a backup, in one transaction. A backup from an older version is upgraded. */
export function restore(
  store: Store,
  backup: CheckedBackup,
  { clock, onProgress, migrations = MIGRATIONS, carryOver }: RestoreOptions,
): Promise<void> {
  return store.write(async (session) => {
    const version = await versionOf(session);
    refuseNewer(version, migrations.length);
    await refuseWhileServed(session, clock());
    // An older store is upgraded first, so that the code below needs to read only the current schema.
    if (version > 0) await applyMigrations(store, session, migrations, onProgress);
    const replaced = version > 0 ? { ...(await readState(session)), stamp: await latestStamp(session) } : undefined;
    const keepBouncers = replaced && (await carryBouncers(session, clock()));
    const finish = replaced && (await carryOver?.(session));

    for (const table of version > 0 ? ['migrations', ...tablesOf(migrations)] : [])
      await sql`drop table if exists ${sql.table(table)}`.execute(session.query);
    await applyMigrations(store, session, migrations.slice(0, backup.format));
    await loadRows(session, backup, onProgress);
    await applyMigrations(store, session, migrations, onProgress);
    await startNewHistory(session, replaced, clock());
    await keepBouncers?.(session);
    await finish?.(session);
  });
}

async function loadRows(session: Session, backup: CheckedBackup, onProgress: Progress | undefined): Promise<void> {
  let done = 0;
  for await (const line of readLines(backup.path)) {
    const { table, columns = [], rows = [] } = line as Partial<Page>;
    if (table)
      await session.insert(
        table,
        rows.map((row) => Object.fromEntries(columns.map((column, index) => [column, row[index]]))),
      );
    done += rows.length;
    onProgress?.('Restoring', done, backup.total_rows);
  }
  if (done !== backup.total_rows) throw damaged(backup.path);
}

/**
 * Makes all earlier cursors stale. The lists' Last-Modified dates and the zones' serials must rise, although their
 * contents go back in time.
 */
async function startNewHistory(
  session: Session,
  replaced: (State & { stamp: number }) | undefined,
  now: number,
): Promise<void> {
  const state = await readState(session);
  const epoch = newTag();
  await dropMarksBefore(session, state.head + 1);
  await addMark(session, { log: 'changes', seq: state.head, tag: epoch });
  const stamps = [await latestStamp(session), state.lastEditStamp, replaced?.stamp ?? 0, replaced?.lastEditStamp ?? 0];
  const stamp = Math.max(Math.floor(now / SECOND), Math.max(...stamps) + 1);
  await saveEditions(
    session,
    AUDIENCES.map((audience) => firstEdition(audience, stamp, state.head)),
  );
  const [own, other] = [nextSerial(state, now), nextSerial(replaced ?? state, now)];
  await updateState(session, {
    ...(other.serial > own.serial ? other : own),
    epoch,
    headTag: epoch,
    pendingTopics: 0,
    lastDateAdded: Math.max(state.lastDateAdded, replaced?.lastDateAdded ?? 0),
  });
  await renewSerials(session, now);
}
