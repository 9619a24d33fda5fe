import { type Audience, isVisibleTo } from '../core/audience.js';
import { contextOf, readBasis, shownContext } from '../core/basis.js';
import { distinct } from '../core/collections.js';
import { type Context, emptyContext } from '../core/context.js';
import { confidenceOf, type Evidence } from '../core/evidence.js';
import type { Hold } from '../core/hold.js';
import { isLive, type Score, score, weightOf } from '../core/score.js';
import { isoTime, isoTimeOrNull } from '../core/time.js';
import { type Verdict, verdictOn } from '../core/verdict.js';
import type { Ingest } from '../ingest/ingest.js';
import { evidenceAbout } from '../store/evidence.js';
import { guardFor } from '../store/guard-rules.js';
import { linksOfDomains } from '../store/links.js';
import { sourceById } from '../store/sources.js';
import type { Threat } from '../store/tables/threats.js';
import { threatsOver } from '../store/threats.js';

export interface WeighedEvidence extends Evidence {
  sourceName: string;
  live: boolean;
  weight: number;
  /**
   * Whether this evidence came from a member and has context that is hidden from others until an operator approves it.
   */
  awaitsApproval: boolean;
}

export interface Weighed {
  evidence: WeighedEvidence[];
  score: Score | undefined;
  threshold: number;
}

export interface ValueExplanation extends Weighed {
  hold: Hold | undefined;
  /** The verdict on all evidence, both public and internal. */
  verdict: Verdict;
  /** The nearest active threat for the value or a parent. `listedFor` is the widest audience that has such a threat. */
  threat: Threat | undefined;
  listedFor: Audience | null;
  context: Context;
  addresses: string[];
}

export async function weigh({ store, transactions, clock }: Ingest, subject: string): Promise<Weighed> {
  const [policy, now] = [await transactions.policy(), clock()];
  const stored = (await evidenceAbout(store, subject)).sort(
    (a, b) => a.firstSeen - b.firstSeen || a.sourceId - b.sourceId,
  );
  const live = stored.filter((item) => isLive(item, now, policy));
  const weighed = async (item: Evidence): Promise<WeighedEvidence> => ({
    ...item,
    confidence: confidenceOf(item, policy),
    sourceName: (await sourceById(store, item.sourceId))?.name ?? '',
    live: live.includes(item),
    weight: weightOf(item, policy),
    awaitsApproval: JSON.stringify(shownContext(item, live)) !== JSON.stringify(item.details?.context),
  });
  return {
    evidence: await Promise.all(stored.map(weighed)),
    score: score(stored, now, policy),
    threshold: policy.threshold,
  };
}

/** Shows what the guard, the scoring and the verdict make of a value, using the same functions as the real pipeline. */
export async function explainValue(ingest: Ingest, value: string): Promise<ValueExplanation> {
  const { store } = ingest;
  const rules = {
    guard: await guardFor(store, [value]),
    policy: await ingest.transactions.policy(),
    now: ingest.clock(),
  };
  const weighed = await weigh(ingest, value);
  const links = (await linksOfDomains(store, [value])).filter((link) => link.expiresAt > rules.now);
  const [threat] = await threatsOver(store, value, 'internal');
  return {
    ...weighed,
    hold: rules.guard.check(value),
    verdict: verdictOn(value, weighed.evidence, rules),
    threat,
    listedFor: (await threatsOver(store, value, 'public')).length > 0 ? 'public' : threat ? 'internal' : null,
    context: contextOf(threat ? readBasis(threat.basis) : []),
    addresses: distinct(links.map((link) => link.address)),
  };
}

export function evidenceRecords({ evidence }: Pick<Weighed, 'evidence'>) {
  return evidence.map((item) => ({
    source: item.sourceName,
    type: item.type,
    confidence: item.confidence,
    weight: item.live ? Number(item.weight.toFixed(4)) : 0,
    first_seen: isoTime(item.firstSeen),
    expires_at: isoTimeOrNull(item.expiresAt),
    reason: item.reason,
    audience: isVisibleTo(item, 'public') ? ('public' as const) : ('internal' as const),
    tlp: item.details?.tlp ?? null,
    valid_until: isoTimeOrNull(item.details?.validUntil ?? null),
    over_limit: item.overLimit === 1,
    context: item.details?.context ?? emptyContext(),
    context_awaits_approval: item.awaitsApproval,
  }));
}
