import type { DomainLookup, UrlLookup } from '../contract/lookups.js';
import { contextOf } from '../core/basis.js';
import { distinct } from '../core/collections.js';
import { emptyContext } from '../core/context.js';
import { KINDS, kindOf } from '../core/kinds/index.js';
import { trustIn } from '../core/policy.js';
import { HISTORY_KEPT } from '../core/threat.js';
import { isoTime } from '../core/time.js';
import { unwrapLink } from '../core/unwrap.js';
import { canonicalUrl } from '../core/url.js';
import type { Indexed } from '../replica/index/threat-index.js';
import { guardFor } from '../store/guard-rules.js';
import { liveLinksFrom } from '../store/links.js';
import { endedThreats } from '../store/threats.js';
import { concealmentAmong } from './concealment.js';
import { type Scope, shownBasis } from './scope.js';
import { campaignRecord, recordOfKind, threatRecord } from './threat-record.js';

const MOST_ADDRESSES = 1000;
const MOST_HISTORY = 1000;

/** The nearest active threat that applies to a value of any kind. */
export function listingOver({ replica, audience }: Scope, value: string): Indexed | undefined {
  const { index, ranges } = replica;
  const kind = kindOf(value);
  for (const cover of kind.covering(value, index.prefixes)) {
    const threat = index.listingOf(cover, audience);
    if (threat && kind.isListedBy(value, threat, ranges.current)) return threat;
  }
  return undefined;
}

async function reasonsFor(
  scope: Scope,
  threat: Indexed | undefined,
): Promise<Pick<DomainLookup, 'evidence' | 'context'>> {
  if (!threat) return { evidence: [], context: emptyContext() };
  const { basis } = await shownBasis(scope, threat);
  return {
    evidence: basis.map(({ source, type = threat.type, firstSeen = threat.firstSeen }) => ({
      source: scope.sources.get(source)?.publicName ?? 'operator',
      type,
      first_seen: isoTime(firstSeen),
    })),
    context: contextOf(basis),
  };
}

export type LookedUp = Pick<UrlLookup, 'listed' | 'threat' | 'evidence' | 'context'>;

/**
 * `written` is the value as the caller gave it. A link that a mail filter or a redirector has wrapped counts as listed
 * if its target is listed.
 */
export async function lookUp(scope: Scope, value: string, written: string): Promise<LookedUp> {
  let threat = listingOver(scope, value);
  const inner = threat ? undefined : unwrapLink(written);
  const target = inner && canonicalUrl(inner.link);
  if (target) threat = listingOver(scope, target);
  const { evidence, context } = await reasonsFor(scope, threat);
  return { listed: threat !== undefined, threat: threat ? recordOfKind(threat) : null, evidence, context };
}

export async function lookUpUrl(scope: Scope, url: string, written: string): Promise<UrlLookup> {
  const { listed, threat, evidence, context } = await lookUp(scope, url, written);
  return { url, domain: KINDS.url.nameOf(url) ?? null, listed, match: threat?.kind ?? null, threat, evidence, context };
}

export async function lookUpDomain(scope: Scope, domain: string, isPaid: boolean, now: number): Promise<DomainLookup> {
  const { index } = scope.replica;
  const threat = listingOver(scope, domain);
  const { evidence, context } = await reasonsFor(scope, threat);
  const answer: DomainLookup = {
    domain,
    listed: threat !== undefined,
    threat: threat ? threatRecord(threat) : null,
    evidence,
    context,
  };
  if (!isPaid) return answer;
  answer.ips = threat && index.withLinks.mayHave(threat.value) ? await addressesOf(scope, threat.value, now) : [];
  answer.history = index.withHistory.mayHave(domain) ? await historyOf(scope, domain, now) : [];
  const campaign = scope.replica.known.campaigns[scope.audience].find(domain);
  answer.campaign = campaignRecord(
    campaign && (threat || !(await guardFor(scope.session, [domain])).check(domain)) ? campaign : undefined,
  );
  return answer;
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
