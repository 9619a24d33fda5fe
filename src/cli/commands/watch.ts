import type { Command } from 'commander';
import type { MatchRecord } from '../../contract/admin/watches.js';
import { plural } from '../../core/text.js';
import { operationCommand } from '../operation.js';
import { nameList, nextPage, tableOf } from '../output.js';

function matchLines(matches: readonly MatchRecord[], whenEmpty: string): string[] {
  return tableOf(
    matches,
    {
      name: ({ domain, url }) => url ?? domain,
      watched: 'watched',
      listed: ({ listed }) => (listed ? 'yes' : 'no'),
      source: 'source',
      'first seen': 'first_seen',
      why: 'reason',
    },
    whenEmpty,
  );
}

export function watchCommand(program: Command): void {
  const watch = program.command('watch').description('find imitations of your domains');
  operationCommand(watch, 'watch add', { args: ['domain'] }, ({ domain, retracted, matches, more }) => [
    `Watching ${domain}.`,
    ...nameList('Retracted', retracted),
    ...matchLines(matches, 'No known name imitates it.'),
    ...(more ? ['There are more: "reefbell watch matches" shows them all.'] : []),
  ]);
  operationCommand(watch, 'watch list', {}, (watched) =>
    watched.length > 0
      ? watched.map(({ domain, skipped_today: skipped }) =>
          skipped > 0 ? `${domain} (${plural(skipped, 'candidate')} skipped today, past the daily limit)` : domain,
        )
      : ['No domain is watched.'],
  );
  operationCommand(watch, 'watch remove', { args: ['domain'] }, ({ domain }) => [`${domain} is no longer watched.`]);
  operationCommand(watch, 'watch matches', { args: ['watched'] }, ({ data, next, more }) => [
    ...matchLines(data, 'There are no such matches.'),
    ...nextPage({ next: more ? next : null }),
  ]);
  operationCommand(watch, 'watch evidence', { args: ['name'] }, ({ text }) => text.trimEnd().split('\n'));
  operationCommand(watch, 'watch own', { args: ['domain'] }, ({ domain }) => [
    `${domain} and its subdomains are marked as your own.`,
  ]);
  operationCommand(watch, 'watch disown', { args: ['domain'] }, ({ domain }) => [
    `${domain} is no longer marked as your own.`,
  ]);
  operationCommand(watch, 'watch owned', {}, (names) =>
    names.length > 0 ? names.map(({ domain }) => domain) : ['No name is marked as your own.'],
  );
}
