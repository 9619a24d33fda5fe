import type { Command } from 'commander';
import type { OperationOutput } from '../../contract/admin/index.js';
import { plural } from '../../core/text.js';
import { operationCommand } from '../operation.js';
import { nextPage, tableOf } from '../output.js';

export function overviewCommand(program: Command): void {
  operationCommand(program, 'overview', {}, ({ active, review, feeds, sensors }) => [
    `${plural(active, 'active threat')}.`,
    `In review: ${plural(review.appeals, 'appeal')}, ${plural(review.doubted, 'doubted listing')}, ${plural(review.held, 'held name')} and ${plural(review.hints, 'hint')}.`,
    `${plural(feeds.all, 'feed')}, of which ${feeds.failing} failing or stale.`,
    `${plural(sensors.all, 'sensor')}, of which ${sensors.pending} waiting for approval and ${sensors.unwell} silent or reading nothing.`,
  ]);
}

export function threatsCommand(program: Command): void {
  operationCommand(program, 'threats', { args: ['q'] }, (page) => [
    ...tableOf(
      page.data,
      {
        domain: 'domain',
        type: 'type',
        family: ({ context }) => context.families[0] ?? null,
        confidence: 'confidence',
        status: 'status',
        listed: 'timestamp',
      },
      'No threat matches.',
    ),
    ...nextPage(page),
  ]);
}

export function logLines(page: OperationOutput<'log'>): string[] {
  return [
    ...tableOf(page.data, { when: 'at', who: 'actor', action: 'action', on: 'subject' }, 'Nothing matches.'),
    ...nextPage(page),
  ];
}

export function logCommand(program: Command): void {
  operationCommand(program, 'log', { args: ['q'] }, logLines);
}
