import { sql } from 'kysely';
import { AUDIENCES } from '../../core/audience.js';
import { firstEdition } from '../../core/edition.js';
import { Failure } from '../../core/failure.js';
import type { Progress } from '../../core/progress.js';
import { jumpAfter } from '../../core/serial.js';
import { type Clock, SECOND } from '../../core/time.js';
import { saveEditions } from '../editions.js';
import { isLeased, SERVER_LEASE } from '../leases.js';
import { applyMigrations, MIGRATIONS, type Migration, refuseNewer, tablesOf, versionOf } from '../migrate.js';
import { newEpoch, readState, updateState } from '../state.js';
import type { Session, Store } from '../store.js';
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

/** The names end up in SQL. */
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

/** Puts a backup in place of all that the store has, in one transaction, and upgrades it if it is older. */
export function restore(
  store: Store,
  backup: CheckedBackup,
  {
    clock,
    onProgress,
    migrations = MIGRATIONS,
  }: { clock: Clock; onProgress?: Progress; migrations?: readonly Migration[] },
): Promise<void> {
  return store.write(async (session) => {
    const version = await versionOf(session);
    refuseNewer(version, migrations.length);
    await refuseWhileServed(session, clock());
    const replaced = version > 0 ? await highestStamp(session) : 0;
    const before = version > 0 ? await readState(session) : undefined;
    const replacedSerial = (before?.serialBase ?? 0) + (before?.head ?? 0);
    for (const table of version > 0 ? ['migrations', ...tablesOf(migrations)] : []) {
      await sql`drop table if exists ${sql.table(table)}`.execute(session.query);
    }

    await applyMigrations(store, session, migrations.slice(0, backup.format));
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
    await applyMigrations(store, session, migrations, onProgress);

    // A new epoch makes old cursors stale. Last-Modified and RPZ serials must rise although the list goes back.
    const { head, serialBase, lastDateAdded } = await readState(session);
    const stamp = Math.max(Math.floor(clock() / SECOND), (await highestStamp(session)) + 1, replaced + 1);
    await saveEditions(
      session,
      AUDIENCES.map((audience) => firstEdition(audience, stamp, head)),
    );
    await updateState(session, {
      epoch: newEpoch(),
      pendingTopics: 0,
      serialBase: Math.max(serialBase + jumpAfter(clock() - Date.parse(backup.created_at)), replacedSerial - head + 1),
      zonesFrom: head,
      lastDateAdded: Math.max(lastDateAdded, before?.lastDateAdded ?? 0),
    });
  });
}

/** Format 1 kept its stamp in the state. */
async function highestStamp({ query, hasTable }: Session): Promise<number> {
  const table = sql.table((await hasTable('editions')) ? 'editions' : 'state');
  return (await sql<{ stamp: number }>`select max(stamp) as stamp from ${table}`.execute(query)).rows[0]?.stamp ?? 0;
}
