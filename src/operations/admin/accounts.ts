import type { AccountChanges } from '../../access/accounts.js';
import {
  accountRecord,
  describeChanges,
  existingAccount,
  normaliseEmail,
  readAccountRecord,
  refuseUnlessOwnOwner,
  saveAccount,
} from '../../access/accounts.js';
import { refuseLastOperator } from '../../access/closing.js';
import { describeEnded, watchRoles } from '../../access/departures.js';
import { peopleAround } from '../../access/grants.js';
import { invite, linkFor } from '../../access/invites.js';
import { linkToProvider, unlinkFromProvider } from '../../access/providers.js';
import { resetSecondFactor } from '../../access/second-factor.js';
import { NO_PROVIDER } from '../../contract/admin/access.js';
import type { OperationInput, OperationOutput } from '../../contract/admin/index.js';
import { distinct } from '../../core/collections.js';
import { Failure } from '../../core/failure.js';
import type { Principal } from '../../core/principal.js';
import { audienceOf } from '../../core/principal.js';
import { isoTime } from '../../core/time.js';
import { settleSource } from '../../ingest/sources.js';
import { accountsById, allAccounts, findAccount, newestAccounts } from '../../store/accounts.js';
import { customersOf, membersOfAccount } from '../../store/members.js';
import { deleteInvitesWith, inviteIdOf, inviteWithId, openInvites } from '../../store/sign-ins.js';
import type { Session } from '../../store/store.js';
import type { Account, Invite } from '../../store/tables/access.js';
import type { Handlers, OperationContext } from './handler.js';

type AccountSettings = OperationInput<'accounts set'>;

async function refuseUnsafeChange(
  session: Session,
  before: Account,
  input: AccountSettings,
  principal: Principal,
): Promise<void> {
  const { operator, suspend, audience } = input;
  if (suspend && [principal.person?.id, principal.accountId].includes(before.id))
    throw new Failure("You can't suspend your own account.");
  if (operator === false) await refuseLastOperator(session, before);
  if (operator && !before.verified)
    throw new Failure(`${before.email} has not verified its address; invite it as an operator instead.`);
  if (operator && !before.operator) {
    await refuseUnlessOwnOwner(session, before);
    if (before.unproven && (await membersOfAccount(session, before.id)).length > 1)
      throw new Failure(
        `${before.email} was never proved to be its first holder's, and its other people would become operators too. Invite it as an operator instead.`,
      );
  }
  const internal = (await customersOf(session, before.id)).find((own) => audienceOf(own) === 'internal');
  if (audience === 'public' && internal)
    throw new Failure(
      `An internal account can't have a public provider. Make the customer ${internal.email} public first.`,
    );
}

function changesIn({ plan, audience, operator, suspend, resume, ...limits }: AccountSettings): AccountChanges {
  const reset = limits.plan_limits ? null : undefined;
  return {
    plan,
    audience,
    perMinute: limits.per_minute ?? reset,
    perDay: limits.per_day ?? reset,
    streams: limits.streams ?? reset,
    operator: operator === undefined ? undefined : operator ? 1 : 0,
    suspended: suspend ? 1 : resume ? 0 : undefined,
    personOnly: plan || operator ? 0 : undefined,
  };
}

/** `unsettled` in the result lists the sources whose evidence must be scored again after this transaction commits. */
async function setAccount(
  session: Session,
  input: AccountSettings,
  { note, noteFor, principal }: OperationContext,
  now: number,
): Promise<OperationOutput<'accounts set'> & { unsettled: number[] }> {
  const { email, plan, operator, suspend, resume, keep = false } = input;
  if (suspend && resume) throw new Failure('An account can be suspended or resumed, not both.');
  // Require the account to exist, so that suspending a mistyped address fails instead of creating a new account.
  if (!plan || operator !== undefined || suspend) await existingAccount(session, email);
  const before = await findAccount(session, normaliseEmail(email));
  if (before) await refuseUnsafeChange(session, before, input, principal);
  const mayLoseRoles = before && (suspend || operator === false || input.provider);
  const settle = await watchRoles(session, mayLoseRoles ? [before, ...(await peopleAround(session, before))] : []);

  const provider =
    input.provider && input.provider !== NO_PROVIDER ? await existingAccount(session, input.provider) : undefined;
  const changesProvider = input.provider !== undefined && (provider?.id ?? null) !== (before?.providerId ?? null);
  if (before?.providerId && changesProvider && !provider) await unlinkFromProvider(session, before, now);
  const changes = changesIn(input);
  const saved = await saveAccount(session, email, changes, now);
  const unsettled = provider && changesProvider ? await linkToProvider(session, saved, provider, now) : [];
  if (input.reset_second_factor) await resetSecondFactor(session, saved.id);

  const { id } = saved;
  const made = await settle(
    { keep, goneId: suspend ? id : undefined, demotedId: operator === false ? id : undefined },
    now,
  );
  const others = [
    changesProvider && `provider ${provider?.email ?? NO_PROVIDER}`,
    input.reset_second_factor && 'second factor reset',
  ];
  noteFor(id);
  note(describeChanges(saved.email, changes, others), ...describeEnded(made).map((line) => `${saved.email}: ${line}`));
  return { ...(await readAccountRecord(session, await existingAccount(session, email))), made, unsettled };
}

export const accountHandlers = {
  async 'accounts list'({ q = '', limit }, { ingest: { store } }) {
    const text = q.trim().toLowerCase();
    const accounts = limit
      ? await newestAccounts(store, text, limit)
      : (await allAccounts(store)).filter(({ email }) => email.includes(text));
    const providers = await accountsById(store, distinct(accounts.flatMap(({ providerId }) => providerId ?? [])));
    const byId = new Map(providers.map((provider) => [provider.id, provider]));
    return accounts.map((account) => accountRecord(account, byId.get(account.providerId ?? '')));
  },

  async 'accounts set'(input, context) {
    const { unsettled, ...changed } = await context.write((session, now) => setAccount(session, input, context, now));
    for (const sourceId of unsettled) await settleSource(context.ingest, sourceId, context.oversight);
    return changed;
  },

  'accounts invite': ({ email: given, operator = false, new_owner: newOwner }, { write, note, url, permit }) =>
    write(async (session, now) => {
      const email = normaliseEmail(given);

      note(`${email}${operator ? ', as an operator' : newOwner ? ', as its new owner' : ''}`);
      const token = await invite(session, { email, operator, newOwner, ...permit.made }, now);
      return { email, operator, link: await linkFor(session, url, token) };
    }),

  async 'invitations list'(_input, { ingest: { store, clock }, permit }) {
    const open = await openInvites(
      store,
      clock(),
      permit.listed?.filter((id) => id !== null),
    );
    const accounts = await accountsById(store, distinct(open.flatMap(({ accountId }) => accountId ?? [])));
    return open.map((link) => ({
      id: inviteIdOf(link),
      email: link.email,
      operator: link.operator === 1,
      account: accounts.find(({ id }) => id === link.accountId)?.email ?? null,
      role: link.role,
      expires_at: isoTime(link.expiresAt),
    }));
  },

  'invitations withdraw': ({ id }, { write, note }) =>
    write(async (session) => {
      const { hash, email } = (await inviteWithId(session, id)) as Invite;
      await deleteInvitesWith(session, { hash });
      note(email ?? "the first start's link");
      return { id };
    }),
} satisfies Partial<Handlers>;
