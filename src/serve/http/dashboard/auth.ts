import { type Account, normaliseEmail, readAccountRecord } from '../../../access/accounts.js';
import { acceptInvite, inviteLink, inviteToReset, readInvite } from '../../../access/invites.js';
import { CodeNeeded } from '../../../access/second-factor.js';
import type { SignedIn } from '../../../access/sign-ins.js';
import { callerWith, signIn, signOut, signUp } from '../../../access/sign-ins.js';
import { describeInvite, joinAsNewPerson } from '../../../access/teams.js';
import { verificationMail, verifyAddress } from '../../../access/verification.js';
import type { Entered } from '../../../contract/dashboard/records.js';
import { messageOf } from '../../../core/failure.js';
import { PLAN_LIMITS } from '../../../core/plans.js';
import { Refusal } from '../refusal.js';
import type { Handlers, RequestContext } from './handler.js';
import { throttle } from './throttle.js';

/**
 * Mails a verification link, and returns whether the mail server accepted it. The cause of a failure is only logged.
 */
async function mailVerification(context: RequestContext<unknown>, account: Account): Promise<boolean> {
  const { sendMail, linkKey, clock, log } = context;
  const mail = verificationMail(account, context.ownUrl(), linkKey, clock());
  try {
    await sendMail?.(account.email, ...mail);
    return true;
  } catch (error) {
    log.error(`A verification link could not be mailed: ${messageOf(error)}`);
    return false;
  }
}

/** Signs the browser in, unless the person has yet to give the code of their second factor. */
async function enter(
  { cookie, ingest, clock }: RequestContext<unknown>,
  attempt: () => Promise<SignedIn>,
): Promise<Entered> {
  try {
    const { token } = await attempt();
    await cookie.set(token);
    return { operator: (await callerWith(ingest.store, token, '', clock()))?.account?.operator === 1 };
  } catch (error) {
    if (error instanceof CodeNeeded) return { needs_code: true };
    throw error;
  }
}

/** The endpoints for signing up, signing in and out, verifying an address and resetting a password. */
export const authHandlers = {
  async 'GET /app/site'(_input, { caller, perform, ingest, publicUrl, isDemo, isPrivate, sendMail, billing, contact }) {
    const { account, grants } = caller ?? {};
    const role = account && grants?.get(account.id)?.role;
    return {
      contact: contact ?? null,
      url: publicUrl ?? null,
      demo: isDemo,
      private: isPrivate,
      mail: Boolean(sendMail),
      billing: Boolean(billing),
      plans: PLAN_LIMITS,
      person: caller ? await perform('me', {}) : null,
      account: account && role ? { ...(await readAccountRecord(ingest.store, account)), role } : null,
    };
  },

  async 'POST /app/sign-up'({ email, password }, context) {
    if (context.isPrivate) throw new Refusal(403, 'This service is private; ask its operator for an invitation');
    await throttle(context, 'sign-up');
    const given = { email, password, mustVerify: Boolean(context.sendMail) };
    const { account, token } = await signUp(context.ingest.store, given, context.clock());
    await context.cookie.set(token);
    await context.note(account, 'sign up', account.email);
    // Don't wait for the mail. The account already exists, and its owner can ask for another link.
    if (!account.verified) void mailVerification(context, account);
  },

  async 'POST /app/account/verify/send'(_input, context) {
    const {
      caller: { person: account },
      sendMail,
    } = context;
    if (account.verified) throw new Refusal(400, 'Your address is verified already');
    if (!sendMail) throw new Refusal(400, 'This service sends no mail');
    await throttle(context, 'verification links', account.email);
    if (!(await mailVerification(context, account)))
      throw new Refusal(503, 'The mail could not be sent; check the address, and try later or tell the operator');
  },

  async 'POST /app/account/verify'({ token }, context) {
    const {
      caller: { person: account },
      ingest,
      linkKey,
      clock,
    } = context;
    await ingest.store.write((session) => verifyAddress(session, account, { token, key: linkKey }, clock()));
    if (!account.verified) await context.note(account, 'verify address', account.email);
  },

  async 'POST /app/sign-in'(input, context) {
    await throttle(context, 'passwords');
    await throttle(context, 'guesses', normaliseEmail(input.email));
    return enter(context, async () => {
      const signedIn = await signIn(context.ingest.store, input, context.clock());
      if (signedIn) return signedIn;
      throw new Refusal(400, 'The address or the password is wrong');
    });
  },

  async 'POST /app/sign-out'(_input, { cookie, ingest }) {
    if (cookie.token) await signOut(ingest.store, cookie.token);
    cookie.clear();
  },

  async 'POST /app/forgot'(input, context) {
    const { sendMail, ingest, clock, log } = context;
    if (!sendMail) throw new Refusal(400, 'This service sends no mail; ask its operator for a link');
    const email = normaliseEmail(input.email);
    await throttle(context, 'passwords');
    await throttle(context, 'mail', `${email} ${context.proxies.networkOf(context.request)}`);
    await throttle(context, 'password links', email);
    // Not awaited, so that the answer is the same, and as fast, whether or not the account exists.
    void inviteToReset(ingest.store, email, clock())
      .then((token) => {
        if (!token) return undefined;
        const text = `Set a new password within an hour:\n\n${inviteLink(context.ownUrl(), token)}\n\nIf you didn't ask for this, ignore it.\n`;
        return sendMail(email, 'Reset your Reefbell password', text);
      })
      .catch((error: unknown) => log.error(`A password link could not be mailed: ${messageOf(error)}`));
  },

  'POST /app/invite/read': ({ token }, { ingest, clock }) => describeInvite(ingest.store, token, clock()),

  async 'POST /app/invite/accept'(input, context) {
    const { ingest, clock, sendMail, note } = context;
    await throttle(context, 'passwords');
    const { role } = await readInvite(ingest.store, input.token, clock());
    return enter(context, async () => {
      if (!role) {
        const signedIn = await acceptInvite(ingest.store, input, clock());
        const { account } = signedIn;
        await note(account, 'set password by link', `${account.email}${account.operator ? ', an operator' : ''}`);
        return signedIn;
      }
      const { joined, ...signedIn } = await joinAsNewPerson(
        ingest.store,
        { ...input, mustVerify: Boolean(sendMail) },
        clock(),
      );
      const { account: person } = signedIn;
      await note(person, 'invitation accept', `${person.email} as ${role} of ${joined.email}`, joined.id);
      if (!person.verified) void mailVerification(context, person);
      return signedIn;
    });
  },
} satisfies Partial<Handlers>;
