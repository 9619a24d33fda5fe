import type { Command } from 'commander';
import type { OperationOutput } from '../../contract/admin/index.js';
import { Failure } from '../../core/failure.js';
import { plural } from '../../core/text.js';
import { chooseFromCatalogue, TermsNeeded } from '../../feeds/subscriptions.js';
import { canAsk, confirm } from '../ask.js';
import { declare, operationCommand, run } from '../operation.js';
import { print, remark, tableOf } from '../output.js';
import { addSettings, CATALOGUE_SETTINGS, PULL_SETTINGS, SUBSCRIBE_SETTINGS } from '../settings.js';
import { type Summary, summaryLines } from '../summary.js';
import { describeWithdrawal } from './sources.js';

function describePull({ name, entries, changed, dropped }: OperationOutput<'feeds pull'>): string {
  const change =
    changed + dropped === 0
      ? 'unchanged'
      : `${changed.toLocaleString('en-US')} new or changed, ${dropped.toLocaleString('en-US')} dropped`;
  return `${name} has ${plural(entries, 'entry', 'entries')}: ${change}.`;
}

function feedLines(feeds: OperationOutput<'feeds list'>): string[] {
  return tableOf(
    feeds,
    {
      name: 'name',
      state: (feed) =>
        feed.stale ? 'stale' : feed.last_error ? 'failing' : feed.last_good_pull ? 'fresh' : 'not pulled yet',
      ...{
        audience: 'audience',
        'last good pull': 'last_good_pull',
        expires: 'expires_at',
        every: 'interval',
        confidence: 'confidence',
      },
      ...{
        entries: 'entries',
        unique: (feed) => (feed.counted ? feed.unique : 'not counted'),
        held: 'held',
        allowed: 'allowed',
        blocks: 'blocks',
        skipped: 'skipped',
        'last error': 'last_error',
      },
    },
    'There are no feeds yet; try "reefbell feeds enable recommended".',
  );
}

/** Runs the work. If a restricted feed's terms must be accepted first, shows them and tries again once they are. */
async function withTerms<Result>(command: Command, work: (accept_terms: boolean) => Promise<Result>): Promise<Result> {
  try {
    return await work(false);
  } catch (error) {
    if (!(error instanceof TermsNeeded)) throw error;
    remark(command, ...error.terms);
    if (command.opts().acceptTerms || (canAsk(command) && (await confirm('Do you accept them?')))) return work(true);
    throw error;
  }
}

function enableCommand(feeds: Command): void {
  const { command, input } = declare(feeds, 'feeds enable', { args: ['name'], without: ['header', 'pull'] });
  addSettings(command, [...SUBSCRIBE_SETTINGS, ...CATALOGUE_SETTINGS, ...PULL_SETTINGS]).option(
    '--no-pull',
    'leave the first pull to the server',
  );
  command.action(async (name: string, { header, pull }: { header?: string; pull: boolean }) => {
    const done = await withTerms(command, (accept_terms) =>
      run(command, 'feeds enable', { ...input(), header, pull, accept_terms }),
    );
    const isRestricted = chooseFromCatalogue(name).some(({ use }) => use === 'restricted');
    print(command, done, [
      `Enabled ${done.enabled.length > 1 ? plural(done.enabled.length, 'feed') : name}.`,
      ...done.pulls.flatMap((pulled) => ('error' in pulled ? [] : `  ${describePull(pulled)}`)),
      ...(isRestricted ? ['It may not be republished, so only the internal audience gets its names.'] : []),
    ]);
    const failed = done.pulls.filter((pulled) => 'error' in pulled);
    for (const { name: feed, error } of failed) remark(command, `The feed ${feed} was not updated. ${error}`);
    if (failed.length > 0)
      throw new Failure(
        `${plural(failed.length, 'pull')} failed; the feeds stay enabled, and the server will try again.`,
      );
  });
}

export function feedsCommand(program: Command): void {
  const feeds = program.command('feeds').description('subscribe to threat lists, which the server keeps fresh');
  operationCommand(feeds, 'feeds catalogue', {}, (entries) =>
    tableOf(
      entries,
      {
        name: 'name',
        use: 'use',
        gives: 'gives',
        terms: ({ terms, advice }) => `${terms.replace(/ \(http.*|\. Read .*/, '')}${advice ? `. ${advice}` : ''}`,
      },
      '',
    ),
  );
  enableCommand(feeds);

  const add = declare(feeds, 'feeds add', { args: ['name', 'url'], without: ['header'] });
  addSettings(add.command, SUBSCRIBE_SETTINGS).action(async (name: string, _url, { header }: { header?: string }) => {
    const added = await withTerms(add.command, (accept_terms) =>
      run(add.command, 'feeds add', { ...add.input(), header, accept_terms }),
    );
    print(add.command, added, [
      `Added ${name}. The server pulls it from now on; "reefbell feeds pull ${name}" does so at once.`,
    ]);
  });
  operationCommand(feeds, 'feeds set', { args: ['name'], negatable: ['recent_only', 'ignore_tlp'] }, (feed) =>
    feedLines([feed]),
  );

  addSettings(
    operationCommand(feeds, 'feeds pull', { args: ['name'] }, (pulled) => [
      describePull(pulled),
      ...(pulled.format ? summaryLines(pulled as Summary, pulled.name) : []),
    ]),
    PULL_SETTINGS,
  );
  operationCommand(feeds, 'feeds list', {}, feedLines);
  operationCommand(feeds, 'feeds remove', { args: ['name'] }, (removed) => [
    `Removed ${removed.name}. ${describeWithdrawal(removed)}`,
  ]);
}
