import type { AddressReputation, LinkedDomain } from '../contract/lookups.js';
import { shownContext } from '../core/basis.js';
import { emptyContext, mergeContexts } from '../core/context.js';
import type { Evidence } from '../core/evidence.js';
import type { Proviso } from '../core/kinds/kind.js';
import type { KnownRanges } from '../core/known-ranges.js';
import type { Networks } from '../core/networks.js';
import { addressScore, type LinkFacts, reputationOf } from '../core/reputation.js';
import { isLive, score } from '../core/score.js';
import { isoTime, isoTimeOrNull } from '../core/time.js';
import type { Known } from '../replica/known.js';
import type { Listing } from '../store/tables/threats.js';
import { recordOfKind } from './threat-record.js';

export const MOST_DOMAINS: number = 1000;

export type LinkedThreat = Pick<Listing, 'id' | 'value' | 'type' | 'firstSeen'>;

/** What one audience may know of an address, whether it was read from the index or from the store. */
export interface AddressFindings {
  address: string;
  /** The listings of the address and of the ranges that contain it, narrowest first. */
  listings: readonly (Omit<Listing, 'basis'> & { proviso: Proviso })[];
  /** The evidence about the address and those ranges, unless the operator has allowed them. */
  evidence: readonly Evidence[];
  links: LinkFacts;
  /** How many active threats are linked to the address. `linked` holds at least the newest of those threats. */
  linkedCount: number;
  linked: LinkedThreat[];
}

export type AddressTables = Pick<Known, 'sources' | 'pullTimes' | 'policy'> & {
  ranges: KnownRanges;
  networks: Networks;
};

export function addressRecord(findings: AddressFindings, tables: AddressTables, now: number): AddressReputation {
  const { address, links } = findings;
  const { sources, pullTimes, policy, ranges, networks } = tables;
  const isShared = ranges.isShared(address);
  const listings = isShared ? [] : findings.listings;
  // Prefer a more serious listing to a crawler listing, because a crawler in a criminal network is as dangerous as that
  // network. A known research scanner is the exception.
  const threat = listings.find(({ type, proviso }) => type !== 'crawler' || proviso === 'scanner') ?? listings[0];
  // An entry that has no date of its own was last seen when its feed was last pulled.
  const live = findings.evidence
    .filter((item) => isLive(item, now, policy))
    .map((item) =>
      item.kept && !item.details?.isDated
        ? { ...item, lastSeen: Math.max(item.lastSeen, pullTimes.get(item.sourceId) ?? 0) }
        : item,
    );
  const own = score(
    live.filter(({ overLimit }) => !overLimit),
    now,
    policy,
  );
  const lastSeen = Math.max(links.lastSeen, ...live.map((item) => item.lastSeen));
  const facts = { listedAs: threat?.type, own, lastSeen, links };
  const shown = (own?.counted ?? [])
    .filter(({ subject }) => listings.some(({ value }) => value === subject))
    .sort((a, b) => a.firstSeen - b.firstSeen || a.sourceId - b.sourceId);
  return {
    ip: address,
    reputation: isShared ? 'shared' : reputationOf(facts),
    threat_count: findings.linkedCount + Number(threat !== undefined),
    last_seen: isoTimeOrNull(lastSeen || null),
    domains: newestOf(findings.linked).map(
      ({ value, type, firstSeen }): LinkedDomain => ({ domain: value, type, first_seen: isoTime(firstSeen) }),
    ),
    listed: threat !== undefined,
    threat: threat ? recordOfKind(threat) : null,
    score: isShared ? 0 : addressScore(facts, now),
    evidence: shown.map((item) => ({
      source: sources.get(item.sourceId)?.publicName ?? 'operator',
      type: item.type,
      first_seen: isoTime(item.firstSeen),
      last_seen: isoTime(item.lastSeen),
    })),
    context: mergeContexts(shown.map((item) => shownContext(item, shown))) ?? emptyContext(),
    network: networks.networkOf(address) ?? null,
    labels: ranges.labelsOf(address),
  };
}

export function newestOf(threats: LinkedThreat[]): LinkedThreat[] {
  return threats.sort((a, b) => b.id - a.id).slice(0, MOST_DOMAINS);
}
