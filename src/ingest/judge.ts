import { isAddress } from '../core/address.js';
import { distinct, groupBy } from '../core/collections.js';
import type { SourcedEvidence } from '../core/evidence.js';
import type { Score } from '../core/score.js';
import type { Ending } from '../core/threat.js';
import { type Verdict, verdictOn } from '../core/verdict.js';
import { evidenceAbout } from '../store/evidence.js';
import type { Change, Threat, Unlisted } from '../store/tables.js';
import { activeThreats } from '../store/threats.js';
import { deleteUnlisted, unlistedAmong } from '../store/unlisted.js';
import type { Step } from './transaction.js';
import { attachLinks, detachLinks } from './links.js';

export interface Judgement {
  domain: string;
  verdict: Verdict;
  change?: 'added' | 'removed';
}

/**
 * Makes the threats, the unlisted names and the log agree with the evidence. Addresses are scored when they are read.
 * A threat that the guard stops is retracted; one whose score no longer lists it ends as `ending` says.
 * `known` names the subjects that had evidence before. The others can have no threat and no hold to look for.
 */
export async function judge(
  step: Step,
  cases: Map<string, SourcedEvidence[]>,
  ending: Ending,
  known?: string[],
): Promise<Judgement[]> {
  const domains = [...cases.keys()].filter((subject) => !isAddress(subject));
  const judgedBefore = known ?? domains;
  const active = new Map((await activeThreats(step.session, judgedBefore)).map((threat) => [threat.domain, threat]));
  const written: Threat[] = [];

  const judgements = domains.map((domain): Judgement => {
    const verdict = verdictOn(domain, cases.get(domain) ?? [], step);
    const threat = active.get(domain);
    if (verdict.outcome === 'listed') {
      const { value: confidence, firstSeen } = verdict.score;
      if (!threat) written.push(add(step, domain, verdict.score));
      else if (threat.confidence !== confidence || firstSeen < threat.firstSeen) {
        const rescored = threat.confidence !== confidence && {
          rescoredSeq: ++step.state.head,
          priorConfidence: threat.confidence,
        };
        written.push({ ...threat, ...rescored, confidence, firstSeen: Math.min(firstSeen, threat.firstSeen) });
      }
      return { domain, verdict, change: threat ? undefined : 'added' };
    }
    if (!threat) return { domain, verdict };
    const guarded = verdict.outcome === 'held' && verdict.hold.reason !== 'sensor limit';
    written.push(remove(step, threat, guarded ? 'retracted' : ending));
    return { domain, verdict, change: 'removed' };
  });

  const added = written.filter((threat) => !active.has(threat.domain));
  const removed = written.filter((threat) => threat.status !== 'active');
  const changes = [...added, ...removed].map(
    (threat): Change => ({ seq: threat.removedSeq ?? threat.id, threatId: threat.id, at: step.now }),
  );
  if (changes.length > 0) step.state.listHead = step.state.head;
  await step.session.upsert('threats', written);
  await step.session.upsert('changes', changes);
  await attachLinks(step, added);
  await detachLinks(
    step,
    removed.filter((threat) => threat.status === 'retracted'),
  );
  await updateUnlisted(step, judgements, judgedBefore);
  return judgements;
}

/** Judges subjects on the evidence that is stored. */
export async function judgeAgain(step: Step, subjects: readonly string[], ending: Ending): Promise<Judgement[]> {
  const evidence = groupBy(await evidenceAbout(step.session, subjects), (item) => item.subject);
  return judge(step, new Map(distinct(subjects).map((subject) => [subject, evidence.get(subject) ?? []])), ending);
}

export function changed(judgements: readonly Judgement[], change: 'added' | 'removed'): string[] {
  return judgements.filter((judgement) => judgement.change === change).map((judgement) => judgement.domain);
}

function add({ state, tallies, now }: Step, domain: string, { type, value, firstSeen }: Score): Threat {
  tallies.add(`listed:${type}`, now, 1);
  tallies.add(`active:${type}`, now, 1);
  state.active++;
  const id = ++state.head;
  return {
    id,
    domain,
    type,
    confidence: value,
    listedAt: now,
    firstSeen,
    blockedBy: 0,
    status: 'active',
    removedSeq: null,
    resolvedAt: 0,
    rescoredSeq: null,
    priorConfidence: null,
  };
}

function remove({ state, tallies }: Step, threat: Threat, status: Ending): Threat {
  tallies.add(`active:${threat.type}`, threat.listedAt, -1);
  if (status === 'retracted') tallies.add(`listed:${threat.type}`, threat.listedAt, -1);
  state.active--;
  return { ...threat, status, removedSeq: ++state.head };
}

async function updateUnlisted(
  { session, now }: Step,
  judgements: readonly Judgement[],
  judgedBefore: string[],
): Promise<void> {
  const before = new Map((await unlistedAmong(session, judgedBefore)).map((row) => [row.domain, row]));
  const unlisted: Unlisted[] = [];
  for (const { domain, verdict } of judgements) {
    if (verdict.outcome === 'listed' || verdict.outcome === 'unknown') continue;
    const why = verdict.outcome === 'held' ? verdict.hold : ({ reason: 'weak', because: domain } as const);
    const { since = now, dismissed = 0 } = before.get(domain) ?? {};
    unlisted.push({ domain, ...why, type: verdict.score.type, score: verdict.score.value, since, dismissed });
    before.delete(domain);
  }
  await session.upsert('unlisted', unlisted);
  await deleteUnlisted(session, [...before.keys()]);
}
