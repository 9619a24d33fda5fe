import { sql } from 'kysely';
import { Failure } from '../core/failure.js';
import type { Progress } from '../core/progress.js';
import { first } from './migrations/001-first.js';
import { audiences } from './migrations/002-audiences.js';
import { feeds } from './migrations/003-feeds.js';
import { verdicts } from './migrations/004-verdicts.js';
import { operations } from './migrations/005-operations.js';
import { profiles } from './migrations/006-profiles.js';
import { alerts } from './migrations/007-alerts.js';
import { webhooks } from './migrations/008-webhooks.js';
import { sharing } from './migrations/009-sharing.js';
import { freshness } from './migrations/010-freshness.js';
import { principals } from './migrations/011-principals.js';
import { history } from './migrations/012-history.js';
import { peers } from './migrations/013-peers.js';
import { kinds } from './migrations/014-kinds.js';
import { resolver } from './migrations/015-resolver.js';
import { teams } from './migrations/016-teams.js';
import { earlyWarning } from './migrations/017-early-warning.js';
import { firstDay } from './migrations/018-first-day.js';
import { createState } from './state.js';
import type { SchemaWords, Session, Store } from './store.js';

/** SQL statements separated by semicolons, or a function for work that SQL can't do. Progress is counted in steps. */
export type MigrationStep = string | ((session: Session) => Promise<void>);
/** A released migration is never edited. */
export type Migration = (words: SchemaWords) => MigrationStep | MigrationStep[];

export const MIGRATIONS: readonly Migration[] = [
  first,
  audiences,
  feeds,
  verdicts,
  operations,
  profiles,
  alerts,
  webhooks,
  sharing,
  freshness,
  principals,
  history,
  peers,
  kinds,
  resolver,
  teams,
  earlyWarning,
  firstDay,
];

export interface MigrateOptions {
  upgrade: boolean;
  now: number;
  migrations?: readonly Migration[];
  onProgress?: Progress;
}

export interface Migrated {
  from: number;
  to: number;
  /** Where the store was copied before it was upgraded. */
  copy?: string;
}

/** Sets up an empty store, or upgrades an older one if the caller allows that. The work is one transaction. */
export async function migrate(
  store: Store,
  { upgrade, now, migrations = MIGRATIONS, onProgress }: MigrateOptions,
): Promise<Migrated> {
  const to = migrations.length;
  const from = await versionOf(store);
  if (from === to) return { from, to };
  refuseNewer(from, to);
  if (from > 0 && !upgrade) {
    throw new Failure(`This store is in format ${from}, older than this Reefbell's ${to}; run "reefbell migrate".`);
  }

  if (from > 0) onProgress?.('Upgrading the store', 0);
  const copy = from > 0 ? await store.keepCopy(to) : undefined;
  await store.write(async (session) => {
    // Another process may have done the work while this one waited for the lock.
    const done = await applyMigrations(store, session, migrations, from > 0 ? onProgress : undefined);
    if (done === 0) await createState(session, now);
  });
  return { from, to, copy };
}

/** Runs the migrations that the store hasn't had yet, and returns the store's version from before. */
export async function applyMigrations(
  { schemaWords }: Store,
  session: Session,
  migrations: readonly Migration[],
  onProgress?: Progress,
): Promise<number> {
  const done = await versionOf(session);
  await sql`create table if not exists migrations (version bigint primary key)`.execute(session.query);
  for (const [index, migration] of migrations.slice(done).entries()) {
    const steps = [migration(schemaWords)].flat();
    for (const [at, step] of steps.entries()) {
      if (typeof step !== 'string') await step(session);
      else for (const statement of step.split(';')) await sql.raw(statement).execute(session.query);
      onProgress?.(`Upgrading the store to format ${done + index + 1}, step`, at + 1, steps.length);
    }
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

/** Returns the names of all the tables that the given migrations create. */
export function tablesOf(migrations: readonly Migration[]): string[] {
  const text = migrations.flatMap((migration) => migration({ rowId: '', text: '', clustered: '' })).join();
  return [...text.matchAll(/create table "?(\w+)/g)].map(([, name = '']) => name);
}

export async function versionOf({ query, hasTable }: Session): Promise<number> {
  if (!(await hasTable('migrations'))) return 0;
  const newest = await query.selectFrom('migrations').selectAll().orderBy('version', 'desc').executeTakeFirst();
  return newest?.version ?? 0;
}
