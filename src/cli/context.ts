import type { Command } from 'commander';
import { audit } from '../access/audit.js';
import { Ledger } from '../ingest/transaction.js';
import { type Migrated, migrate } from '../store/migrate.js';
import { openStore, type StoreLocation } from '../store/open.js';
import type { Store } from '../store/store.js';
import { policyOf } from './settings.js';

export async function openMigrated(command: Command, upgrade: boolean): Promise<{ store: Store; migrated: Migrated }> {
  const store = await openStore(command.optsWithGlobals<StoreLocation>());
  try {
    return { store, migrated: await migrate(store, { upgrade, now: Date.now() }) };
  } catch (error) {
    await store.close();
    throw error;
  }
}

/** Runs a command's work on the store, which it shares with the server if one is running. */
export async function withLedger<Result>(command: Command, work: (ledger: Ledger) => Promise<Result>): Promise<Result> {
  const { store } = await openMigrated(command, false);
  try {
    return await work(new Ledger(store, policyOf(command), Date.now));
  } finally {
    await store.close();
  }
}

/** The same for work that changes something, which goes into the log of who changed what. */
export function withChange<Result>(
  command: Command,
  work: (ledger: Ledger) => Promise<Result>,
  subjectOf: (result: Result) => string,
): Promise<Result> {
  const names = command.parent?.parent ? `${command.parent.name()} ${command.name()}` : command.name();
  const action = command.opts().remove ? `${names} --remove` : names;
  const user = process.env.SUDO_USER ?? process.env.USER ?? process.env.USERNAME;
  return withLedger(command, async (ledger) => {
    const result = await work(ledger);
    const actor = `command line${user ? ` (${user})` : ''}`;
    await audit(ledger.store, { at: ledger.clock(), actor, action, subject: subjectOf(result) });
    return result;
  });
}
