import { describeChanges, readAccountRecord, saveAccount } from '../../access/accounts.js';
import { auditRecord } from '../../access/audit.js';
import type { Billing } from '../../access/billing.js';
import { closeAccount, refuseToClose } from '../../access/closing.js';
import { describeEnded } from '../../access/departures.js';
import { dailyUsage } from '../../access/usage.js';
import { Failure } from '../../core/failure.js';
import { printable } from '../../core/text.js';
import { auditOfAccount } from '../../store/audit.js';
import { payerIdOf } from '../../store/holdings.js';
import { hasSecondFactor } from '../../store/second-factors.js';
import { sensorsOf } from '../../store/sensors.js';
import type { Account } from '../../store/tables/access.js';
import { confirmPerson } from './confirm-person.js';
import type { Handlers, OperationContext } from './handler.js';
import { idBefore, PAGE_SIZE, pageFrom } from './handler.js';
import { targetAccount } from './owner.js';

// The operations that an account's owners run on the account itself.

function billingOf({ host }: OperationContext): Billing {
  if (host?.billing) return host.billing;
  throw new Failure('This service takes no payments; ask its operator to change your plan.');
}

function returnUrl({ url }: OperationContext): string {
  return `${url}/account?from=stripe`;
}

/** Does the slow parts of closing an account, which can't be in the transaction that deletes the account. */
export async function prepareToClose(context: OperationContext, account: Account): Promise<void> {
  const { store } = context.ingest;
  await refuseToClose(store, account);
  // The subscription ends first, so that nobody goes on paying for an account that is gone.
  await context.host?.billing?.cancel(account);
  for (const { id, status } of await sensorsOf(store, account.id))
    if (status !== 'revoked') await context.host?.performApart('sensors revoke', { id });
}

export const ownAccountHandlers = {
  'accounts settings': ({ name, require_second_factor: requires }, context) =>
    context.write(async (session, now) => {
      const { email } = await targetAccount(session, context);
      const { person, via } = context.principal;
      if (requires && person && via !== 'admin key' && !(await hasSecondFactor(session, person.id)))
        throw new Failure('Set up your own second factor first, or you would lock yourself out.');
      const requiresFactor = requires === undefined ? undefined : requires ? 1 : 0;
      const account = await saveAccount(session, email, { name: name && printable(name.trim()), requiresFactor }, now);
      context.note(describeChanges(email, { requiresFactor }, [name !== undefined && `name "${account.name}"`]));
      return readAccountRecord(session, account);
    }),

  async 'accounts log'({ after, limit = PAGE_SIZE }, context) {
    const { store } = context.ingest;
    const rows = await auditOfAccount(store, (await targetAccount(store, context)).id, idBefore(after), limit + 1);
    return pageFrom(rows, limit, ({ id }) => `${id}`, rows.map(auditRecord));
  },

  async 'accounts usage'(_input, context) {
    const { store, clock } = context.ingest;
    return dailyUsage(store, payerIdOf(await targetAccount(store, context)), clock());
  },

  async 'account delete'(input, context) {
    await confirmPerson(context, input);
    await prepareToClose(context, await targetAccount(context.ingest.store, context));
    return context.write(async (session, now) => {
      const account = await targetAccount(session, context);
      context.noteFor(null);
      context.note(account.email, ...describeEnded(await closeAccount(session, account, now)));
      return {};
    });
  },

  'billing checkout': async (_input, context) => ({
    url: await billingOf(context).checkout(await targetAccount(context.ingest.store, context), returnUrl(context)),
  }),

  'billing portal': async (_input, context) => ({
    url: await billingOf(context).portal(await targetAccount(context.ingest.store, context), returnUrl(context)),
  }),

  async 'billing refresh'(_input, context) {
    await billingOf(context).refresh(await targetAccount(context.ingest.store, context));
    return {};
  },
} satisfies Partial<Handlers>;
