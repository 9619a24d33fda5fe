import type { Standing } from '../core/policy.js';
import type { ThreatType } from '../core/threat.js';
import { prepared } from './prepared.js';
import type { Session } from './store.js';
import type { Link, LinkedAddress } from './tables.js';

export function linksOfDomains({ query, among }: Session, domains: readonly string[]): Promise<Link[]> {
  return query.selectFrom('links').selectAll().where('domain', 'in', among(domains)).execute();
}

export function linksOfSource({ query }: Session, sourceId: number, limit: number): Promise<Link[]> {
  return query.selectFrom('links').selectAll().where('sourceId', '=', sourceId).limit(limit).execute();
}

export function linksEndedBefore({ query }: Session, time: number, limit: number): Promise<Link[]> {
  return query
    .selectFrom('sources')
    .crossJoin('links')
    .whereRef('sourceId', '=', 'sources.id')
    .where('expiresAt', '<', time)
    .selectAll('links')
    .limit(limit)
    .execute();
}

export async function deleteLinks({ query }: Session, links: readonly Link[]): Promise<void> {
  for (const { domain, address, sourceId } of links) {
    await query
      .deleteFrom('links')
      .where((row) => row.and({ domain, address, sourceId }))
      .execute();
  }
}

export interface AddressLink extends Pick<Link, 'domain' | 'tied' | 'lastSeen'> {
  standing: Standing;
  /** These three are null unless the domain is listed. */
  threatId: number | null;
  type: ThreatType | null;
  firstSeen: number | null;
}

/** An address's live links, less those to held names, which say nothing against it. */
export const liveLinksTo = prepared<[address: string, now: number], AddressLink>((query, address, now) =>
  query
    .selectFrom('links')
    .innerJoin('sources', 'sources.id', 'sourceId')
    .leftJoin('threats', (join) => join.onRef('threats.domain', '=', 'links.domain').on('removedSeq', 'is', null))
    .leftJoin('unlisted as held', (join) =>
      join.onRef('held.domain', '=', 'links.domain').on('held.reason', '!=', 'weak'),
    )
    .where('address', '=', address)
    .where('expiresAt', '>', now)
    .where('held.domain', 'is', null)
    .select(['links.domain', 'tied', 'lastSeen', 'standing', 'threats.id as threatId', 'threats.type', 'firstSeen']),
);

/** Where each of these addresses is tallied now. */
export function talliedAddresses({ query, among }: Session, addresses: readonly string[]): Promise<LinkedAddress[]> {
  return query.selectFrom('linkedAddresses').selectAll().where('address', 'in', among(addresses)).execute();
}

/** Where each should be tallied. An address with no link to a threat is left out. */
export async function latestListings(session: Session, addresses: readonly string[]): Promise<LinkedAddress[]> {
  const rows = await session.query
    .selectFrom('linkedAddresses as tallied')
    .select('address')
    // A subquery, so that a busy address costs one index probe and not a walk over its links.
    .select(({ selectFrom }) =>
      selectFrom('links')
        .select(({ fn }) => fn.max<number | null>('links.listedAt').as('latest'))
        .whereRef('links.address', '=', 'tallied.address')
        .as('listedAt'),
    )
    .where('address', 'in', session.among(addresses))
    .execute();
  return rows.filter((row): row is LinkedAddress => row.listedAt !== null);
}

export async function untallyAddresses({ query, among }: Session, addresses: readonly string[]): Promise<void> {
  if (addresses.length > 0)
    await query.deleteFrom('linkedAddresses').where('address', 'in', among(addresses)).execute();
}
