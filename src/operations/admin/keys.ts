import { saveAccount } from '../../access/accounts.js';
import { existingKey, issueKey, keyRecord, revokeKey, rotateKey } from '../../access/keys.js';
import { Failure, Forbidden } from '../../core/failure.js';
import type { Made } from '../../core/principal.js';
import { printable } from '../../core/text.js';
import { isoTime } from '../../core/time.js';
import { accountById } from '../../store/accounts.js';
import { planUseOf } from '../../store/holdings.js';
import { allKeys } from '../../store/keys.js';
import type { Session } from '../../store/store.js';
import type { Account, Key } from '../../store/tables/access.js';
import type { Handlers } from './handler.js';
import { durationOf } from './handler.js';
import { ownerFor } from './owner.js';
import type { Permit } from './permission.js';
import { managesKey } from './targets.js';

/**
 * A provider and its customers share this limit, which rises by one for each customer. An admin may go past the limit.
 */
const MOST_KEYS = 100;

async function requireRoom(session: Session, permit: Permit, account: Account, now: number): Promise<void> {
  if (permit.isAdmin) return;
  const { keys, customers } = await planUseOf(session, account, now);
  if (keys >= MOST_KEYS + customers)
    throw new Failure(`An account may have ${MOST_KEYS + customers} working keys; revoke one first.`);
}

/** A manage key always has its person's current roles, so the role in which they made the key is not recorded. */
function makerFor(kind: Key['kind'], { made, isAdmin }: Permit): Made {
  return kind === 'manage' && !isAdmin ? { ...made, makerRole: null } : made;
}

export const keyHandlers = {
  async 'keys list'(_input, { ingest: { store, clock }, principal, permit }) {
    const { listed, isAdmin } = permit;
    const isShown = (key: Key): boolean =>
      managesKey(principal, permit, key) &&
      (isAdmin || key.kind === 'manage' || listed?.includes(key.accountId) === true);
    const keys = await allKeys(store, isAdmin ? listed : [...(listed ?? []), principal.person?.id ?? '']);
    return keys.filter(isShown).map((key) => ({ ...keyRecord(key, clock()), email: key.email }));
  },

  'keys create': ({ email, plan, name = '', ...wanted }, context) =>
    context.write(async (session, now) => {
      const { note, permit } = context;
      const [kind = 'live', other] = (['test', 'list', 'admin', 'manage'] as const).filter((each) => wanted[each]);
      if (other) throw new Failure(`A key can't be both ${kind} and ${other}; choose one.`);
      if ((plan || kind === 'admin') && !permit.isAdmin)
        throw new Forbidden('Only an operator may set a plan or make an admin key.');
      // A manage key is for a person, who needs no account of their own.
      const person = kind === 'manage' ? await accountById(session, permit.ownerId ?? '') : undefined;
      const owner = person ?? ((await ownerFor(session, context, email, now)) as Account);
      const account = plan ? await saveAccount(session, owner.email, { plan, personOnly: 0 }, now) : owner;
      if (kind === 'admin' && !account.operator)
        throw new Failure(
          `An admin key is for an operator's account, and ${account.email} is not one; "reefbell accounts set --operator" makes it one.`,
        );
      await requireRoom(session, permit, account, now);
      const { key, secret } = await issueKey(
        session,
        { accountId: account.id, kind, name: printable(name.trim()), ...makerFor(kind, permit) },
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

  'keys rename': ({ id, name: given = '' }, { write, note }) =>
    write(async (session) => {
      const key = { ...(await existingKey(session, id)), name: printable(given.trim()) };
      await session.upsert('keys', [key]);
      note(key.id);
      return { id: key.id, name: key.name };
    }),

  'keys rotate': ({ id, grace = '24h' }, { write, note, permit }) =>
    write(async (session, now) => {
      const [before, overlap] = [await existingKey(session, id), durationOf(grace, 'The grace period', 0)];
      if (overlap > 0)
        await requireRoom(session, permit, (await accountById(session, before.accountId)) as Account, now);
      const { key, old, secret } = await rotateKey(session, before, makerFor(before.kind, permit), overlap, now);
      note(`${old.id} to ${key.id}`);
      return { id: key.id, key: secret, kind: key.kind, old_id: old.id, old_expires_at: isoTime(old.expiresAt) };
    }),

  'keys revoke': ({ id }, { write, note }) =>
    write(async (session, now) => {
      const key = await revokeKey(session, await existingKey(session, id), now);
      note(key.id);
      return { id: key.id, status: 'revoked' };
    }),
} satisfies Partial<Handlers>;
