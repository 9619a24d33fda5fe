import { distinct } from '../core/collections.js';
import { deleteLinks, latestListings, linksOfDomains, talliedAddresses, untallyAddresses } from '../store/links.js';
import type { Link, LinkedAddress, Threat } from '../store/tables.js';
import { activeThreats } from '../store/threats.js';
import type { Step } from './transaction.js';

export type Sighting = Omit<Link, 'listedAt' | 'priorListedAt'>;

function linkKey({ domain, address, sourceId }: Sighting): string {
  return `${domain} ${address} ${sourceId}`;
}

export async function addLinks(step: Step, sightings: readonly Sighting[]): Promise<void> {
  if (sightings.length === 0) return;
  const domains = distinct(sightings.map((sighting) => sighting.domain));
  const stored = new Map((await linksOfDomains(step.session, domains)).map((link) => [linkKey(link), link]));
  const listedAt = new Map(
    (await activeThreats(step.session, domains)).map((threat) => [threat.domain, threat.listedAt]),
  );

  const links = new Map<string, Link>();
  for (const sighting of sightings) {
    const key = linkKey(sighting);
    const older = links.get(key) ?? stored.get(key);
    links.set(key, {
      ...sighting,
      tied: older?.tied && older.expiresAt > step.now ? 1 : sighting.tied,
      lastSeen: Math.max(sighting.lastSeen, older?.lastSeen ?? 0),
      expiresAt: Math.max(sighting.expiresAt, older?.expiresAt ?? 0),
      ...countedAt(listedAt.get(sighting.domain), older),
    });
  }
  await saveLinks(step, [...links.values()]);
}

/** A link's listings once it counts for the one made at `latest`, if any. */
function countedAt(latest: number | undefined, older: Link | undefined): Pick<Link, 'listedAt' | 'priorListedAt'> {
  const { listedAt = null, priorListedAt = null } = older ?? {};
  return latest === undefined || latest === listedAt
    ? { listedAt, priorListedAt }
    : { listedAt: latest, priorListedAt: listedAt };
}

/** Links that came before a listing count for it. */
export async function attachLinks(step: Step, added: readonly Threat[]): Promise<void> {
  const live = (await linksOf(step, added)).filter((link) => link.expiresAt > step.now);
  await saveLinks(
    step,
    live.map((link) => ({ ...link, ...countedAt(step.now, link) })),
  );
}

/** A retracted threat should never have been listed, so its addresses count only for an earlier listing. */
export async function detachLinks(step: Step, retracted: readonly Threat[]): Promise<void> {
  const listedAt = new Map(retracted.map((threat) => [threat.domain, threat.listedAt]));
  const links = (await linksOf(step, retracted))
    .filter((link) => link.listedAt === listedAt.get(link.domain))
    .map((link) => ({ ...link, listedAt: link.priorListedAt }));
  await step.session.upsert('links', links);
  await lowerTallies(step, links);
}

export async function removeLinks(step: Step, links: readonly Link[]): Promise<void> {
  await deleteLinks(step.session, links);
  await lowerTallies(step, links);
}

async function linksOf({ session }: Step, threats: readonly Threat[]): Promise<Link[]> {
  return threats.length === 0
    ? []
    : linksOfDomains(
        session,
        threats.map((threat) => threat.domain),
      );
}

/** For links whose listing can only have moved later. */
async function saveLinks(step: Step, links: readonly Link[]): Promise<void> {
  if (links.length === 0) return;
  await step.session.upsert('links', links);
  const before = await talliedAddresses(step.session, distinct(links.map((link) => link.address)));
  const latest = new Map(before.map(({ address, listedAt }) => [address, listedAt]));
  for (const { address, listedAt } of links) {
    if (listedAt !== null) latest.set(address, Math.max(listedAt, latest.get(address) ?? 0));
  }
  await retally(
    step,
    before,
    [...latest].map(([address, listedAt]) => ({ address, listedAt })),
  );
}

async function lowerTallies(step: Step, links: readonly Link[]): Promise<void> {
  if (links.length === 0) return;
  const addresses = distinct(links.map((link) => link.address));
  await retally(step, await talliedAddresses(step.session, addresses), await latestListings(step.session, addresses));
}

async function retally({ session, tallies }: Step, before: LinkedAddress[], after: LinkedAddress[]): Promise<void> {
  for (const { listedAt } of before) tallies.add('addresses', listedAt, -1);
  for (const { listedAt } of after) tallies.add('addresses', listedAt, 1);
  const kept = new Set(after.map(({ address }) => address));
  await untallyAddresses(
    session,
    before.map(({ address }) => address).filter((address) => !kept.has(address)),
  );
  await session.upsert('linkedAddresses', after);
}
