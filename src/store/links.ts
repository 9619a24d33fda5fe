import { sql } from 'kysely';
import type { Audience } from '../core/audience.js';
import { distinct } from '../core/collections.js';
import type { SourceFacts } from '../core/evidence.js';
import { prepared } from './prepared.js';
import type { Session } from './store.js';
import type { Link, LinkedAddress } from './tables/threats.js';

export type SourcedLink = Link & Pick<SourceFacts, 'audience' | 'standing'>;

function sourcedLinks({ query }: Pick<Session, 'query'>) {
  return query
    .selectFrom('links')
    .crossJoin('sources')
    .whereRef('sources.id', '=', 'sourceId')
    .selectAll('links')
    .select(['audience', 'standing']);
}

export async function linksOfDomains(session: Session, domains: readonly string[]): Promise<SourcedLink[]> {
  return domains.length === 0 ? [] : sourcedLinks(session).where('domain', 'in', session.among(domains)).execute();
}

/** Prepares a query for the unexpired links of one domain, or of one address, that an audience may see. */
function visibleLinks(given: 'domain' | 'address') {
  return prepared<[value: string, now: number, internal: 0 | 1, audience: Audience, limit: number], SourcedLink>(
    (query, value, now, internal, audience, limit) =>
      sourcedLinks({ query })
        .where(given, '=', value)
        .where('expiresAt', '>', now)
        .where('internal', '<=', internal)
        .where((row) => row('audience', '=', 'public').or('audience', '=', audience))
        .orderBy(given === 'domain' ? 'address' : 'domain')
        .limit(limit),
  );
}

const [linksFrom, linksAt] = [visibleLinks('domain'), visibleLinks('address')];

export function liveLinksAt(
  session: Session,
  address: string,
  audience: Audience,
  now: number,
  limit: number,
): Promise<SourcedLink[]> {
  return linksAt(session, address, now, audience === 'internal' ? 1 : 0, audience, limit);
}

export function liveLinksTo(session: Session, address: string, now: number): Promise<SourcedLink[]> {
  return sourcedLinks(session).where('address', '=', address).where('expiresAt', '>', now).execute();
}

/** Returns a domain's unexpired links that an audience may see. */
export function liveLinksFrom(
  session: Session,
  domain: string,
  audience: Audience,
  now: number,
  limit: number,
): Promise<SourcedLink[]> {
  return linksFrom(session, domain, now, audience === 'internal' ? 1 : 0, audience, limit);
}

/** Returns a page of a source's links, in a fixed order. Pass the last link of a page to get the next page. */
export function linksOfSource(
  { query }: Session,
  sourceId: number,
  after: Link | undefined,
  limit: number,
): Promise<Link[]> {
  const { expiresAt = 0, domain = '', address = '', internal = 0 } = after ?? {};
  const order = ['expiresAt', 'domain', 'address', 'internal'] as const;
  const rest = query
    .selectFrom('links')
    .selectAll()
    .where('sourceId', '=', sourceId)
    .where((row) => row(row.refTuple(...order), '>', row.tuple(expiresAt, domain, address, internal)));
  return order
    .reduce((sorted, column) => sorted.orderBy(column), rest)
    .limit(limit)
    .execute();
}

export function saveLinks(session: Session, links: readonly Link[]): Promise<void> {
  return session.upsert(
    'links',
    links.map((link) => ({
      domain: link.domain,
      address: link.address,
      sourceId: link.sourceId,
      internal: link.internal,
      tied: link.tied,
      lastSeen: link.lastSeen,
      expiresAt: link.expiresAt,
      publicListedAt: link.publicListedAt,
      internalListedAt: link.internalListedAt,
      publicPriorAt: link.publicPriorAt,
      internalPriorAt: link.internalPriorAt,
    })),
  );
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

export async function deleteLinks({ query, among }: Session, links: readonly Link[]): Promise<void> {
  if (links.length === 0) return;
  // The domains narrow the search through the primary key, and the joined text then picks the exact rows.
  await query
    .deleteFrom('links')
    .where('domain', 'in', among(distinct(links.map(({ domain }) => domain))))
    .where(sql`domain || ' ' || address || ' ' || "sourceId" || ' ' || internal`, 'in', among(links.map(linkKey)))
    .execute();
}

export function linkKey(link: Pick<Link, 'domain' | 'address' | 'sourceId' | 'internal'>): string {
  return `${link.domain} ${link.address} ${link.sourceId} ${link.internal}`;
}

/** Returns the listing times at which the statistics now count each of these addresses. */
export function talliedAddresses({ query, among }: Session, addresses: readonly string[]): Promise<LinkedAddress[]> {
  return query.selectFrom('linkedAddresses').selectAll().where('address', 'in', among(addresses)).execute();
}

/** Returns the listing times at which the statistics should count each address: the latest among its links. */
export function latestListings({ query, among }: Session, addresses: readonly string[]): Promise<LinkedAddress[]> {
  return query
    .selectFrom('links')
    .select(({ fn }) => [
      'address',
      fn.max<number | null>('publicListedAt').as('publicListedAt'),
      fn.max<number | null>('internalListedAt').as('internalListedAt'),
    ])
    .where('address', 'in', among(addresses))
    .groupBy('address')
    .execute();
}

export async function untallyAddresses({ query, among }: Session, addresses: readonly string[]): Promise<void> {
  if (addresses.length > 0)
    await query.deleteFrom('linkedAddresses').where('address', 'in', among(addresses)).execute();
}

export async function domainsAt({ query }: Session, address: string, limit: number): Promise<string[]> {
  return (await query.selectFrom('links').select('domain').where('address', '=', address).limit(limit).execute()).map(
    ({ domain }) => domain,
  );
}
