import type { Owners } from './holdings.js';
import { heldBy } from './holdings.js';
import { noteRemovals } from './restrictions.js';
import type { Session } from './store.js';
import type { Key } from './tables/access.js';

export function findKey({ query }: Session, by: 'id' | 'hash', value: string): Promise<Key | undefined> {
  return query.selectFrom('keys').selectAll().where(by, '=', value).executeTakeFirst();
}

export function allKeys(session: Session, owners?: Owners): Promise<(Key & { email: string })[]> {
  return session.query
    .selectFrom('keys')
    .innerJoin('accounts', 'accounts.id', 'accountId')
    .selectAll('keys')
    .select('email')
    .where(heldBy(session, owners))
    .orderBy('keys.createdAt')
    .orderBy('keys.id')
    .execute();
}

export async function markKeysUsed({ query, among }: Session, ids: readonly string[], now: number): Promise<void> {
  if (ids.length > 0) await query.updateTable('keys').set({ lastUsedAt: now }).where('id', 'in', among(ids)).execute();
}

export function keysOf({ query }: Session, accountId: string): Promise<Key[]> {
  return query.selectFrom('keys').selectAll().where('accountId', '=', accountId).orderBy('createdAt', 'desc').execute();
}

export async function dropKeysEndedBefore(session: Session, time: number): Promise<void> {
  const ended = session.query.deleteFrom('keys').where((key) => key('revokedAt', '<', time).or('expiresAt', '<', time));
  await noteRemovals(
    session,
    (await ended.returning('id').execute()).map(({ id }) => id),
  );
}
