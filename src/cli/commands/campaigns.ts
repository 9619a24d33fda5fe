import type { Command } from 'commander';
import type { OperationOutput } from '../../contract/admin/index.js';
import { plural } from '../../core/text.js';
import { operationCommand } from '../operation.js';
import { nameList, nextPage, tableOf } from '../output.js';

const DAYS_SHOWN = 10;

function campaignLines({
  id,
  pattern,
  type,
  size,
  audience,
  days,
  examples,
  families,
  related,
  matches,
}: OperationOutput<'campaigns show'>): string[] {
  return [
    `${pattern} (${id}) fits ${plural(size, 'site')} listed as ${type}. It is ${audience}.`,
    ...(families.length > 0 ? [`Families: ${families.join(', ')}`] : []),
    ...tableOf(days.slice(-DAYS_SHOWN), { day: 'day', added: 'added', size: 'size' }, ''),
    ...nameList('Examples,', examples),
    ...nameList(
      'Related,',
      related.map(({ domain, because }) => `${domain} (${because})`),
    ),
    ...nameList(
      'Unlisted but fitting,',
      matches.map(({ domain }) => domain),
    ),
  ];
}

export function campaignsCommand(program: Command): void {
  const campaigns = program.command('campaigns').description('see the patterns that listed names share');
  operationCommand(campaigns, 'campaigns list', { args: ['q'] }, (page) => [
    ...tableOf(
      page.data,
      { id: 'id', pattern: 'pattern', type: 'type', sites: 'size', audience: 'audience', unlisted: 'waiting' },
      'There are no such campaigns.',
    ),
    ...nextPage(page),
  ]);
  operationCommand(campaigns, 'campaigns show', { args: ['id'] }, campaignLines);
  operationCommand(campaigns, 'campaigns confirm', { args: ['id'] }, ({ domains, more }) => [
    ...(domains.length > 0 ? nameList('Listed', domains) : ['No such name was waiting.']),
    ...(more ? ['More names are waiting.'] : []),
  ]);
  operationCommand(campaigns, 'campaigns dismiss', { args: ['id'] }, ({ id, pattern }) => [
    `Dismissed ${pattern}. "reefbell campaigns restore ${id}" takes that back.`,
  ]);
  operationCommand(campaigns, 'campaigns dismissed', {}, (rows) =>
    tableOf(rows, { id: 'id', pattern: 'pattern', dismissed: 'dismissed_at' }, 'No campaign is dismissed.'),
  );
  operationCommand(campaigns, 'campaigns restore', { args: ['id'] }, ({ pattern }) => [
    `${pattern} can be learned again.`,
  ]);
  operationCommand(campaigns, 'campaigns learn', {}, (counts) => [
    `Learned ${plural(counts.public, 'campaign')} for the public audience, and ${counts.internal.toLocaleString('en-US')} for the internal audience.`,
  ]);
}
