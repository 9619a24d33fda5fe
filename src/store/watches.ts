import { sql } from 'kysely';
import type { Audience } from '../core/audience.js';
import { audienceOf } from '../core/principal.js';
import { ImitationFinder } from '../core/watches/imitations.js';
import { OPERATOR } from './alerts.js';
import { bumpVersion } from './state.js';
import type { Session } from './store.js';
import type { Watch } from './tables/watches.js';
import { cachedByVersion } from './version-cache.js';

/** The owner of some watches, whose audience decides which names the watches may see. */
export interface WatchOwner {
  /** An account's id, or OPERATOR. */
  owner: string;
  audience: Audience;
}

export type OwnedWatch = Watch & WatchOwner;
export type WatchKey = Pick<Watch, 'owner' | 'domain'>;

export const OPERATORS_WATCHES: WatchOwner = { owner: OPERATOR, audience: 'internal' };

/** Returns the watches that match the given owner and domains. If neither is given, returns every watch. */
export async function watchesWith(
  { query, among }: Session,
  { owner, domains }: { owner?: string; domains?: readonly string[] },
): Promise<OwnedWatch[]> {
  let rows = query
    .selectFrom('watches')
    .leftJoin('accounts', 'accounts.id', 'owner')
    .selectAll('watches')
    .select(['operator', 'audience']);
  if (owner !== undefined) rows = rows.where('owner', '=', owner);
  if (domains) rows = rows.where('domain', 'in', among(domains));
  return (await rows.orderBy('domain').execute()).map(({ operator, audience, ...watch }) => ({
    ...watch,
    audience: audienceOf({ operator, audience }),
  }));
}

/** A finder for the domains that anyone watches. Returns undefined if there is no watch. */
export const imitationFinder: (session: Session) => Promise<ImitationFinder | undefined> = cachedByVersion(
  'watchesVersion',
  async ({ query }) => {
    const rows = await query.selectFrom('watches').select('domain').distinct().execute();
    return rows.length > 0 ? new ImitationFinder(rows.map(({ domain }) => domain)) : undefined;
  },
);

export async function hasWatch({ query }: Session, owner?: string): Promise<boolean> {
  const rows = query.selectFrom('watches').select('domain').limit(1);
  return (await (owner === undefined ? rows : rows.where('owner', '=', owner)).executeTakeFirst()) !== undefined;
}

export async function addWatch(session: Session, watch: Watch): Promise<void> {
  await session.upsert('watches', [watch]);
  await bumpVersion(session, 'watchesVersion');
}

export async function updateWatch(
  { query }: Session,
  { owner, domain }: WatchKey,
  changes: Partial<Watch>,
): Promise<void> {
  await query
    .updateTable('watches')
    .set(changes)
    .where((row) => row.and({ owner, domain }))
    .execute();
}

/** Deletes a watch with its matches, and tells whether there was one. */
export async function deleteWatch(session: Session, { owner, domain }: WatchKey): Promise<boolean> {
  const { query } = session;
  await query
    .deleteFrom('watchMatches')
    .where((row) => row.and({ owner, watched: domain }))
    .execute();
  const { numDeletedRows } = await query
    .deleteFrom('watches')
    .where((row) => row.and({ owner, domain }))
    .executeTakeFirstOrThrow();
  await bumpVersion(session, 'watchesVersion');
  return numDeletedRows > 0;
}

export async function deleteWatchesOf(session: Session, owner: string): Promise<void> {
  for (const table of ['watches', 'watchMatches', 'ownNames', 'matchMailings'] as const)
    await session.query.deleteFrom(table).where('owner', '=', owner).execute();
  await bumpVersion(session, 'watchesVersion');
}

/** The watches for which the stored names have not been searched with the audience that the owner has now. */
export async function unscannedWatches(session: Session): Promise<OwnedWatch[]> {
  const audience = sql<Audience>`case when operator = 0 then audience else 'internal' end`;
  const rows = await session.query
    .selectFrom('watches')
    .leftJoin('accounts', 'accounts.id', 'owner')
    .selectAll('watches')
    .select(audience.as('audience'))
    .where((row) => row('scannedFor', 'is', null).or('scannedFor', '!=', audience))
    .execute();
  return rows;
}

export async function ownNamesOf({ query }: Session, owner: string): Promise<string[]> {
  const rows = await query
    .selectFrom('ownNames')
    .select('domain')
    .where('owner', '=', owner)
    .orderBy('domain')
    .execute();
  return rows.map(({ domain }) => domain);
}

/** Removes an owner's mark that a name is its own. Returns false if the name wasn't marked. */
export async function deleteOwnName({ query }: Session, { owner, domain }: WatchKey): Promise<boolean> {
  return (
    (
      await query
        .deleteFrom('ownNames')
        .where((row) => row.and({ owner, domain }))
        .executeTakeFirstOrThrow()
    ).numDeletedRows > 0
  );
}
