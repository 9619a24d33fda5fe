import type { Command } from 'commander';
import { operationCommand } from '../operation.js';
import { shownOnce, tableOf } from '../output.js';
import { describeWithdrawal } from './sources.js';

function shown({ id, token }: Record<'id' | 'token', string>): string[] {
  return shownOnce(
    token,
    'It is shown only now. On the machine that has the logs:',
    `  reefbell sensor --server URL --token ${token} --state ./sensor-${id} FILE...`,
  );
}

export function sensorsCommand(program: Command): void {
  const sensors = program.command('sensors').description('manage the sensors that report to this service');
  operationCommand(sensors, 'sensors add', { args: ['name'] }, (made) => [
    `Made the sensor ${made.name} (${made.id}), with the token:`,
    ...shown(made),
  ]);
  operationCommand(sensors, 'sensors list', {}, (all) =>
    tableOf(
      all,
      {
        id: 'id',
        name: 'name',
        owner: ({ email }) => email ?? 'operator',
        status: 'status',
        health: 'health',
        'last heard': 'last_heard_at',
        lines: 'lines_read',
        understood: 'lines_understood',
      },
      'There are no sensors yet; "reefbell sensors add NAME" makes one.',
    ),
  );
  operationCommand(sensors, 'sensors approve', { args: ['id'] }, ({ name, id }) => [`Approved ${name} (${id}).`]);
  operationCommand(sensors, 'sensors set', { args: ['id'] }, ({ name, id, hourly_listings }) => [
    `${name} (${id}) may now cause ${hourly_listings} listings an hour.`,
  ]);
  operationCommand(sensors, 'sensors tie', { args: ['id', 'profile'] }, ({ name, id, profile }) => [
    `${name} (${id}) now matches the list of ${profile ?? 'its account'}.`,
  ]);
  operationCommand(sensors, 'sensors rotate', { args: ['id'] }, (made) => [
    `The old token of ${made.name} (${made.id}) no longer works. The new one:`,
    ...shown(made),
  ]);
  operationCommand(sensors, 'sensors revoke', { args: ['id'] }, (revoked) => [
    `Revoked ${revoked.name} (${revoked.id}). ${describeWithdrawal(revoked)}`,
  ]);
}
