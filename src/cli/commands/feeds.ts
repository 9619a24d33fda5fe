import type { Command } from 'commander';
import { catalogueRecords, feedRecords } from '../../feeds/status.js';
import { unsubscribe } from '../../feeds/subscriptions.js';
import { withChange, withLedger } from '../context.js';
import { print, table } from '../output.js';
import { withProgress } from '../progress.js';
import { pullCommand } from './feeds-pull.js';
import { subscribeCommands } from './feeds-subscribe.js';
import { describeWithdrawal } from './sources.js';

export function feedsCommand(program: Command): void {
  const feeds = program.command('feeds').description('subscribe to threat lists, which the server keeps fresh');
  feeds.command('catalogue').description('show the known feeds and their terms').action(catalogue);
  subscribeCommands(feeds);
  pullCommand(feeds);
  feeds.command('list').description('show how each feed is doing').action(list);
  feeds.command('remove').description('stop a feed, and withdraw all its evidence').argument('<name>').action(remove);
}

function catalogue(_options: unknown, command: Command): void {
  const records = catalogueRecords();
  const rows = records.map(({ name, use, gives, terms, advice }) => [
    name,
    use,
    gives,
    `${terms.replace(/ \(http.*|\. Read .*/, '')}${advice ? `. ${advice}` : ''}`,
  ]);
  print(command, records, table(['name', 'use', 'gives', 'terms'], rows, ''));
}

async function list(_options: unknown, command: Command): Promise<void> {
  const records = await withLedger(command, feedRecords);
  const rows = records.map((feed) => {
    const state = feed.stale ? 'stale' : feed.last_error ? 'failing' : feed.last_good_pull ? 'fresh' : 'not pulled yet';
    return [
      feed.name,
      state,
      feed.last_good_pull,
      feed.interval,
      feed.entries,
      feed.held,
      feed.skipped,
      feed.last_error,
    ];
  });
  const headings = ['name', 'state', 'last good pull', 'every', 'entries', 'held', 'skipped', 'last error'];
  print(command, records, table(headings, rows, 'There are no feeds yet; try "reefbell feeds enable recommended".'));
}

async function remove(name: string, _options: unknown, command: Command): Promise<void> {
  const withdrawn = await withChange(
    command,
    (ledger) => withProgress((onProgress) => unsubscribe(ledger, name, { onProgress })),
    () => name,
  );
  print(command, { name, ...withdrawn }, [`Removed ${name}. ${describeWithdrawal(withdrawn)}`]);
}
