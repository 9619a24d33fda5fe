import { AUDIENCES, type Audience, BIT_OF, isFor, isVisibleTo } from '../core/audience.js';
import { distinct, groupBy } from '../core/collections.js';
import { linkNote } from '../store/journal.js';
import {
  deleteLinks,
  latestListings,
  linkKey,
  linksOfDomains,
  type SourcedLink,
  saveLinks,
  talliedAddresses,
  untallyAddresses,
} from '../store/links.js';
import type { Link, LinkedAddress, Threat } from '../store/tables/threats.js';
import { activeThreats } from '../store/threats.js';
import type { Transaction } from './transaction.js';

type Listings = `${Audience}${'Listed' | 'Prior'}At`;
export type Sighting = Omit<Link, Listings> & { audience: Audience };
type CountedLink = Link & { audience: Audience };

const LISTED = { public: 'publicListedAt', internal: 'internalListedAt' } as const;
const PRIOR = { public: 'publicPriorAt', internal: 'internalPriorAt' } as const;

export async function addLinks(transaction: Transaction, sightings: readonly Sighting[]): Promise<void> {
  if (sightings.length === 0) return;
  const { session, now } = transaction;
  const domains = distinct(sightings.map((sighting) => sighting.domain));
  const stored = new Map((await linksOfDomains(session, domains)).map((link) => [linkKey(link), link]));
  const links = new Map<string, CountedLink>();
  for (const sighting of sightings) {
    const key = linkKey(sighting);
    const older = links.get(key) ?? stored.get(key);
    links.set(key, {
      domain: sighting.domain,
      address: sighting.address,
      sourceId: sighting.sourceId,
      audience: sighting.audience,
      internal: sighting.internal,
      tied: older?.tied && older.expiresAt > now ? 1 : sighting.tied,
      lastSeen: Math.max(sighting.lastSeen, older?.lastSeen ?? 0),
      expiresAt: Math.max(sighting.expiresAt, older?.expiresAt ?? 0),
      publicListedAt: older?.publicListedAt ?? null,
      internalListedAt: older?.internalListedAt ?? null,
      publicPriorAt: older?.publicPriorAt ?? null,
      internalPriorAt: older?.internalPriorAt ?? null,
    });
  }
  for (const link of links.values()) transaction.notes.links.push(linkNote(link));
  await countFor(transaction, [...links.values()], await activeThreats(session, domains));
}

/** When domains are listed, counts their existing links to addresses in the statistics of the new listings. */
export async function attachLinks(transaction: Transaction, added: readonly Threat[]): Promise<void> {
  const live = (await linksOf(transaction, added)).filter((link) => link.expiresAt > transaction.now);
  await countFor(transaction, live, added);
}

/** A retracted threat should never have been listed, so its addresses are counted at its earlier listing, if any. */
export async function detachLinks(transaction: Transaction, retracted: readonly Threat[]): Promise<void> {
  const links = await linksOf(transaction, retracted);
  const before = links.map((link) => ({ ...link }));
  forEachListing(links, retracted, (link, audience, listedAt) => {
    if (link[LISTED[audience]] === listedAt) link[LISTED[audience]] = link[PRIOR[audience]];
  });
  await saveLinks(transaction.session, links);
  await lowerTallies(transaction, before);
}

/** After a source's audience has changed, corrects each audience's address statistics for some of its domains. */
export async function recountLinks(
  transaction: Transaction,
  sourceId: number,
  domains: readonly string[],
): Promise<void> {
  const { session, now } = transaction;
  const links = (await linksOfDomains(session, domains)).filter((link) => link.sourceId === sourceId);
  const hidden = links.filter((link) => !isVisibleTo(link, 'public'));
  await saveLinks(
    session,
    hidden.map((link) => ({ ...link, publicListedAt: null, publicPriorAt: null })),
  );
  await lowerTallies(transaction, hidden);
  const live = links.filter((link) => link.expiresAt > now && isVisibleTo(link, 'public'));
  await countFor(transaction, live, await activeThreats(session, domains));
}

/** Makes a source's links from some domains expire no later than the time that `endOf` returns for each link. */
export async function shortenLinks(
  { session, notes }: Transaction,
  sourceId: number,
  domains: readonly string[],
  endOf: (link: Link) => number,
): Promise<void> {
  const links = await linksOfDomains(session, domains);
  const outlasting = links.filter((link) => link.sourceId === sourceId && link.expiresAt > endOf(link));
  const shortened = outlasting.map((link) => ({ ...link, expiresAt: endOf(link) }));
  for (const link of shortened) notes.links.push(linkNote(link));
  await saveLinks(session, shortened);
}

export async function removeLinks(transaction: Transaction, links: readonly Link[]): Promise<void> {
  for (const link of links) transaction.notes.links.push(linkNote({ ...link, expiresAt: 0 }));
  await deleteLinks(transaction.session, links);
  await lowerTallies(transaction, links);
}

function linksOf({ session }: Transaction, threats: readonly Threat[]): Promise<SourcedLink[]> {
  return linksOfDomains(
    session,
    threats.map((threat) => threat.value),
  );
}

/** Calls `visit` for each link and its domain's listing, once for each audience that may see both. */
function forEachListing(
  links: readonly CountedLink[],
  threats: readonly Threat[],
  visit: (link: Link, audience: Audience, listedAt: number) => void,
): void {
  if (links.length === 0) return;
  const byDomain = groupBy(threats, (threat) => threat.value);
  for (const link of links)
    for (const { audiences, listedAt } of byDomain.get(link.domain) ?? [])
      for (const audience of AUDIENCES)
        if (isFor(audiences, audience) && isVisibleTo(link, audience)) visit(link, audience, listedAt);
}

/**
 * Saves links with the listing times of their domains' threats, and updates the address statistics. An address is
 * counted at its latest listing. That time can only move later here, so the address's other links needn't be read.
 */
async function countFor(
  transaction: Transaction,
  links: readonly CountedLink[],
  threats: readonly Threat[],
): Promise<void> {
  if (links.length === 0) return;
  forEachListing(links, threats, (link, audience, listedAt) => {
    if (link[LISTED[audience]] === listedAt) return;
    link[PRIOR[audience]] = link[LISTED[audience]];
    link[LISTED[audience]] = listedAt;
  });
  await saveLinks(transaction.session, links);
  const before = await talliedAddresses(transaction.session, distinct(links.map((link) => link.address)));
  const latest = new Map(before.map((row) => [row.address, row]));
  for (const { address, publicListedAt, internalListedAt } of links) {
    const known = latest.get(address);
    latest.set(address, {
      address,
      publicListedAt: Math.max(publicListedAt ?? 0, known?.publicListedAt ?? 0) || null,
      internalListedAt: Math.max(internalListedAt ?? 0, known?.internalListedAt ?? 0) || null,
    });
  }
  await retally(transaction, before, [...latest.values()]);
}

/**
 * Corrects the address statistics after some links have lost their listings. Pass the links as they were before
 * the change. An address can have very many links, so its other links are read only if a changed link had the
 * address's latest listing.
 */
async function lowerTallies(transaction: Transaction, links: readonly Link[]): Promise<void> {
  if (links.length === 0) return;
  const { session } = transaction;
  const byAddress = groupBy(links, (link) => link.address);
  const wasLatest = (link: Link, tallied: LinkedAddress): boolean =>
    AUDIENCES.some(
      (audience) =>
        Math.max(link[LISTED[audience]] ?? 0, link[PRIOR[audience]] ?? 0) >=
        (tallied[LISTED[audience]] ?? Number.POSITIVE_INFINITY),
    );
  const stale = (await talliedAddresses(session, [...byAddress.keys()])).filter((tallied) =>
    byAddress.get(tallied.address)?.some((link) => wasLatest(link, tallied)),
  );
  if (stale.length === 0) return;
  const addresses = stale.map(({ address }) => address);
  await retally(transaction, stale, await latestListings(session, addresses));
}

async function retally(
  { session, tallies }: Transaction,
  before: LinkedAddress[],
  after: LinkedAddress[],
): Promise<void> {
  for (const audience of AUDIENCES) {
    const count = (rows: LinkedAddress[], amount: number): void => {
      for (const { [LISTED[audience]]: listedAt } of rows)
        if (listedAt !== null) tallies.add(BIT_OF[audience], 'addresses', listedAt, amount);
    };
    count(before, -1);
    count(after, 1);
  }
  const kept = after.filter((row) => (row.publicListedAt ?? row.internalListedAt) !== null);
  const keptAddresses = new Set(kept.map(({ address }) => address));
  await untallyAddresses(
    session,
    before.map(({ address }) => address).filter((address) => !keptAddresses.has(address)),
  );
  await session.upsert('linkedAddresses', kept);
}
