import { setImmediate as nextTurn } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { AddressReputation } from '../contract/lookups.js';
import { isVisibleTo } from '../core/audience.js';
import type { Evidence } from '../core/evidence.js';
import { trustIn } from '../core/policy.js';
import { LinkFacts } from '../core/reputation.js';
import { type Clock, MINUTE, SECOND } from '../core/time.js';
import { checkOf, hashOf } from '../replica/index/hash.js';
import type { Index } from '../replica/index/index.js';
import type { LinkedThreat } from './address-record.js';
import { addressRecord, MOST_DOMAINS, newestOf } from './address-record.js';
import type { Scope } from './scope.js';

/** For an address with more links than this, the answer is cached, and the links are read this many at a time. */
const BUSY = 2000;

interface Kept {
  answer: Promise<AddressReputation>;

  /**
   * The cached answer is valid while the version is unchanged, and until the first of its links or evidence expires.
   */
  version: string;
  until: number;
}

/** Works out the reputations of IP addresses from memory, without SQL. */
export class Addresses {
  private readonly busy = new LRUCache<string, Kept>({ max: 100 });

  constructor(
    private readonly scope: Scope,
    private readonly clock: Clock,
  ) {}

  async reputation(address: string): Promise<AddressReputation> {
    const index = this.scope.replica.index;
    const now = this.clock();
    const kept = this.busy.get(address);
    if (kept?.version === this.versionOf(index) && now < kept.until) return kept.answer;
    const links = index.links.linksTo(address);
    if (links.length <= BUSY) return this.read(index, address, links, { until: 0 });

    const fresh = { version: this.versionOf(index), until: now + MINUTE };
    const answer = this.read(index, address, links, fresh);
    this.busy.set(address, Object.assign(fresh, { answer }));
    answer.catch(() => this.busy.delete(address));
    return answer;
  }

  private versionOf(index: Index): string {
    const { state, ranges, networks } = this.scope.replica;
    const { countsVersion, sourcesVersion, policy, pinnedPolicy } = state;
    return [
      index.version,
      ranges.version,
      networks.version,
      countsVersion,
      sourcesVersion,
      policy,
      pinnedPolicy,
    ].join();
  }

  private async read(
    index: Index,
    address: string,
    links: number[],
    validity: { until: number },
  ): Promise<AddressReputation> {
    const { replica, audience } = this.scope;
    const { policy, sources, pullTimes } = replica.known;
    const domains = index.threats.domain;
    const now = this.clock();
    const facts = new LinkFacts();
    const check = checkOf(address);
    const ids = new Set<number>();
    let newest: LinkedThreat[] = [];
    let lowestKept = 0;
    for (const [at, number] of links.entries()) {
      if (at % BUSY === BUSY - 1) await nextTurn();
      const link = index.links.read(number, check);
      const source = link && sources.get(link.sourceId);
      if (!link || !source || link.expiresAt <= now || trustIn(source.standing, policy) === 0) continue;
      if (!isVisibleTo({ internal: link.internal, audience: source.audience }, audience)) continue;
      validity.until = Math.min(validity.until, link.expiresAt);
      const position = domains.hashed(link.domainHash, link.domainCheck, audience);
      if (position || !index.isHeld(link.domainHash, link.domainCheck, audience)) facts.see(link.lastSeen);
      if (!position) continue;
      const [segment, place] = position;
      facts.addThreat(() => segment.nameAt(place), link.tied);
      const id = segment.idAt(place);
      if (
        ids.size < ids.add(id).size &&
        id > lowestKept &&
        newest.push(domains.read(position, audience)) > 2 * MOST_DOMAINS
      ) {
        newest = newestOf(newest);
        lowestKept = newest.at(-1)?.id ?? 0;
      }
    }

    const subjects = index.prefixes.subjectsFor(address);
    const evidence = subjects.flatMap((subject) => this.evidenceAbout(index, subject));
    // An address's score falls as its evidence ages, so such an answer is cached for only a second.
    if (evidence.length > 0) validity.until = Math.min(validity.until, now + SECOND);
    const listings = evidence.length > 0 ? subjects.flatMap((subject) => index.listingOf(subject, audience) ?? []) : [];
    return addressRecord(
      { address, listings, evidence, links: facts, linkedCount: ids.size, linked: newest },
      { sources, pullTimes, policy, ranges: replica.ranges.current, networks: replica.networks.current },
      now,
    );
  }

  private evidenceAbout(index: Index, subject: string): Evidence[] {
    const { sources, audience, replica } = this.scope;
    const held = index.evidence.about(subject);
    if (held.length === 0) return [];
    const visible = held.flatMap((item): Evidence[] => {
      const source = sources.get(item.sourceId);
      if (!source || !isVisibleTo({ internal: item.internal, audience: source.audience }, audience)) return [];
      const { owner, feedConfidence, standing } = source;
      return [
        Object.assign(item, {
          subject,
          owner,
          feedConfidence,
          standing,
          audience: source.audience,
          compromised: 0 as const,
          reason: null,
        }),
      ];
    });
    // The index records that an address is held, but not why. If the address isn't shared and isn't over a sensor's
    // limit, the reason must be that the operator allows it.
    const isAllowed =
      index.isHeld(hashOf(subject), checkOf(subject), audience) &&
      !visible.some(({ overLimit }) => overLimit) &&
      !replica.ranges.current.isShared(subject);
    return isAllowed ? [] : visible;
  }
}
