import type { Command } from 'commander';
import { Failure } from '../../core/failure.js';
import { excerpt, plural } from '../../core/text.js';
import type { Applied } from '../../feeds/apply.js';
import { existingFeed } from '../../feeds/subscriptions.js';
import { summaryRecord } from '../../ingest/summary.js';
import { withChange } from '../context.js';
import { print } from '../output.js';
import { withProgress } from '../progress.js';
import { addSettings, PULL_SETTINGS } from '../settings.js';
import { summaryLines } from '../summary.js';

export function pullCommand(feeds: Command): void {
  addSettings(feeds.command('pull'), PULL_SETTINGS)
    .description('pull a feed now; a bad pull changes nothing')
    .argument('<name>')
    .option('--force', 'read it even if it has not changed, and accept the loss of more than half')
    .action(run);
}

export function describePull(name: string, { entries, changed, dropped }: Applied): string {
  const change =
    changed + dropped === 0
      ? 'unchanged'
      : `${changed.toLocaleString('en-US')} new or changed, ${dropped.toLocaleString('en-US')} dropped`;
  return `${name} has ${plural(entries, 'entry', 'entries')}: ${change}.`;
}

export function pullJson({ summary, entries, changed, dropped }: Applied): object {
  return { published: 0, ...(summary && summaryRecord(summary)), entries, changed, dropped };
}

async function run(
  name: string,
  { force, feedTimeout }: { force?: boolean; feedTimeout: number },
  command: Command,
): Promise<void> {
  const { pullFeed } = await import('../../feeds/pull.js');
  const applied = await withChange(
    command,
    async (ledger) => {
      await existingFeed(ledger.store, name);
      return withProgress((onProgress) => pullFeed(ledger, name, { force, timeout: feedTimeout, onProgress })).catch(
        (error: unknown) => {
          throw error instanceof Failure
            ? new Failure(`The feed ${excerpt(name)} was not updated. ${error.message}`)
            : error;
        },
      );
    },
    () => name,
  );
  print(command, { name, ...pullJson(applied) }, [
    describePull(name, applied),
    ...(applied.summary ? summaryLines(applied.summary) : []),
  ]);
}
