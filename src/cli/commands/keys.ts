import type { Command } from 'commander';
import { operationCommand } from '../operation.js';
import { shownOnce, tableOf } from '../output.js';

function shown({ key, kind }: Record<'key' | 'kind', string>): string[] {
  const use = kind === 'list' ? 'Add it to a list address as ?token=...' : 'Send it as "Authorization: Bearer ...".';
  return shownOnce(key, `It is shown only now. ${use}`);
}

export function keysCommand(program: Command): void {
  const keys = program.command('keys').description('manage API keys, admin keys, manage keys and list tokens');
  operationCommand(keys, 'keys create', {}, (made) => [
    `Made the ${made.kind === 'list' ? 'list token' : `${made.kind} key`} ${made.id} for ${made.email} (${made.plan}${made.suspended ? ', suspended' : ''}):`,
    ...shown(made),
  ]);
  operationCommand(keys, 'keys list', {}, (all) =>
    tableOf(
      all,
      {
        id: 'id',
        account: 'email',
        key: 'hint',
        name: ({ name }) => name || null,
        status: ({ status, expires_at }) => (status === 'active' && expires_at ? `until ${expires_at}` : status),
        'last used': 'last_used_at',
      },
      'There are no keys yet.',
    ),
  );
  operationCommand(keys, 'keys rotate', { args: ['id'] }, (made) => [
    `Made ${made.id} in place of ${made.old_id}, which works until ${made.old_expires_at}:`,
    ...shown(made),
  ]);
  operationCommand(keys, 'keys rename', { args: ['id', 'name'] }, ({ id }) => [`Renamed ${id}.`]);
  operationCommand(keys, 'keys revoke', { args: ['id'] }, ({ id }) => [`Revoked ${id}.`]);
}
