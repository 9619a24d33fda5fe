import { closeAccount } from '../../access/accounts.js';
import type { Billing } from '../../access/billing.js';
import { isPassword } from '../../access/passwords.js';
import { changePassword } from '../../access/sign-ins.js';
import { revokeSensor, sensorsOf } from '../../operations/sensors.js';
import { Refusal } from '../../serve/http/refusal.js';
import type { Handlers, Visit } from '../../serve/http/dashboard/handler.js';
import { throttle } from '../../serve/http/dashboard/throttle.js';

async function confirmPassword(visit: Visit, password: string): Promise<void> {
  await throttle(visit, 'passwords', visit.account.id);
  if (!(await isPassword(password, visit.account.passwordHash)))
    throw new Refusal(400, 'The current password is wrong');
}

async function billingFor(visit: Visit): Promise<Billing> {
  if (!visit.billing) throw new Refusal(400, 'This service takes no payments; ask its operator to change your plan');
  await throttle(visit, 'billing', visit.account.id);
  return visit.billing;
}

function returnUrl({ ownUrl }: Visit): string {
  return `${ownUrl()}/account?from=stripe`;
}

export const accountHandlers = {
  async 'POST /app/account/password'({ current, password }, visit) {
    const { account, ledger, cookie, clock, note } = visit;
    await confirmPassword(visit, current);
    await cookie.set((await changePassword(ledger.store, account.email, password, clock())).token);
    await note('change password', account.email);
  },

  async 'POST /app/account/delete'({ password }, visit) {
    const { account, ledger, cookie, billing, note } = visit;
    await confirmPassword(visit, password);
    // First, so that nobody goes on paying for an account that is gone.
    await billing?.cancel(account);
    for (const sensor of await sensorsOf(ledger.store, account.id)) await revokeSensor(ledger, sensor);
    await closeAccount(ledger.store, account);
    cookie.clear();
    await note('delete account', account.email);
  },

  'POST /app/billing/checkout': async (_input, visit) => ({
    url: await (await billingFor(visit)).checkout(visit.account, returnUrl(visit)),
  }),
  'POST /app/billing/portal': async (_input, visit) => ({
    url: await (await billingFor(visit)).portal(visit.account, returnUrl(visit)),
  }),
  'POST /app/billing/refresh': async (_input, visit) => (await billingFor(visit)).refresh(visit.account),
} satisfies Partial<Handlers>;
