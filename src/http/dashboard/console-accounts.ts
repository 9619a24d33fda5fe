import {
  accountRecord,
  accountsLike,
  describeChanges,
  existingAccount,
  normaliseEmail,
  saveAccount,
} from '../../access/accounts.js';
import { auditPage } from '../../access/audit.js';
import { invite } from '../../access/invites.js';
import { Refusal } from '../../serve/http/refusal.js';
import type { Handlers } from '../../serve/http/dashboard/handler.js';

export const consoleAccountHandlers = {
  'GET /app/console/accounts': async ({ q = '' }, { ledger }) =>
    (await accountsLike(ledger.store, q)).map(accountRecord),

  async 'POST /app/console/accounts/set'(
    { email, plan, suspended, per_minute, per_day },
    { ledger, account, clock, note },
  ) {
    const { id, email: address } = await existingAccount(ledger.store, email);
    if (suspended && id === account.id) throw new Refusal(400, "You can't suspend your own account");
    if (per_minute === 0 || per_day === 0)
      throw new Refusal(400, 'A limit is 1 or more; to stop an account, suspend it');
    const changes = {
      plan,
      perMinute: per_minute,
      perDay: per_day,
      suspended: suspended === undefined ? undefined : suspended ? 1 : 0,
    } as const;
    await ledger.store.write((session) => saveAccount(session, address, changes, clock()));
    await note('accounts set', describeChanges(address, changes));
  },

  async 'POST /app/console/accounts/invite'({ email }, { ledger, clock, note }) {
    const token = await ledger.store.write((session) => invite(session, { email, operator: false }, clock()));
    await note('accounts invite', normaliseEmail(email));
    return { token };
  },

  'GET /app/console/audit': ({ before }, { ledger }) => auditPage(ledger.store, before),
} satisfies Partial<Handlers>;
