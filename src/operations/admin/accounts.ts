import {
  accountRecord,
  describeChanges,
  existingAccount,
  normaliseEmail,
  OPERATOR_EMAIL,
  saveAccount,
} from '../../access/accounts.js';
import { invite, inviteLink } from '../../access/invites.js';
import { issueKey, keyRecord, revokeKey, rotateKey } from '../../access/keys.js';
import { Failure, Missing } from '../../core/failure.js';
import { excerpt, printable } from '../../core/text.js';
import { isoTime } from '../../core/time.js';
import { allAccounts, newestAccounts, workingOperators } from '../../store/accounts.js';
import { allKeys } from '../../store/keys.js';
import { deleteInvite, openInvites } from '../../store/sign-ins.js';
import { readState } from '../../store/state.js';
import type { Session } from '../../store/store.js';
import type { Account } from '../../store/tables/access.js';
import { durationOf, type Handlers } from './handler.js';

/** Enough of a link's hash to tell it by, and of no use for opening it. */
const INVITE_ID = 12;

async function isServedPrivately(session: Session): Promise<boolean> {
  return (await readState(session)).servedPrivately === 1;
}

/** The account that holds the first keys can't sign in, so it doesn't count beside a person's. */
async function refuseLastOperator(session: Session, account: Account): Promise<void> {
  const others = (await workingOperators(session)).filter(({ id }) => id !== account.id);
  if (account.operator && others.every(({ email }) => email === OPERATOR_EMAIL))
    throw new Failure(`${account.email} is the last operator; make another one first.`);
}

export const accountHandlers = {
  async 'accounts list'({ q = '', limit }, { ingest: { store } }) {
    const text = q.trim().toLowerCase();
    const accounts = limit
      ? await newestAccounts(store, text, limit)
      : (await allAccounts(store)).filter(({ email }) => email.includes(text));
    const isPrivate = await isServedPrivately(store);
    return accounts.map((account) => accountRecord(account, isPrivate));
  },

  'accounts set': ({ email, plan, audience, operator, suspend, resume, ...limits }, { write, note, accountId }) =>
    write(async (session, now) => {
      if (suspend && resume) throw new Failure('An account can be suspended or resumed, not both.');
      // A mistyped address must not pass for a suspension that worked.
      const before = plan && operator === undefined && !suspend ? undefined : await existingAccount(session, email);
      if (before && suspend && before.id === accountId) throw new Failure("You can't suspend your own account.");
      if (before && operator === false) await refuseLastOperator(session, before);
      if (operator && !before?.verified)
        throw new Failure(`${excerpt(email)} has not verified its address; invite it as an operator instead.`);
      const reset = limits.plan_limits ? null : undefined;
      const changes = {
        plan,
        audience,
        perMinute: limits.per_minute ?? reset,
        perDay: limits.per_day ?? reset,
        streams: limits.streams ?? reset,
        operator: operator === undefined ? undefined : operator ? 1 : 0,
        suspended: suspend ? 1 : resume ? 0 : undefined,
      } as const;
      const account = await saveAccount(session, email, changes, now);
      note(describeChanges(account.email, changes));
      return accountRecord(account, await isServedPrivately(session));
    }),

  'accounts invite': ({ email: given, operator = false }, { write, note, url }) =>
    write(async (session, now) => {
      const email = normaliseEmail(given);
      const site = url ?? ((await readState(session)).servedAt || 'http://127.0.0.1:8480');
      note(`${email}${operator ? ', as an operator' : ''}`);
      return { email, operator, link: inviteLink(site, await invite(session, { email, operator }, now)) };
    }),

  'invitations list': async (_input, { ingest: { store, clock } }) =>
    (await openInvites(store, clock())).map(({ hash, email, operator, expiresAt }) => ({
      id: hash.slice(0, INVITE_ID),
      email,
      operator: operator === 1,
      expires_at: isoTime(expiresAt),
    })),

  'invitations withdraw': ({ id }, { write, note }) =>
    write(async (session) => {
      const found = id.length === INVITE_ID && /^\w+$/.test(id) ? await deleteInvite(session, id) : undefined;
      if (!found)
        throw new Missing(`There is no invitation ${excerpt(id)}; "reefbell invitations list" shows their ids.`);
      note(found.email ?? "the first start's link");
      return { id };
    }),

  'keys list': async ({ email }, { ingest: { store, clock } }) =>
    (await allKeys(store, email && normaliseEmail(email))).map((key) => ({
      ...keyRecord(key, clock()),
      email: key.email,
    })),

  'keys create': ({ email, plan, name = '', ...wanted }, { write, note }) =>
    write(async (session, now) => {
      const [kind = 'live', other] = (['test', 'list', 'admin'] as const).filter((each) => wanted[each]);
      if (other) throw new Failure(`A key can't be both ${kind} and ${other}; choose one.`);
      const account = await saveAccount(session, email, { plan }, now);
      if (kind === 'admin' && !account.operator)
        throw new Failure(
          `An admin key is for an operator's account, and ${account.email} is not one; "reefbell accounts set --operator" makes it one.`,
        );
      const { key, secret } = await issueKey(
        session,
        { accountId: account.id, kind, name: printable(name.trim()) },
        now,
      );
      note(`${key.id} (${kind}) for ${account.email}, on ${account.plan}`);
      return {
        id: key.id,
        key: secret,
        kind: key.kind,
        name: key.name,
        email: account.email,
        plan: account.plan,
        suspended: account.suspended === 1,
      };
    }),

  'keys rotate': ({ id, grace = '24h' }, { write, note }) =>
    write(async (session, now) => {
      const { key, old, secret } = await rotateKey(session, id, durationOf(grace, 'The grace period', 0), now);
      note(`${old.id} to ${key.id}`);
      return { id: key.id, key: secret, kind: key.kind, old_id: old.id, old_expires_at: isoTime(old.expiresAt) };
    }),

  'keys revoke': ({ id }, { write, note }) =>
    write(async (session, now) => {
      const key = await revokeKey(session, id, now);
      note(key.id);
      return { id: key.id, status: 'revoked' };
    }),
} satisfies Partial<Handlers>;
