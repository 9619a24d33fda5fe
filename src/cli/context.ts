import type { Command } from 'commander';
import { createIngest, type Ingest } from '../ingest/ingest.js';
import { settleSources } from '../ingest/sources.js';
import { judgeUnjudged } from '../ingest/sweep.js';
import { type Migrated, migrate } from '../store/migrate.js';
import { openStore, type StoreLocation } from '../store/open.js';
import type { Store } from '../store/store.js';
import { upgradeProgress } from './progress.js';
import { givenPolicy } from './settings.js';
import { terminalOf } from './terminal.js';

export async function openMigrated(command: Command, upgrade: boolean): Promise<{ store: Store; migrated: Migrated }> {
  const store = await openStore(command.optsWithGlobals<StoreLocation>());
  try {
    const onProgress = upgradeProgress(command);
    const migrated = await migrate(store, { upgrade, now: Date.now(), onProgress });
    // After an upgrade, some sources' evidence may need scoring again. If that is interrupted, the server finishes it.
    if (migrated.from < migrated.to) await settleSources(createIngest(store, Date.now), { onProgress });
    if (upgrade) await judgeUnjudged(createIngest(store, Date.now), { onProgress });
    return { store, migrated };
  } catch (error) {
    await store.close();
    throw error;
  }
}

/** Runs a command's work on the store, which it shares with the server if one is running. */
export async function withIngest<Result>(command: Command, work: (ingest: Ingest) => Promise<Result>): Promise<Result> {
  const { store } = await openMigrated(command, false);
  try {
    return await work(createIngest(store, Date.now, givenPolicy(command)));
  } finally {
    await store.close();
  }
}

export function commandActor(command: Command): string {
  const { SUDO_USER, USER, USERNAME } = terminalOf(command).env;
  const user = SUDO_USER ?? USER ?? USERNAME;
  return `command line${user ? ` (${user})` : ''}`;
}
