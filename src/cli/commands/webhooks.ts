import type { Command } from 'commander';
import type { OperationOutput } from '../../contract/admin/index.js';
import { Failure } from '../../core/failure.js';
import { declare, operationCommand, run } from '../operation.js';
import { print, tableOf } from '../output.js';

function stateOf({ enabled, failing_since, last_error }: OperationOutput<'webhooks list'>[number]): string {
  if (!enabled) return 'off';
  return failing_since ? `failing since ${failing_since}` : last_error ? 'on, but the last attempt failed' : 'on';
}

function detailLines(webhook: OperationOutput<'webhooks show'>): string[] {
  const { id, url, events, style, secret, old_secret_until, disabled_reason, warning, next_attempt_at } = webhook;
  return [
    `${id} to ${url}: ${stateOf(webhook)}`,
    `  Events:  ${events.join(', ')}, as ${style}`,
    ...(webhook.kind ? [`  Kinds:  ${webhook.kind.join(', ')}`] : []),
    `  Secret: ${secret}`,
    ...(old_secret_until ? [`  The old secret signs too until ${old_secret_until}.`] : []),
    ...(next_attempt_at ? [`  The next attempt is at ${next_attempt_at}.`] : []),
    ...(disabled_reason ? [`  ${disabled_reason} "reefbell webhooks set ${id} --enabled" turns it on.`] : []),
    ...(warning ? [`  Warning: ${warning}`] : []),
    '',
    ...tableOf(
      webhook.deliveries,
      { time: 'time', type: 'type', status: 'status', ms: 'duration_ms', error: 'error' },
      `Nothing has been sent yet; "reefbell webhooks test ${id}" sends a test.`,
    ),
  ];
}

export function webhooksCommand(program: Command): void {
  const webhooks = program.command('webhooks').description('send threats and alerts to a program or a chat');
  operationCommand(webhooks, 'webhooks add', { args: ['url'] }, detailLines);
  operationCommand(webhooks, 'webhooks list', {}, (all) =>
    tableOf(
      all,
      {
        id: 'id',
        name: 'name',
        to: 'url',
        owner: ({ email }) => email ?? 'operator',
        events: ({ events }) => events.join(','),
        state: stateOf,
      },
      'There are no webhooks yet; "reefbell webhooks add URL" makes one.',
    ),
  );
  operationCommand(webhooks, 'webhooks show', { args: ['id'] }, detailLines);
  operationCommand(webhooks, 'webhooks set', { args: ['id'], negatable: ['enabled'] }, detailLines);
  const { command, input } = declare(webhooks, 'webhooks test', { args: ['id'] });
  command.action(async () => {
    const delivery = await run(command, 'webhooks test', input());
    if (!delivery.delivered) throw new Failure(`The test was not delivered. ${delivery.error}`);
    print(command, delivery, [`Delivered: it answered ${delivery.status} in ${delivery.duration_ms} ms.`]);
  });
  operationCommand(webhooks, 'webhooks rotate', { args: ['id'] }, detailLines);
  operationCommand(webhooks, 'webhooks remove', { args: ['id'] }, ({ id }) => [`Removed ${id}.`]);
}
