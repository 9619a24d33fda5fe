import type { Command } from 'commander';
import { madeLines } from '../made-lines.js';
import { operationCommand } from '../operation.js';
import { tableOf } from '../output.js';
import { detailLines } from './profiles.js';

export function customersCommand(program: Command): void {
  const customers = program.command('customers').description("manage a provider's customers");
  operationCommand(customers, 'customers list', { args: ['email'] }, (all) =>
    tableOf(
      all,
      {
        customer: 'email',
        name: 'name',
        provider: 'provider',
        'open alerts': 'open_alerts',
        urgent: 'urgent_alerts',
        'silent sensors': 'silent_sensors',
        'resolvers behind': 'resolvers_behind',
      },
      'There are no customers yet.',
    ),
  );
  operationCommand(customers, 'customers add', { args: ['email', 'customer'] }, ({ email, profile }) => [
    `Made the customer ${email}, with this profile:`,
    '',
    ...detailLines(profile),
  ]);
  operationCommand(customers, 'customers remove', { args: ['customer'] }, ({ email, deleted, made }) => [
    deleted ? `Deleted ${email}.` : `${email} has an owner of its own, so it goes on without a provider, on Free.`,
    ...madeLines(made),
  ]);
}
