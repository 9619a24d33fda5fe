import type { Command } from 'commander';
import { normaliseEmail } from '../../access/accounts.js';
import { invite, inviteLink } from '../../access/invites.js';
import { readState } from '../../store/state.js';
import { withChange } from '../context.js';
import { print } from '../output.js';
import { addSettings, LINK_SETTINGS } from '../settings.js';

interface Options {
  operator?: boolean;
  publicUrl?: string;
}

export function inviteCommand(accounts: Command): void {
  addSettings(accounts.command('invite'), LINK_SETTINGS)
    .description("print a one-time link that sets an account's password, and makes the account if it is new")
    .argument('<email>')
    .option('--operator', 'whoever uses the link becomes an operator')
    .action(run);
}

async function run(address: string, { operator = false, publicUrl }: Options, command: Command): Promise<void> {
  const email = normaliseEmail(address);
  const link = await withChange(
    command,
    ({ store, clock }) =>
      store.write(async (session) => {
        const url = publicUrl ?? ((await readState(session)).servedAt || 'http://127.0.0.1:8480');
        return inviteLink(url, await invite(session, { email, operator }, clock()));
      }),
    () => `${email}${operator ? ', as an operator' : ''}`,
  );
  print(command, { email, operator, link }, [
    `Give this link to ${email}. It works once, within 7 days:`,
    '',
    `  ${link}`,
  ]);
}
