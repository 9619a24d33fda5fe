import { isAddress } from '../core/address.js';
import { distinct, groupBy } from '../core/collections.js';
import { evidenceFrom, isHint, mergeEvidence, type Report, type SourcedEvidence } from '../core/evidence.js';
import { trustIn } from '../core/policy.js';
import { verdictOn } from '../core/verdict.js';
import { evidenceAbout, saveEvidence } from '../store/evidence.js';
import type { Source } from '../store/tables.js';
import { type Judgement, judge } from './judge.js';
import type { Step } from './transaction.js';
import { addLinks, type Sighting } from './links.js';

/** A sensor's allowance of new listings. `submit` counts those that it causes. */
export interface ListingLimit {
  listings: number;
  most: number;
}

/** The road: reports become evidence, evidence is guarded and scored, and the verdicts become threats and changes. */
export async function submit(
  step: Step,
  source: Source,
  reports: readonly Report[],
  limit?: ListingLimit,
): Promise<Judgement[]> {
  if (reports.length === 0) return [];
  const fresh = collate(step, source, reports);
  const evidence = await gather(step, fresh.keys());
  for (const [subject, newer] of fresh) {
    const older = evidence.get(subject)?.find((item) => item.sourceId === source.id && item.expiresAt > step.now);
    if (older) fresh.set(subject, { ...newer, ...mergeEvidence(older, newer, step.policy) });
  }
  if (limit)
    for (const item of fresh.values())
      item.overLimit = isOverLimit(step, item, evidence.get(item.subject) ?? [], limit) ? 1 : 0;
  const mayLink = trustIn(source.standing, step.policy) > 0 && limit?.most !== 0;
  return record(step, evidence, [...fresh.values()], mayLink ? sightingsIn(step, source, reports) : []);
}

/** Spends one of the limit's listings if this evidence is what would list its domain. */
function isOverLimit(step: Step, fresh: SourcedEvidence, stored: SourcedEvidence[], limit: ListingLimit): boolean {
  if (limit.most === 0) return true;
  const lists = (evidence: SourcedEvidence[]): boolean => verdictOn(fresh.subject, evidence, step).outcome === 'listed';
  const withFresh = [...stored.filter((item) => item.sourceId !== fresh.sourceId), { ...fresh, overLimit: 0 as const }];
  if (isAddress(fresh.subject) || lists(stored) || !lists(withFresh)) return false;
  if (limit.listings >= limit.most) return true;
  limit.listings++;
  return false;
}

/** One piece of evidence for each subject of the reports. */
export function collate(
  step: Pick<Step, 'now' | 'policy'>,
  source: Source,
  reports: readonly Report[],
): Map<string, SourcedEvidence> {
  const { owner, standing } = source;
  const collated = new Map<string, SourcedEvidence>();
  for (const report of reports) {
    const newer = evidenceFrom(report, source.id, step.now, step.policy);
    const older = collated.get(report.subject);
    collated.set(
      report.subject,
      Object.assign(older ? mergeEvidence(older, newer, step.policy) : newer, { owner, standing }),
    );
  }
  return collated;
}

/** All stored evidence about some subjects, from every source. */
export async function gather(step: Step, subjects: Iterable<string>): Promise<Map<string, SourcedEvidence[]>> {
  return groupBy(await evidenceAbout(step.session, distinct(subjects)), (item) => item.subject);
}

export function sightingsIn({ now, policy }: Step, source: Source, reports: readonly Report[]): Sighting[] {
  const sightings: Sighting[] = [];
  for (const report of reports) {
    if (report.addresses.length === 0) continue;
    const tied = isHint(evidenceFrom(report, source.id, now, policy), policy) ? 0 : 1;
    for (const address of report.addresses) {
      const expiresAt = now + policy.lifetime.link;
      sightings.push({
        domain: report.subject,
        address,
        sourceId: source.id,
        tied,
        lastSeen: report.lastSeen ?? now,
        expiresAt,
      });
    }
  }
  return sightings;
}

/** Puts one source's evidence in place of what it had, and judges its subjects. */
export async function record(
  step: Step,
  evidence: Map<string, SourcedEvidence[]>,
  fresh: readonly SourcedEvidence[],
  sightings: readonly Sighting[],
): Promise<Judgement[]> {
  const cases = new Map<string, SourcedEvidence[]>();
  for (const item of fresh) {
    const others = evidence.get(item.subject)?.filter((other) => other.sourceId !== item.sourceId);
    cases.set(item.subject, others ? [...others, item] : [item]);
  }
  await saveEvidence(step.session, fresh);
  const judgements = await judge(step, cases, 'expired', [...evidence.keys()]);
  await addLinks(step, sightings);
  return judgements;
}
