import type { DomainLookup } from '../contract/lookups.js';
import type { Audience } from '../core/audience.js';
import { contextOf } from '../core/basis.js';
import { distinct } from '../core/collections.js';
import { lineageOf } from '../core/domain.js';
import { trustIn } from '../core/policy.js';
import { HISTORY_KEPT } from '../core/threat.js';
import { isoTime } from '../core/time.js';
import type { Index } from '../replica/index/index.js';
import type { Indexed } from '../replica/index/threat-index.js';
import { liveLinksFrom } from '../store/links.js';
import { endedThreats } from '../store/threats.js';
import { concealmentAmong } from './concealment.js';
import { type Scope, shownBasis } from './scope.js';
import { threatRecord } from './threat-record.js';

const MOST_ADDRESSES = 1000;
const MOST_HISTORY = 1000;

export async function lookUpDomain(scope: Scope, domain: string, isPaid: boolean, now: number): Promise<DomainLookup> {
  const index = scope.replica.index;
  const threat = nearestThreat(index, domain, scope.audience);
  const basis = threat ? (await shownBasis(scope, threat)).basis : [];
  const answer: DomainLookup = {
    domain,
    listed: threat !== undefined,
    threat: threat ? threatRecord(threat) : null,
    evidence: threat
      ? basis.map(({ source, type = threat.type, firstSeen = threat.firstSeen }) => ({
          source: scope.sources.get(source)?.publicName ?? 'operator',
          type,
          first_seen: isoTime(firstSeen),
        }))
      : [],
    context: contextOf(basis),
  };
  if (!isPaid) return answer;
  answer.ips = threat && index.withLinks.mayHave(threat.value) ? await addressesOf(scope, threat.value, now) : [];
  answer.history = index.withHistory.mayHave(domain) ? await historyOf(scope, domain, now) : [];
  return answer;
}

function nearestThreat({ threats }: Index, domain: string, audience: Audience): Indexed | undefined {
  for (const name of lineageOf(domain)) {
    const position = threats.named(name, audience);
    if (position) return threats.read(position, audience);
  }
  return undefined;
}

async function addressesOf({ session, replica, audience }: Scope, domain: string, now: number): Promise<string[]> {
  const links = (await liveLinksFrom(session, domain, audience, now, 5 * MOST_ADDRESSES))
    .filter((link) => trustIn(link.standing, replica.known.policy) > 0)
    .sort((a, b) => b.lastSeen - a.lastSeen || (a.address < b.address ? -1 : 1));
  return distinct(links.map(({ address }) => address)).slice(0, MOST_ADDRESSES);
}

async function historyOf(scope: Scope, domain: string, now: number): Promise<DomainLookup['history']> {
  const history: DomainLookup['history'] = [];
  const ended = await endedThreats(scope.session, domain, scope.audience, now - HISTORY_KEPT, MOST_HISTORY);
  const isConcealed = await concealmentAmong(scope, ended);
  for (const threat of ended)
    if (!isConcealed(threat) && (await shownBasis(scope, threat)).isWhole)
      history.push({ ...threatRecord(threat), ended_at: isoTime(threat.endedAt ?? now) });
  return history;
}
