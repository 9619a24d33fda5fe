import type { Command } from 'commander';
import type { OperationOutput } from '../../contract/admin/index.js';
import { describeDevice } from '../../core/alert.js';
import { plural } from '../../core/text.js';
import { operationCommand } from '../operation.js';
import { nextPage, tableOf } from '../output.js';

function total(counts: Record<string, number>): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}

function summaryLines({ month, sites, blocks, alerts }: OperationOutput<'alerts summary'>): string[] {
  const listed = (counts: Record<string, number>): string =>
    Object.entries(counts)
      .map(([kind, count]) => `${count.toLocaleString('en-US')} ${kind}`)
      .join(', ');
  return [
    `In ${month}`,
    `  Blocks: ${listed(blocks)}`,
    `  Alerts: ${listed(alerts)}`,
    '',
    ...tableOf(
      sites,
      {
        site: 'name',
        owner: ({ email }) => email ?? 'operator',
        blocks: (site) => total(site.blocks),
        alerts: (site) => total(site.alerts),
        uptime: ({ uptime }) => (uptime === null ? null : `${(100 * uptime).toFixed(1)}%`),
      },
      'There were no sensors.',
    ),
  ];
}

export function alertsCommand(program: Command): void {
  const alerts = program.command('alerts').description('see which sites asked for listed names');
  operationCommand(alerts, 'alerts list', { without: ['withheld'] }, (page) => [
    ...tableOf(
      page.data,
      {
        id: 'id',
        site: 'sensor_name',
        domain: ({ domain, domain_count = 0 }) => domain ?? `(${plural(domain_count, 'name')})`,
        type: 'type',
        outcome: 'outcome',
        lookups: 'count',
        clients: ({ client_count, devices }) =>
          devices.length > 0 && devices.length <= 3 ? devices.map(describeDevice).join(', ') : client_count,
        'last seen': 'last_seen',
      },
      'There are no such alerts.',
    ),
    ...nextPage(page),
  ]);
  for (const name of ['alerts close', 'alerts reopen'] as const)
    operationCommand(alerts, name, { args: ['id'] }, ({ domain, handled }) => [
      `The alert for ${domain ?? 'withheld names'} is ${handled ? 'handled' : 'open'}.`,
    ]);
  operationCommand(alerts, 'alerts mail', {}, ({ email, send }) => [`${email} has chosen "${send}".`]);
  const summary: Command = operationCommand(alerts, 'alerts summary', { args: ['month'] }, (output) =>
    summary.opts().csv ? output.csv.trimEnd().split('\r\n') : summaryLines(output),
  ).option('--csv', 'print it for a spreadsheet');
}
