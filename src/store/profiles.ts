import type { ProfileRules } from '../core/decide.js';
import { afterEdit } from '../core/edition.js';
import { mergeInherited, Overlay } from '../core/overlay.js';
import { words } from '../core/text.js';
import type { ThreatType } from '../core/threat.js';
import { THREAT_TYPES } from '../core/threat.js';
import { SECOND } from '../core/time.js';
import { dropEndedAskedNames } from './asked-names.js';
import { latestStamp } from './editions.js';
import type { Owners } from './holdings.js';
import { heldBy } from './holdings.js';
import { takeEmptyPlace } from './marks.js';
import { prepared } from './prepared.js';
import { noteRemovals } from './restrictions.js';
import { takeSerial } from './serials.js';
import { bumpVersion, readState, updateState } from './state.js';
import type { Session } from './store.js';
import type { Account } from './tables/access.js';
import type { Profile, ProfileEntry, ProfileFetch } from './tables/profiles.js';

/** A profile together with the fields that it takes from its account. The operator's own profiles have no account. */
export type OwnedProfile = Profile & {
  [Field in 'email' | 'plan' | 'audience' | 'operator' | 'suspended' | 'planEndedAt' | 'providerId']:
    | Account[Field]
    | null;
};

function profiles({ query }: Session) {
  return query
    .selectFrom('profiles')
    .leftJoin('accounts', 'accounts.id', 'accountId')
    .selectAll('profiles')
    .select(['email', 'plan', 'audience', 'operator', 'suspended', 'planEndedAt', 'providerId']);
}

export function allProfiles(session: Session, owners?: Owners): Promise<OwnedProfile[]> {
  return profiles(session)
    .where(heldBy(session, owners))
    .orderBy('profiles.createdAt')
    .orderBy('profiles.id')
    .execute();
}

export function profilesOf(session: Session, accountId: string): Promise<OwnedProfile[]> {
  return allProfiles(session, [accountId]);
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

/** The profiles that inherit from a profile: its children, then their children, and so on. */
export async function descendantsOf({ query, among }: Session, id: string): Promise<Profile[][]> {
  const generations: Profile[][] = [];
  for (let parents = [id]; ; ) {
    const children = await query.selectFrom('profiles').selectAll().where('parentId', 'in', among(parents)).execute();
    if (children.length === 0) return generations;
    generations.push(children);
    parents = children.map((child) => child.id);
  }
}

/** Returns a profile, then its parent, and so on up to the top. */
export async function ancestryOf(session: Session, id: string): Promise<OwnedProfile[]> {
  const profile = await findProfile(session, id);
  return profile ? [profile, ...(profile.parentId ? await ancestryOf(session, profile.parentId) : [])] : [];
}

/**
 * Reserves a position in the change log for a change to a profile's list, and to its descendants' lists. No row is
 * written at that position, so other readers of the log learn nothing of the change. Pass `filter` when the profile's
 * filter or parent changes.
 */
export async function takePlace(
  session: Session,
  profile: Profile,
  now: number,
  filter?: Pick<Profile, 'types' | 'minConfidence'>,
): Promise<number> {
  const stamp = await latestStamp(session);
  const seq = await takeEmptyPlace(session);
  const refiltered = filter && { types: filter.types, minConfidence: filter.minConfidence, filterSeq: seq };
  const changes = { seq, serial: await takeSerial(session, now), ...refiltered };
  const date = afterEdit(profile, stamp, now);
  await updateProfile(session, profile.id, { ...changes, ...date });
  const descendants = (await descendantsOf(session, profile.id)).flat();
  const changed = descendants.map((own) => ({ ...own, ...changes, ...afterEdit(own, stamp, now) }));
  await session.upsert('profiles', changed);
  const { lastEditStamp } = await readState(session);
  await updateState(session, {
    lastEditStamp: changed.reduce(
      (latest, own) => Math.max(latest, own.editStamp),
      Math.max(lastEditStamp, date.editStamp),
    ),
  });
  return seq;
}

/** Gives a profile a parent and that parent's filter. A profile that loses its parent keeps the filter. */
export async function setParent(
  session: Session,
  profile: Profile,
  parent: Profile | undefined,
  now: number,
): Promise<void> {
  await updateProfile(session, profile.id, { parentId: parent?.id ?? null });
  await takePlace(session, profile, now, parent ?? profile);
}

export async function deleteProfile(session: Session, id: string, now: number): Promise<void> {
  const { query } = session;
  for (const child of (await descendantsOf(session, id))[0] ?? []) await setParent(session, child, undefined, now);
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
  await dropEndedAskedNames(session, now);
  await noteRemovals(session, [id]);
  await bumpVersion(session, 'profilesVersion');
  await bumpVersion(session, 'accessVersion');
}

const entriesOfProfile = prepared((query, profileId: string, seq: number) =>
  query
    .selectFrom('profileEntries')
    .selectAll()
    .where('profileId', '=', profileId)
    .where('fromSeq', '<=', seq)
    .where((row) => row('toSeq', 'is', null).or('toSeq', '>', seq))
    .orderBy('domain'),
);

/** Returns a profile's own entries as they were at a position in the change log. */
export function ownEntriesAt(session: Session, profileId: string, seq: number): Promise<ProfileEntry[]> {
  return entriesOfProfile(session, profileId, seq);
}

/** Returns the own entries of several profiles, each as of that profile's position in the change log. */
export async function ownEntriesOf({ query, among }: Session, profiles: readonly Profile[]): Promise<ProfileEntry[]> {
  const places = new Map(profiles.map(({ id, seq }) => [id, seq]));
  const rows = await query
    .selectFrom('profileEntries')
    .selectAll()
    .where('profileId', 'in', among([...places.keys()]))
    .where((row) => row('toSeq', 'is', null).or('toSeq', '>', Math.min(...places.values())))
    .execute();
  return rows.filter(({ profileId, fromSeq, toSeq }) => {
    const seq = places.get(profileId) ?? 0;
    return fromSeq <= seq && (toSeq === null || toSeq > seq);
  });
}

/** The entries that apply to a profile now: its own, and those that it inherits. */
export async function effectiveEntries(session: Session, profileId: string): Promise<ProfileEntry[]> {
  const layers: ProfileEntry[][] = [];
  for (const { id, seq } of await ancestryOf(session, profileId)) layers.push(await ownEntriesAt(session, id, seq));
  return mergeInherited(layers);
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

export function fetchesOfProfiles({ query, among }: Session, profileIds: readonly string[]): Promise<ProfileFetch[]> {
  return query.selectFrom('profileFetches').selectAll().where('profileId', 'in', among(profileIds)).execute();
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
  const overlay = new Overlay('', await effectiveEntries(session, profile.id));
  return { types: typesOf(profile), minConfidence: profile.minConfidence, overlay };
}

/** When each of a profile's present allows was made, in Unix seconds. */
export async function allowTimes(session: Session, profileId: string): Promise<Record<string, number>> {
  const rows = (await effectiveEntries(session, profileId)).filter(({ kind }) => kind === 'allow');
  return Object.fromEntries(rows.map(({ domain, createdAt }) => [domain, Math.floor(createdAt / SECOND)]));
}

/**
 * Returns the allows that apply to a profile now, and any stored allows of `domains` that have ended, in the profile or
 * its ancestors.
 */
export async function allowsOverTime(
  session: Session,
  profileId: string,
  domains: readonly string[],
): Promise<ProfileEntry[]> {
  const { query, among } = session;
  const ended = await query
    .selectFrom('profileEntries')
    .selectAll()
    .where('profileId', 'in', among((await ancestryOf(session, profileId)).map(({ id }) => id)))
    .where('domain', 'in', among(domains))
    .where('toSeq', 'is not', null)
    .execute();
  return [...ended, ...(await effectiveEntries(session, profileId))].filter(({ kind }) => kind === 'allow');
}

const parentOfProfile = prepared((query, id: string) =>
  query.selectFrom('profiles').select('parentId').where('id', '=', id),
);

export async function parentIdOf(session: Session, id: string): Promise<string | null> {
  return (await parentOfProfile(session, id))[0]?.parentId ?? null;
}
