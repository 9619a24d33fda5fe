import { distinct } from '../core/collections.js';
import type { Hold } from '../core/guard.js';
import { isLive, type Score, score, weightOf } from '../core/score.js';
import { isoTime, isoTimeOrNull } from '../core/time.js';
import { type Verdict, verdictOn } from '../core/verdict.js';
import { type NamedEvidence, namedEvidenceAbout } from '../store/evidence.js';
import { linksOfDomains } from '../store/links.js';
import type { Threat } from '../store/tables.js';
import { nearestThreat } from '../store/threats.js';
import type { Ledger } from './transaction.js';

export interface Weighed {
  evidence: (NamedEvidence & { live: boolean; weight: number })[];
  score: Score | undefined;
}

export interface DomainExplanation extends Weighed {
  hold: Hold | undefined;
  verdict: Verdict;
  /** The nearest active threat at or above the name. */
  threat: Threat | undefined;
  addresses: string[];
}

export async function weigh({ store, policy, clock }: Ledger, subject: string): Promise<Weighed> {
  const now = clock();
  const evidence = (await namedEvidenceAbout(store, subject)).sort(
    (a, b) => a.firstSeen - b.firstSeen || a.sourceId - b.sourceId,
  );
  return {
    evidence: evidence.map((item) => ({ ...item, live: isLive(item, now, policy), weight: weightOf(item, policy) })),
    score: score(evidence, now, policy),
  };
}

/** Each stage's view of a domain, from the same functions that decide. */
export async function explainDomain(ledger: Ledger, domain: string): Promise<DomainExplanation> {
  const { store, policy } = ledger;
  const now = ledger.clock();
  const { guard } = await ledger.current();
  const weighed = await weigh(ledger, domain);
  const links = (await linksOfDomains(store, [domain])).filter((link) => link.expiresAt > now);
  return {
    ...weighed,
    hold: guard.check(domain),
    verdict: verdictOn(domain, weighed.evidence, { guard, policy, now }),
    threat: await nearestThreat(store, domain),
    addresses: distinct(links.map((link) => link.address)),
  };
}

export function evidenceRecords({ evidence }: Weighed) {
  return evidence.map((item) => ({
    source: item.name,
    type: item.type,
    confidence: item.confidence,
    weight: item.live ? Number(item.weight.toFixed(4)) : 0,
    first_seen: isoTime(item.firstSeen),
    expires_at: isoTimeOrNull(item.expiresAt),
    reason: item.reason,
  }));
}
