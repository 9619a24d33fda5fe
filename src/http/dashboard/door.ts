import { accountRecord, normaliseEmail } from '../../access/accounts.js';
import { acceptInvite, inviteLink, inviteToReset, readInvite } from '../../access/invites.js';
import { signIn, signOut, signUp } from '../../access/sign-ins.js';
import { messageOf } from '../../core/failure.js';
import { PLAN_LIMITS } from '../../core/plans.js';
import { Refusal } from '../../serve/http/refusal.js';
import type { Handlers } from '../../serve/http/dashboard/handler.js';
import { throttle } from '../../serve/http/dashboard/throttle.js';

/** The ways in and out. */
export const doorHandlers = {
  'GET /app/site': async (_input, { account, publicUrl, isDemo, isPrivate, sendMail, billing }) => ({
    url: publicUrl ?? null,
    demo: isDemo,
    private: isPrivate,
    mail: Boolean(sendMail),
    billing: Boolean(billing),
    plans: PLAN_LIMITS,
    account: account ? accountRecord(account) : null,
  }),

  async 'POST /app/sign-up'({ email, password }, visit) {
    if (visit.isPrivate) throw new Refusal(403, 'This service is private; ask its operator for an invitation');
    await throttle(visit, 'sign-up');
    const { account, token } = await signUp(visit.ledger.store, email, password, visit.clock());
    await visit.cookie.set(token);
    await visit.note('sign up', account.email, account.email);
  },

  async 'POST /app/sign-in'({ email, password }, visit) {
    await throttle(visit, 'passwords');
    await throttle(visit, 'guesses', normaliseEmail(email));
    const signedIn = await signIn(visit.ledger.store, email, password, visit.clock());
    if (!signedIn) throw new Refusal(400, 'The address or the password is wrong');
    await visit.cookie.set(signedIn.token);
    return { operator: signedIn.account.operator === 1 };
  },

  async 'POST /app/sign-out'(_input, { cookie, ledger }) {
    if (cookie.token) await signOut(ledger.store, cookie.token);
    cookie.clear();
  },

  async 'POST /app/forgot'(input, visit) {
    const { sendMail, ledger, clock, log } = visit;
    if (!sendMail) throw new Refusal(400, 'This service sends no mail; ask its operator for a link');
    const email = normaliseEmail(input.email);
    await throttle(visit, 'passwords');
    await throttle(visit, 'mail', email);
    // Not awaited, so that the answer is the same, and as fast, whether or not the account exists.
    void inviteToReset(ledger.store, email, clock())
      .then((token) => {
        if (!token) return undefined;
        const text = `Set a new password within an hour:\n\n${inviteLink(visit.ownUrl(), token)}\n\nIf you didn't ask for this, ignore it.\n`;
        return sendMail(email, 'Reset your Reefbell password', text);
      })
      .catch((error: unknown) => log.error(`A password link could not be mailed: ${messageOf(error)}`));
  },

  async 'POST /app/invite/read'({ token }, { ledger, clock }) {
    const { email, operator } = await readInvite(ledger.store, token, clock());
    return { email, operator: operator === 1 };
  },

  async 'POST /app/invite/accept'(input, visit) {
    await throttle(visit, 'passwords');
    const { account, token } = await acceptInvite(visit.ledger.store, input, visit.clock());
    await visit.cookie.set(token);
    await visit.note(
      'set password by link',
      `${account.email}${account.operator ? ', an operator' : ''}`,
      account.email,
    );
    return { operator: account.operator === 1 };
  },
} satisfies Partial<Handlers>;
