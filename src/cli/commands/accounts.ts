import { type Command, Option } from 'commander';
import { accountRecord, describeChanges, existingAccount, limitsOf, saveAccount } from '../../access/accounts.js';
import { PLANS, type Plan, UNLIMITED } from '../../core/plans.js';
import { allAccounts } from '../../store/accounts.js';
import type { Account } from '../../store/tables.js';
import { withChange, withLedger } from '../context.js';
import { print, table } from '../output.js';
import { oneOf, type Reader, wholeNumber } from '../values.js';
import { inviteCommand } from './accounts-invite.js';

interface SetOptions {
  plan?: Plan;
  perMinute?: number;
  perDay?: number;
  streams?: number;
  suspend?: boolean;
  resume?: boolean;
}

const limit: Reader<number> = (text) => (text === 'unlimited' ? UNLIMITED : wholeNumber(1, UNLIMITED)(text));

export function accountsCommand(program: Command): void {
  const accounts = program.command('accounts').description('manage accounts and their plans');
  accounts
    .command('set')
    .description('change an account; a new plan drops the limits set for the old one')
    .argument('<email>')
    .option('--plan <plan>', PLANS.join(', '), oneOf(PLANS))
    .option('--per-minute <n>', 'requests a minute, or "unlimited"', limit)
    .option('--per-day <n>', 'requests a day, or "unlimited"', limit)
    .option('--streams <n>', 'streams at once, or "unlimited"', limit)
    .addOption(new Option('--suspend', 'stop all its credentials').conflicts('resume'))
    .option('--resume', 'end a suspension')
    .action(set);
  inviteCommand(accounts);
  accounts.command('list').description('show every account').action(list);
}

async function set(email: string, { suspend, resume, ...given }: SetOptions, command: Command): Promise<void> {
  const changes = { ...given, suspended: suspend ? 1 : resume ? 0 : undefined } as const;
  const account = await withChange(
    command,
    ({ store, clock }) =>
      store.write(async (session) => {
        // A mistyped address must not pass for a suspension that worked.
        if (!changes.plan) await existingAccount(session, email);
        return saveAccount(session, email, changes, clock());
      }),
    (saved) => describeChanges(saved.email, changes),
  );
  print(command, accountRecord(account), lines([account]));
}

async function list(_options: unknown, command: Command): Promise<void> {
  const accounts = await withLedger(command, ({ store }) => allAccounts(store));
  print(command, accounts.map(accountRecord), lines(accounts));
}

function lines(accounts: Account[]): string[] {
  const rows = accounts.map((account) => {
    const { perMinute, perDay, streams } = limitsOf(account);
    const limits = [perMinute, perDay, streams].map((most) => (most === UNLIMITED ? 'unlimited' : most));
    return [
      account.email,
      account.plan,
      ...limits,
      account.suspended ? 'suspended' : account.operator ? 'operator' : 'active',
    ];
  });
  return table(['account', 'plan', 'a minute', 'a day', 'streams', 'status'], rows, 'There are no accounts yet.');
}
