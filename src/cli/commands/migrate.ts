import type { Command } from 'commander';
import { openMigrated } from '../context.js';
import { print } from '../output.js';

export function migrateCommand(program: Command): void {
  program.command('migrate').description('upgrade the store to this version, keeping a copy from before').action(run);
}

async function run(_options: unknown, command: Command): Promise<void> {
  const { store, migrated } = await openMigrated(command, true);
  await store.close();
  const { from, to, copy } = migrated;
  const done =
    from === to
      ? 'The store is up to date, in'
      : from === 0
        ? 'Made an empty store in'
        : `Upgraded the store from format ${from} to`;
  print(command, migrated, [`${done} format ${to}.`, ...(copy ? [`A copy from before is at ${copy}.`] : [])]);
}
