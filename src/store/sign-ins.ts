import type { Owners } from './holdings.js';
import { heldBy } from './holdings.js';
import type { Session } from './store.js';
import type { Account, Invite } from './tables/access.js';

export function signedInAccount({ query }: Session, hash: string, now: number): Promise<Account | undefined> {
  return query
    .selectFrom('signIns')
    .innerJoin('accounts', 'accounts.id', 'accountId')
    .selectAll('accounts')
    .where('hash', '=', hash)
    .where('expiresAt', '>', now)
    .executeTakeFirst();
}

export async function deleteSignIns({ query }: Session, by: 'hash' | 'accountId', value: string): Promise<void> {
  await query.deleteFrom('signIns').where(by, '=', value).execute();
}

export function findInvite({ query }: Session, hash: string, now: number): Promise<Invite | undefined> {
  return query
    .selectFrom('invites')
    .selectAll()
    .where('hash', '=', hash)
    .where('expiresAt', '>', now)
    .executeTakeFirst();
}

/** Deletes an e-mail address's password links that expire by `endingBy`, and also the link with this `hash`. */
export async function deleteInvites(
  { query }: Session,
  email: string,
  endingBy: number,
  hash: string = '',
): Promise<void> {
  await query
    .deleteFrom('invites')
    .where((row) =>
      row.or([
        row('email', '=', email).and('expiresAt', '<=', endingBy).and('accountId', 'is', null),
        row('hash', '=', hash),
      ]),
    )
    .execute();
}

export async function dropEndedSignIns({ query }: Session, now: number): Promise<void> {
  await query.deleteFrom('signIns').where('expiresAt', '<=', now).execute();
  await query.deleteFrom('invites').where('expiresAt', '<=', now).execute();
}

export function openInvites(session: Session, now: number, owners?: Owners): Promise<Invite[]> {
  return session.query
    .selectFrom('invites')
    .selectAll()
    .where(heldBy(session, owners))
    .where('expiresAt', '>', now)
    .orderBy('expiresAt', 'desc')
    .limit(1000)
    .execute();
}

export async function inviteWithId({ query }: Session, id: string): Promise<Invite | undefined> {
  if (id.length !== INVITE_ID_LENGTH || !/^\w+$/.test(id)) return undefined;
  return query
    .selectFrom('invites')
    .selectAll()
    .where('hash', '>=', id)
    .where('hash', '<', `${id}~`)
    .executeTakeFirst();
}

export async function deleteInvitesWith(
  { query }: Session,
  which: Partial<Pick<Invite, 'hash' | 'accountId' | 'email'>>,
): Promise<void> {
  await query
    .deleteFrom('invites')
    .where((row) => row.and(which))
    .execute();
}

/** The open invitations that a person made or was sent. */
export function invitesConcerning({ query }: Session, { id, email }: Account, now: number): Promise<Invite[]> {
  const open = query.selectFrom('invites').selectAll().where('expiresAt', '>', now);
  return open.where((row) => row('makerId', '=', id).or('email', '=', email)).execute();
}

/** An invitation's id is this much of its hash. That is enough to identify the invitation, but not to accept it. */
export const INVITE_ID_LENGTH: number = 12;

export function inviteIdOf({ hash }: Invite): string {
  return hash.slice(0, INVITE_ID_LENGTH);
}
