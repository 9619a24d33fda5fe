import type { Command } from 'commander';
import { plural } from '../../core/text.js';
import { operationCommand } from '../operation.js';
import { tableOf } from '../output.js';

export function describeWithdrawal({ evidence, retracted }: Record<'evidence' | 'retracted', number>): string {
  return `Withdrew its evidence on ${plural(evidence, 'subject')}, which retracted ${plural(retracted, 'threat')}.`;
}

export function sourcesCommand(program: Command): void {
  const sources = program.command('sources').description('see where the evidence comes from, or withdraw a source');
  operationCommand(sources, 'sources list', {}, (all) =>
    tableOf(
      all,
      { name: 'name', kind: 'kind', audience: 'audience', trust: 'trust', entries: 'entries', since: 'created_at' },
      'There are no sources yet; "reefbell import" adds one.',
    ),
  );
  operationCommand(sources, 'sources set', { args: ['name'] }, ({ name, audience, marked }) => [
    `${name} is now ${audience}.${marked && audience === 'public' ? ' Its entries with a TLP marking stay internal.' : ''}`,
  ]);
  operationCommand(sources, 'sources remove', { args: ['name'] }, (removed) => [
    `Removed ${removed.name}. ${describeWithdrawal(removed)}`,
  ]);
}
