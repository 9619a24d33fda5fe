import { Failure, Missing } from '../core/failure.js';
import type { Made } from '../core/principal.js';
import { excerpt, printable } from '../core/text.js';
import { isoTime, isoTimeOrNull, NEVER } from '../core/time.js';
import { findKey, keysOf } from '../store/keys.js';
import { bumpVersion } from '../store/state.js';
import type { Session } from '../store/store.js';
import type { Key } from '../store/tables/access.js';
import { hashOf, newId, newSecret } from './secrets.js';

const KEY_PREFIXES: Record<Key['kind'], string> = {
  live: 'sk_live_',
  test: 'sk_test_',
  list: 'lt_',
  admin: 'ak_',
  manage: 'mk_',
};

/** A new key with its secret. The secret can't be shown again later, because the store keeps only its hash. */
export interface IssuedKey {
  key: Key;
  secret: string;
}

export function keyStatus(key: Key, now: number): 'active' | 'revoked' | 'expired' {
  return key.revokedAt !== null ? 'revoked' : key.expiresAt <= now ? 'expired' : 'active';
}

export function keyRecord(key: Key, now: number) {
  return {
    id: key.id,
    kind: key.kind,
    name: key.name,
    hint: `${KEY_PREFIXES[key.kind]}...${key.tail}`,
    status: keyStatus(key, now),
    created_at: isoTime(key.createdAt),
    expires_at: isoTimeOrNull(key.expiresAt),
    last_used_at: isoTimeOrNull(key.lastUsedAt),
  };
}

export async function issueKey(
  session: Session,
  { accountId, kind, name, makerId = null, makerRole = null }: Pick<Key, 'accountId' | 'kind' | 'name'> & Partial<Made>,
  now: number,
): Promise<IssuedKey> {
  const secret = newSecret(KEY_PREFIXES[kind]);
  const key: Key = {
    id: newId('key'),
    accountId,
    kind,
    name,
    makerId,
    makerRole,
    hash: hashOf(secret),
    tail: secret.slice(-4),
    createdAt: now,
    expiresAt: NEVER,
    revokedAt: null,
    lastUsedAt: null,
  };
  await session.upsert('keys', [key]);
  return { key, secret };
}

/** Issues a key of the same kind and name, and lets the old key work for `grace` more milliseconds. */
export async function rotateKey(
  session: Session,
  key: Key,
  made: Made,
  grace: number,
  now: number,
): Promise<IssuedKey & { old: Key }> {
  const status = keyStatus(key, now);
  if (status !== 'active')
    throw new Failure(`The key ${key.id} is ${status}, so it can't be rotated; create a new one.`);
  const old = await change(session, { ...key, expiresAt: Math.min(key.expiresAt, now + grace) });
  return { ...(await issueKey(session, { ...key, ...made }, now)), old };
}

export function revokeKey(session: Session, key: Key, now: number): Promise<Key> {
  return change(session, { ...key, revokedAt: key.revokedAt ?? now });
}

async function change(session: Session, key: Key): Promise<Key> {
  await session.upsert('keys', [key]);
  await bumpVersion(session, 'accessVersion');
  return key;
}

/** Finds a key by its id or by its secret, because a leaked secret may be all that the operator has. */
export async function existingKey(session: Session, id: string): Promise<Key> {
  const key = (await findKey(session, 'id', printable(id))) ?? (await findKey(session, 'hash', hashOf(id)));
  if (key) return key;
  throw missingKey(id);
}

export function missingKey(id: string): Missing {
  const shown = /^(?:sk|lt|sn|ak|mk)_/.test(id) ? 'with that secret' : excerpt(id);
  return new Missing(`There is no key ${shown}; "reefbell keys list" shows their ids.`);
}

/**
 * Anyone who knew a person's password could have made a manage key, so the person's manage keys end when the password
 * is no longer trusted.
 */
export async function revokeOwnManageKeys(session: Session, personId: string, now: number): Promise<void> {
  for (const key of await keysOf(session, personId))
    if (key.kind === 'manage' && key.makerId === personId) await revokeKey(session, key, now);
}
