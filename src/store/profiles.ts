import type { ProfileRules } from '../core/decide.js';
import { afterEdit } from '../core/edition.js';
import { Overlay } from '../core/overlay.js';
import { words } from '../core/text.js';
import type { ThreatType } from '../core/threat.js';
import { THREAT_TYPES } from '../core/threat.js';
import { SECOND } from '../core/time.js';
import { latestStamp } from './editions.js';
import { takeEmptyPlace } from './marks.js';
import { noteRemovals } from './restrictions.js';
import { takeSerial } from './serials.js';
import { bumpVersion, readState, updateState } from './state.js';
import type { Session } from './store.js';
import type { Account } from './tables/access.js';
import type { Profile, ProfileEntry, ProfileFetch } from './tables/profiles.js';

/** With what it takes from its account. The operator's own has none. */
export type OwnedProfile = Profile & {
  [Field in 'email' | 'plan' | 'audience' | 'operator' | 'suspended' | 'planEndedAt']: Account[Field] | null;
};

function profiles({ query }: Session) {
  return query
    .selectFrom('profiles')
    .leftJoin('accounts', 'accounts.id', 'accountId')
    .selectAll('profiles')
    .select(['email', 'plan', 'audience', 'operator', 'suspended', 'planEndedAt']);
}

export function allProfiles(session: Session): Promise<OwnedProfile[]> {
  return profiles(session).orderBy('profiles.createdAt').orderBy('profiles.id').execute();
}

export function profilesOf(session: Session, accountId: string): Promise<OwnedProfile[]> {
  return profiles(session)
    .where('accountId', '=', accountId)
    .orderBy('profiles.createdAt')
    .orderBy('profiles.id')
    .execute();
}

export function findProfile(session: Session, id: string): Promise<OwnedProfile | undefined> {
  return profiles(session).where('profiles.id', '=', id).executeTakeFirst();
}

export function localProfile(session: Session): Promise<OwnedProfile | undefined> {
  return profiles(session).where('isLocal', '=', 1).executeTakeFirst();
}

export function profileWithLinkSecret(session: Session, secret: string): Promise<OwnedProfile | undefined> {
  return profiles(session).where('linkSecret', '=', secret).executeTakeFirst();
}

export function profileWithToken(session: Session, token: string): Promise<OwnedProfile | undefined> {
  return profiles(session)
    .where((row) => row('token', '=', token).or('oldToken', '=', token))
    .executeTakeFirst();
}

export async function updateProfile(session: Session, id: string, changes: Partial<Profile>): Promise<void> {
  await session.query.updateTable('profiles').set(changes).where('id', '=', id).execute();
  await bumpVersion(session, 'profilesVersion');
}

/** Takes a place in the log for a change of a profile's list. No row goes there, so nobody else hears of it. */
export async function takePlace(session: Session, profile: Profile, now: number): Promise<number> {
  const { lastEditStamp } = await readState(session);
  const date = afterEdit(profile, await latestStamp(session), now);
  await updateState(session, { lastEditStamp: Math.max(lastEditStamp, date.editStamp) });
  const seq = await takeEmptyPlace(session);
  await updateProfile(session, profile.id, { seq, serial: await takeSerial(session, now), ...date });
  return seq;
}

export async function deleteProfile(session: Session, id: string): Promise<void> {
  const { query } = session;
  for (const table of [
    'profileEntries',
    'profileFetches',
    'profileRefusals',
    'blockedLookups',
    'allowRequests',
    'deviceTests',
  ] as const)
    await query.deleteFrom(table).where('profileId', '=', id).execute();
  await query
    .updateTable('sensors')
    .set({ status: 'revoked' })
    .where((row) => row.and({ profileId: id, isResolver: 1 }))
    .execute();
  await query.updateTable('sensors').set({ profileId: null }).where('profileId', '=', id).execute();
  await query.deleteFrom('profiles').where('id', '=', id).execute();
  await noteRemovals(session, [id]);
  await bumpVersion(session, 'profilesVersion');
  await bumpVersion(session, 'accessVersion');
}

/** As they were at a place in the log. */
export function entriesAt({ query }: Session, profileId: string, seq: number): Promise<ProfileEntry[]> {
  return query
    .selectFrom('profileEntries')
    .selectAll()
    .where('profileId', '=', profileId)
    .where('fromSeq', '<=', seq)
    .where((row) => row('toSeq', 'is', null).or('toSeq', '>', seq))
    .orderBy('domain')
    .execute();
}

export function expiredEntries({ query }: Session, now: number, limit: number): Promise<ProfileEntry[]> {
  return query
    .selectFrom('profileEntries')
    .selectAll()
    .where('toSeq', 'is', null)
    .where('expiresAt', '<=', now)
    .limit(limit)
    .execute();
}

export function fetchesOf({ query }: Session, profileId: string): Promise<ProfileFetch[]> {
  return query
    .selectFrom('profileFetches')
    .selectAll()
    .where('profileId', '=', profileId)
    .orderBy('at', 'desc')
    .limit(100)
    .execute();
}

export function transfersSince({ query }: Session, time: number): Promise<ProfileFetch[]> {
  return query
    .selectFrom('profileFetches')
    .selectAll()
    .where('way', '=', 'transfer')
    .where('at', '>=', time)
    .orderBy('at')
    .execute();
}

export async function dropProfileHistory({ query }: Session, floor: number, fetchedBefore: number): Promise<void> {
  await query.deleteFrom('profileEntries').where('toSeq', '<=', floor).execute();
  for (const table of ['profileFetches', 'profileRefusals'] as const)
    await query.deleteFrom(table).where('at', '<', fetchedBefore).execute();
}

export function typesOf({ types }: Profile): readonly ThreatType[] {
  return types ? (words(types) as ThreatType[]) : THREAT_TYPES;
}

export async function rulesOf(session: Session, profile: Profile): Promise<ProfileRules> {
  const overlay = new Overlay('', await entriesAt(session, profile.id, profile.seq));
  return { types: typesOf(profile), minConfidence: profile.minConfidence, overlay };
}

/** When each of a profile's present allows was made, in Unix seconds. */
export async function allowTimes({ query }: Session, profileId: string): Promise<Record<string, number>> {
  const allows = query
    .selectFrom('profileEntries')
    .select(['domain', 'createdAt'])
    .where('profileId', '=', profileId)
    .where('kind', '=', 'allow');
  const rows = await allows.where('toSeq', 'is', null).orderBy('domain').execute();
  return Object.fromEntries(rows.map(({ domain, createdAt }) => [domain, Math.floor(createdAt / SECOND)]));
}

/** Its allows of now and of the past, as far as those are kept. */
export function allowsOverTime(
  { query, among }: Session,
  profileId: string,
  domains: readonly string[],
): Promise<ProfileEntry[]> {
  const allows = query
    .selectFrom('profileEntries')
    .selectAll()
    .where('profileId', '=', profileId)
    .where('kind', '=', 'allow');
  return allows.where('domain', 'in', among(domains)).execute();
}
