import type { RelatedThreats } from '../contract/lookups.js';
import { type Audience, isFor } from '../core/audience.js';
import { distinct } from '../core/collections.js';
import { type Policy, trustIn } from '../core/policy.js';
import { knownRanges } from '../store/known-ranges.js';
import type { SourcedLink } from '../store/links.js';
import { liveLinksAt, liveLinksFrom } from '../store/links.js';
import type { Session } from '../store/store.js';
import type { Threat } from '../store/tables/threats.js';
import { activeThreats } from '../store/threats.js';
import { lookUpDomain } from './lookup.js';
import type { Scope } from './scope.js';
import { type Search, searchThreats } from './search.js';
import { threatRecord } from './threat-record.js';

const MOST_ADDRESSES = 20;
const MOST_AT_AN_ADDRESS = 200;
const MOST_FAMILIES = 3;

/**
 * Returns the listed names that were seen at the same IP addresses as the given names, the newest first for each
 * address. Shared addresses, such as a CDN's, are ignored.
 */
export async function threatsAtSameAddress(
  session: Session,
  audience: Audience,
  names: readonly string[],
  policy: Policy,
  now: number,
): Promise<{ threat: Threat; because: string }[]> {
  const ranges = await knownRanges(session);
  const isTrusted = ({ standing }: SourcedLink): boolean => trustIn(standing, policy) > 0;
  const addresses: string[] = [];
  for (const name of names)
    for (const link of await liveLinksFrom(session, name, audience, now, 5 * MOST_ADDRESSES))
      if (isTrusted(link) && !ranges.isShared(link.address)) addresses.push(link.address);

  const found = new Map<string, { threat: Threat; because: string }>();
  for (const address of distinct(addresses).slice(0, MOST_ADDRESSES)) {
    const domains = (await liveLinksAt(session, address, audience, now, MOST_AT_AN_ADDRESS))
      .filter(isTrusted)
      .map(({ domain }) => domain);
    // The store's order follows a name's first evidence, which may be internal, so it must not show in the answer.
    const threats = (await activeThreats(session, distinct(domains))).sort(
      (a, b) => b.listedAt - a.listedAt || (a.value < b.value ? -1 : 1),
    );
    for (const threat of threats)
      if (isFor(threat.audiences, audience) && !names.includes(threat.value) && !found.has(threat.value))
        found.set(threat.value, { threat, because: `the same address, ${address}` });
  }
  return [...found.values()];
}

/**
 * Returns related threats, closest first: those with the same address, then the same campaign, then the same family.
 */
export async function relatedThreats(
  scope: Scope,
  domain: string,
  limit: number,
  now: number,
  isWanted: () => boolean,
): Promise<RelatedThreats> {
  const { session, audience, replica } = scope;
  const { threat, campaign, context } = await lookUpDomain(scope, domain, true, now);
  const neighbours = threat
    ? await threatsAtSameAddress(session, audience, [threat.domain], replica.known.policy, now)
    : [];
  const related = new Map(
    neighbours.map((own) => [own.threat.value, { threat: threatRecord(own.threat), because: own.because }]),
  );
  const searches: [Partial<Search>, string][] = context.families
    .slice(0, MOST_FAMILIES)
    .map((family) => [{ family }, `the same family, ${family}`]);
  if (campaign) searches.unshift([{ campaign: campaign.id }, `the same campaign, ${campaign.pattern}`]);
  for (const [search, because] of searches) {
    if (related.size >= limit) break;
    for (const { context: _context, ...found } of (
      await searchThreats(scope, { ...search, limit: limit + 1, now }, isWanted)
    ).data) {
      const name = found.domain ?? '';
      if (name !== threat?.domain && !related.has(name))
        related.set(name, { threat: { ...found, domain: name }, because });
    }
  }
  return { data: [...related.values()].slice(0, limit) };
}
