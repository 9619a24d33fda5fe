import type { Command } from 'commander';
import type { OperationOutput } from '../../contract/admin/index.js';
import { UNLIMITED } from '../../core/plans.js';
import { madeLines } from '../made-lines.js';
import { operationCommand } from '../operation.js';
import { tableOf } from '../output.js';
import { addSettings, LINK_SETTINGS } from '../settings.js';
import { logLines } from './views.js';

function lines(accounts: OperationOutput<'accounts list'>): string[] {
  const limit = (most: number | null): string | number | null => (most === UNLIMITED ? 'unlimited' : most);
  return tableOf(
    accounts,
    {
      account: 'email',
      plan: 'plan',
      audience: 'audience',
      'a minute': (account) => limit(account.per_minute),
      'a day': (account) => limit(account.per_day),
      streams: (account) => limit(account.streams),
      provider: 'provider',
      status: ({ suspended, operator, has_account }) =>
        suspended ? 'suspended' : operator ? 'operator' : has_account ? 'active' : 'sign-in only',
    },
    'There are no accounts yet.',
  );
}

export function accountsCommand(program: Command): void {
  const accounts = program.command('accounts').description('manage accounts and their plans');
  operationCommand(accounts, 'accounts set', { args: ['email'], negatable: ['operator'] }, (account) => [
    ...lines([account]),
    ...madeLines(account.made),
  ]);
  addSettings(
    operationCommand(accounts, 'accounts invite', { args: ['email'] }, ({ email, link }) => [
      `Give this link to ${email}. It works once, within 7 days:`,
      '',
      `  ${link}`,
    ]),
    LINK_SETTINGS,
  );
  operationCommand(accounts, 'accounts list', {}, lines);
  operationCommand(
    accounts,
    'accounts settings',
    { args: ['email'], negatable: ['require_second_factor'] },
    (account) => [
      `${account.email} ${account.requires_second_factor ? 'requires' : "doesn't require"} a second factor of its people.`,
    ],
  );
  operationCommand(accounts, 'accounts log', { args: ['email'] }, logLines);
  operationCommand(accounts, 'accounts usage', { args: ['email'] }, (days) =>
    tableOf(days, { day: ({ start }) => start.slice(0, 10), 'live requests': 'live', 'test requests': 'test' }, ''),
  );
}

export function invitationsCommand(program: Command): void {
  const invitations = program.command('invitations').description('see or withdraw one-time links');
  operationCommand(invitations, 'invitations list', {}, (open) =>
    tableOf(
      open,
      {
        id: 'id',
        for: 'email',
        gives: ({ operator, role, account }) => (role ? `${role} of ${account}` : operator ? 'operator' : 'a password'),
        until: 'expires_at',
      },
      'No invitation is open.',
    ),
  );
  operationCommand(invitations, 'invitations withdraw', { args: ['id'] }, ({ id }) => [`Withdrew ${id}.`]);
}
