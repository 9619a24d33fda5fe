import type { Command } from 'commander';
import { audit } from '../../access/audit.js';
import { Damaged } from '../../core/failure.js';
import { plural } from '../../core/text.js';
import { restoreKeeping } from '../../operations/restore/restore-keeping.js';
import { type CheckedBackup, checkBackup, refuseWhileServed, restore } from '../../store/backup/restore.js';
import { versionOf } from '../../store/migrate.js';
import { openStore, type StoreLocation } from '../../store/open.js';
import { setAside } from '../../store/sqlite/open.js';
import { commandActor, withIngest } from '../context.js';
import { print } from '../output.js';
import { withProgress } from '../progress.js';

const UNDONE =
  'Keys, tokens and passwords that were revoked or changed since the backup work again, and sources that were narrowed since are public again; restrict them once more.';

interface Restored {
  /** Where the copy of the replaced store was saved. */
  copy: string | undefined;
  /** The restrictions that were carried over. Undefined with --exact, or if the replaced store couldn't supply them. */
  kept: string[] | undefined;
}

export function restoreCommand(program: Command): void {
  program
    .command('restore')
    .description('replace the store with a backup; no server may run')
    .argument('<file>')
    .option('--exact', 'keep nothing of the present store, not even revocations: for recovery after a break-in')
    .action(run);
}

async function run(file: string, { exact }: { exact?: boolean }, command: Command): Promise<void> {
  const location = command.optsWithGlobals<StoreLocation>();
  const backup = await checkBackup(file);
  const { copy, kept } = await restoreAt(command, backup).catch(async (error: unknown) => {
    if (!(error instanceof Damaged)) throw error;
    const damaged = setAside(location.data);
    return { ...(await restoreAt(command, backup)), copy: damaged };
  });
  const { total_rows: rows, created_at } = backup;
  await withIngest(command, ({ store, clock }) =>
    audit(store, {
      accountId: null,
      at: clock(),
      actor: commandActor(command),
      action: 'restore',
      subject: `the backup of ${created_at}`,
    }),
  );
  const unknown = 'There was no readable store of this service here, so its changes since the backup are not known. ';
  const warning = kept ? undefined : (exact ? '' : unknown) + UNDONE;
  print(command, { file, rows, created_at, copy, kept: kept ?? [], warning }, [
    `Restored ${plural(rows, 'row')} from the backup of ${created_at}.`,
    ...(copy ? [`The store from before is at ${copy}.`] : []),
    ...(warning ? [warning] : keptLines(kept ?? [])),
  ]);
}

async function restoreAt(command: Command, backup: CheckedBackup): Promise<Restored> {
  const store = await openStore(command.optsWithGlobals<StoreLocation>());
  try {
    await refuseWhileServed(store, Date.now());
    const copy = (await versionOf(store)) > 0 ? await store.keepCopy('restore') : undefined;
    const kept = await withProgress(command, async (onProgress) => {
      const options = { clock: Date.now, onProgress };
      return command.opts().exact
        ? void (await restore(store, backup, options))
        : restoreKeeping(store, backup, options);
    });
    return { copy, kept };
  } finally {
    await store.close();
  }
}

function keptLines(kept: string[]): string[] {
  if (kept.length === 0) return ['Nothing had been revoked, rotated or narrowed since the backup.'];
  return ['These restrictions from after the backup were kept:', ...kept.map((what) => `  ${what}`)];
}
