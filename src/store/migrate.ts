import { sql } from 'kysely';
import { Failure } from '../core/failure.js';
import { first } from './migrations/001-first.js';
import { createState } from './state.js';
import type { SchemaWords, Session, Store } from './store.js';

/** Statements, separated by semicolons. A released migration is never edited. */
export type Migration = (words: SchemaWords) => string;

export const MIGRATIONS: readonly Migration[] = [first];

export interface Migrated {
  from: number;
  to: number;
  /** Where the store was copied before it was upgraded. */
  copy?: string;
}

/** Creates an empty store, and upgrades an older one only when asked to. All of it or none of it happens. */
export async function migrate(
  store: Store,
  { upgrade, now, migrations = MIGRATIONS }: { upgrade: boolean; now: number; migrations?: readonly Migration[] },
): Promise<Migrated> {
  const to = migrations.length;
  const from = await versionOf(store);
  if (from === to) return { from, to };
  refuseNewer(from, to);
  if (from > 0 && !upgrade) {
    throw new Failure(`This store is in format ${from}, older than this Reefbell's ${to}; run "reefbell migrate".`);
  }

  const copy = from > 0 ? await store.keepCopy(to) : undefined;
  await store.write(async (session) => {
    // Another process may have done the work while this one waited for the lock.
    const done = await applyMigrations(store, session, migrations);
    if (done === 0) await createState(session, now);
  });
  return { from, to, copy };
}

/** Runs those that the store hasn't had, and gives the version that it had. */
export async function applyMigrations(
  { schemaWords }: Store,
  session: Session,
  migrations: readonly Migration[],
): Promise<number> {
  const done = await versionOf(session);
  await sql`create table if not exists migrations (version bigint primary key)`.execute(session.query);
  for (const [index, migration] of migrations.slice(done).entries()) {
    for (const statement of migration(schemaWords).split(';')) await sql.raw(statement).execute(session.query);
    await session.upsert('migrations', [{ version: done + index + 1 }]);
  }
  return done;
}

export function refuseNewer(found: number, known: number): void {
  if (found > known)
    throw new Failure(
      `This store is in format ${found}, newer than this Reefbell's ${known}; install a newer Reefbell.`,
    );
}

/** Every table that any of them makes. */
export function tablesOf(migrations: readonly Migration[]): string[] {
  const text = migrations.map((migration) => migration({ rowId: '', text: '', clustered: '' })).join();
  return [...text.matchAll(/create table "?(\w+)/g)].map(([, name = '']) => name);
}

export async function versionOf({ query, hasTable }: Session): Promise<number> {
  if (!(await hasTable('migrations'))) return 0;
  const newest = await query.selectFrom('migrations').selectAll().orderBy('version', 'desc').executeTakeFirst();
  return newest?.version ?? 0;
}
