import { setImmediate as nextTurn } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { AddressReputation, LinkedDomain } from '../contract/lookups.js';
import { type Audience, isVisibleTo } from '../core/audience.js';
import type { Evidence } from '../core/evidence.js';
import { type Policy, trustIn } from '../core/policy.js';
import { AddressFacts } from '../core/reputation.js';
import { isLive, score } from '../core/score.js';
import { type Clock, isoTime, isoTimeOrNull, MINUTE } from '../core/time.js';
import { checkOf } from '../replica/index/hash.js';
import type { Index } from '../replica/index/index.js';
import { subjectsNamed } from '../store/evidence.js';
import type { Session } from '../store/store.js';
import type { Listing } from '../store/tables/threats.js';
import type { Scope } from './scope.js';

const MOST_DOMAINS = 1000;
/** An address with more links than this has its answer kept, and is read in slices of this many. */
const BUSY = 2000;

type LinkedThreat = Pick<Listing, 'id' | 'value' | 'type' | 'firstSeen'>;

interface Kept {
  answer: Promise<AddressReputation>;

  /** It holds while these stay the same, until the first of its links or evidence ends. */
  version: string;
  until: number;
}

/** Addresses' reputations, from the index. The store is asked only about an address that is reported itself. */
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
    const { state, sharedAddresses } = this.scope.replica;
    const { countsVersion, sourcesVersion, policy, pinnedPolicy } = state;
    return [index.version, sharedAddresses.version, countsVersion, sourcesVersion, policy, pinnedPolicy].join();
  }

  private async read(
    index: Index,
    address: string,
    links: number[],
    validity: { until: number },
  ): Promise<AddressReputation> {
    const { session, replica, audience } = this.scope;
    const { policy, sources } = replica.known;
    const now = this.clock();
    const subjects = index.subjectsFor(address);
    const facts = subjects.length > 0 ? await ownFacts(session, subjects, audience, policy, now) : new AddressFacts();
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
      const position = index.threats.hashed(link.domainHash, link.domainCheck, audience);
      if (position || !index.isHeld(link.domainHash, link.domainCheck, audience)) facts.see(link.lastSeen);
      if (!position) continue;
      const [segment, place] = position;
      facts.addThreat(() => segment.nameAt(place), link.tied);
      const id = segment.idAt(place);
      if (
        ids.size < ids.add(id).size &&
        id > lowestKept &&
        newest.push(index.threats.read(position, audience)) > 2 * MOST_DOMAINS
      ) {
        newest = newestOf(newest);
        lowestKept = newest.at(-1)?.id ?? 0;
      }
    }
    if (subjects.length > 0) validity.until = 0;
    return reputationRecord(address, facts, replica.sharedAddresses.has(address), ids.size, newest);
  }
}

/** What is said of an address itself, and of the ranges around it. */
export async function ownFacts(
  session: Session,
  subjects: readonly string[],
  audience: Audience,
  policy: Policy,
  now: number,
): Promise<AddressFacts> {
  const facts = new AddressFacts();
  for (const { evidence } of await subjectsNamed(session, subjects)) {
    for (const item of evidence) if (isVisibleTo(item, audience) && isLive(item, now, policy)) facts.see(item.lastSeen);
    facts.isListed ||= listsAddress(evidence, audience, policy, now);
  }
  return facts;
}

export function listsAddress(evidence: readonly Evidence[], audience: Audience, policy: Policy, now: number): boolean {
  const counted = evidence.filter((item) => isVisibleTo(item, audience) && !item.overLimit);
  return score(counted, now, policy)?.lists ?? false;
}

export function reputationRecord(
  address: string,
  facts: AddressFacts,
  isShared: boolean,
  count: number,
  threats: LinkedThreat[],
): AddressReputation {
  return {
    ip: address,
    reputation: facts.reputation(isShared),
    threat_count: count + Number(facts.isListed),
    last_seen: isoTimeOrNull(facts.lastSeen || null),
    domains: newestOf(threats).map(
      ({ value: domain, type, firstSeen }): LinkedDomain => ({ domain, type, first_seen: isoTime(firstSeen) }),
    ),
  };
}

function newestOf(threats: LinkedThreat[]): LinkedThreat[] {
  return threats.sort((a, b) => b.id - a.id).slice(0, MOST_DOMAINS);
}
