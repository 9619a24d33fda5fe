import { sql } from 'kysely';
import { distinct } from '../core/collections.js';
import { audienceOf } from '../core/principal.js';
import { USUAL_HISTORY } from '../core/resolving.js';
import { MINUTE } from '../core/time.js';
import { dropEndedAskedNames } from './asked-names.js';
import type { OwnedProfile } from './profiles.js';
import type { Session } from './store.js';
import type { AllowRequest, BlockedLookup } from './tables/profiles.js';

/** The most blocked lookups that are kept for one profile. Beyond this, the oldest are deleted. */
const MOST_BLOCKED_LOOKUPS = 1000;
export const MOST_ALLOW_REQUESTS = 100;
const DEVICE_TEST_KEPT: number = 10 * MINUTE;

export function keyOfBlockedLookup({
  domain,
  address,
  deviceName,
}: Pick<BlockedLookup, 'domain' | 'address' | 'deviceName'>): string {
  return `${domain} ${address} ${deviceName}`;
}

/** Returns a profile's blocked lookups, the latest first. */
export function blockedLookupsOf({ query }: Session, profileId: string): Promise<BlockedLookup[]> {
  return query
    .selectFrom('blockedLookups')
    .selectAll()
    .where('profileId', '=', profileId)
    .orderBy('lastAt', 'desc')
    .orderBy('domain')
    .execute();
}

export type NewBlockedLookup = Omit<BlockedLookup, 'profileId' | 'audience'>;

/** Adds to a profile's activity, unless the profile keeps no history. */
export async function addBlockedLookups(
  session: Session,
  profile: OwnedProfile,
  lookups: readonly NewBlockedLookup[],
): Promise<void> {
  if (profile.history === 0 || lookups.length === 0) return;
  const own = session.query.selectFrom('blockedLookups').where('profileId', '=', profile.id);
  const stored = await own
    .selectAll()
    .where('domain', 'in', session.among(distinct(lookups.map(({ domain }) => domain))))
    .execute();
  const before = new Map(stored.map((row) => [keyOfBlockedLookup(row), row]));
  const rows = new Map<string, BlockedLookup>();
  for (const lookup of lookups) {
    const key = keyOfBlockedLookup(lookup);
    const { count = 0, lastAt = 0 } = rows.get(key) ?? before.get(key) ?? {};
    const totals = { count: count + lookup.count, lastAt: Math.max(lastAt, lookup.lastAt) };
    rows.set(key, { ...lookup, ...totals, profileId: profile.id, audience: audienceOf(profile) });
  }
  await session.upsert('blockedLookups', [...rows.values()]);
  if (rows.size === [...rows.keys()].filter((key) => before.has(key)).length) return;
  await sql`delete from "blockedLookups" where "profileId" = ${profile.id} and (domain, address, "deviceName") not in (
    select domain, address, "deviceName" from "blockedLookups" where "profileId" = ${profile.id}
    order by "lastAt" desc limit ${MOST_BLOCKED_LOOKUPS})`.execute(session.query);
}

/** Deletes blocked lookups and asked names that are older than the period for which their profile keeps history. */
export async function dropOldActivity(session: Session, now: number): Promise<void> {
  const { query } = session;
  await dropEndedAskedNames(session, now);
  await sql`delete from "blockedLookups" where (
    select history = 0 or "lastAt" + coalesce(history, ${USUAL_HISTORY}) < ${now} from profiles where id = "profileId")`.execute(
    query,
  );
}

export function allowRequestsOf({ query }: Session, profileId?: string): Promise<AllowRequest[]> {
  const all = query.selectFrom('allowRequests').selectAll().orderBy('askedAt', 'desc');
  return (profileId ? all.where('profileId', '=', profileId) : all).execute();
}

export async function deleteAllowRequests(
  { query, among }: Session,
  profileId: string,
  domains: readonly string[],
): Promise<void> {
  await query
    .deleteFrom('allowRequests')
    .where('profileId', '=', profileId)
    .where('domain', 'in', among(domains))
    .execute();
}

export async function addDeviceTests(
  session: Session,
  profileId: string,
  codes: readonly string[],
  at: number,
): Promise<void> {
  await session.query
    .deleteFrom('deviceTests')
    .where('at', '<', at - DEVICE_TEST_KEPT)
    .execute();
  await session.upsert(
    'deviceTests',
    distinct(codes).map((code) => ({ profileId, code, at })),
  );
}

export async function hasDeviceTest({ query }: Session, profileId: string, code: string): Promise<boolean> {
  const test = query
    .selectFrom('deviceTests')
    .select('at')
    .where((row) => row.and({ profileId, code }));
  return (await test.executeTakeFirst()) !== undefined;
}
