import { isFor, isVisibleTo } from '../core/audience.js';
import type { Report } from '../core/claim.js';
import { type Evidence, evidenceFrom, isHint, renewEvidence, statedEnd } from '../core/evidence.js';
import { kindOf } from '../core/kinds/index.js';
import { trustIn } from '../core/policy.js';
import { NEVER } from '../core/time.js';
import { narrows } from '../core/tlp.js';
import { type Rules, verdictOn } from '../core/verdict.js';
import { guardFor } from '../store/guard-rules.js';
import type { Source } from '../store/tables/threats.js';
import { collate, endingOf, narrowingOf, type Statement } from './collate.js';
import { EvidenceWriter } from './evidence-writer.js';
import type { Judgement } from './judge.js';
import { addLinks, type Sighting, shortenLinks } from './links.js';
import type { Transaction } from './transaction.js';

/** A sensor's hourly limit on new listings. `submit` adds the listings that it causes to `listings`. */
export interface ListingLimit {
  listings: number;
  most: number;
}

/** Turns reports into evidence, judges each subject on all its evidence, and writes the threats and the log. */
export async function submit(
  transaction: Transaction,
  source: Source,
  reports: readonly Report[],
  limit?: ListingLimit,
): Promise<Judgement[]> {
  if (reports.length === 0) return [];
  const { now, policy } = transaction;
  const statements = collate(transaction, source, reports);
  const writer = await EvidenceWriter.open(transaction, source, statements);
  const guard = await guardFor(
    transaction.session,
    statements.map(({ subject }) => subject),
  );
  // Checking the limit needs an extra verdict for each report, so it is skipped if the batch can't reach the limit.
  const isNear = limit !== undefined && limit.listings + statements.length > limit.most;
  for (const statement of statements) {
    const stored = writer.about(statement.subject);
    const own = stored.filter((item) => item.sourceId === source.id);
    for (const item of own) {
      const [marking, ending] = [narrowingOf(statement, item), endingOf(statement, item)];
      if (marking) writer.narrow(item, marking);
      else if (ending) writer.remove(item, ending.revoked ? 'withdrawal' : 'time');
    }
    for (const newer of statement.evidence) {
      const freshFor =
        source.kind === 'sensor' ? kindOf(newer.subject).freshFor?.(newer.subject, guard.ranges) : undefined;
      if (freshFor) newer.expiresAt = Math.min(newer.expiresAt, now + freshFor);
      const older = own.find((item) => item.internal === newer.internal && item.expiresAt > now);
      const item = older ? renewEvidence(older, newer, policy) : newer;
      if (limit) item.overLimit = isNear && isOverLimit({ guard, policy, now }, item, stored, limit) ? 1 : 0;
      writer.put(item);
    }
  }
  const judgements = await writer.save(guard);
  if (limit && !isNear) limit.listings += judgements.filter(({ added }) => isFor(added, source.audience)).length;
  if (trustIn(source.standing, policy) > 0 && limit?.most !== 0)
    await addLinks(transaction, sightingsIn(transaction, source, statements, now + policy.lifetime.link));
  await applyEndsToLinks(transaction, source, statements);
  return judgements;
}

/**
 * Whether new evidence exceeds its sensor's limit. Evidence uses up one listing of the limit only if it is what puts
 * its subject on the list of the sensor's own audience.
 */
function isOverLimit(rules: Rules, fresh: Evidence, all: readonly Evidence[], limit: ListingLimit): boolean {
  if (limit.most === 0) return true;
  const stored = all.filter((item) => isVisibleTo(item, fresh.audience));
  const lists = (evidence: Evidence[]): boolean => verdictOn(fresh.subject, evidence, rules).outcome === 'listed';
  const withFresh = [...stored.filter((item) => item.sourceId !== fresh.sourceId), { ...fresh, overLimit: 0 as const }];
  if (lists(stored) || !lists(withFresh)) return false;
  if (limit.listings >= limit.most) return true;
  limit.listings++;
  return false;
}

export function sightingsIn(
  { now, policy }: Transaction,
  source: Source,
  statements: readonly Statement[],
  expiresAt: number,
): Sighting[] {
  const sightings: Sighting[] = [];
  for (const { reports } of statements) {
    for (const report of reports) {
      for (const address of report.addresses ?? []) {
        sightings.push({
          domain: report.subject,
          address,
          sourceId: source.id,
          audience: source.audience,
          internal: narrows(report.tlp) ? 1 : 0,
          tied: isHint(evidenceFrom(report, source, now, policy), policy) ? 0 : 1,
          lastSeen: Math.min(report.lastSeen ?? now, now),
          expiresAt: Math.min(expiresAt, report.validUntil ?? NEVER),
        });
      }
    }
  }
  return sightings;
}

/** When a source ends its report about a domain or marks it as internal, the source's links from the domain end too. */
function applyEndsToLinks(transaction: Transaction, source: Source, statements: readonly Statement[]): Promise<void> {
  const withEnd = statements.filter(
    ({ endings, evidence }) => endings.length > 0 || evidence.some((item) => item.internal || statedEnd(item) < NEVER),
  );
  const byDomain = new Map(withEnd.map((statement) => [statement.subject, statement]));
  return shortenLinks(transaction, source.id, [...byDomain.keys()], (link) => {
    const statement = byDomain.get(link.domain) as Statement;
    const standing = statement.evidence.find((item) => item.internal === link.internal);
    if (standing) return statedEnd(standing);
    return narrowingOf(statement, link) || endingOf(statement, link) ? transaction.now : NEVER;
  });
}
