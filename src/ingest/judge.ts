import { type Audience, type Audiences, BIT_OF, BOTH, isFor, membersOf } from '../core/audience.js';
import { readBasis } from '../core/basis.js';
import { groupBy } from '../core/collections.js';
import type { Evidence, Subject } from '../core/evidence.js';
import type { Guard } from '../core/guard.js';
import { isSoft } from '../core/hold.js';
import { KINDS, kindOf } from '../core/kinds/index.js';
import type { Score } from '../core/score.js';
import { isLive } from '../core/score.js';
import { type Verdict, verdictsOn } from '../core/verdict.js';
import { deleteEvidence, type Filed, saveEvidence, subjectsById, subjectsNamed } from '../store/evidence.js';
import { deleteRules, guardFor } from '../store/guard-rules.js';
import { unsettledSources } from '../store/sources.js';
import { deleteSubjects, unmarkSubjects } from '../store/subjects.js';
import type { Source, Threat } from '../store/tables/threats.js';
import { activeOfSubjects } from '../store/threats.js';
import { attachLinks, detachLinks } from './links.js';
import { ThreatWriter } from './threat-writer.js';
import type { Transaction } from './transaction.js';
import { updateUnlisted } from './unlisted.js';

export interface Judgement {
  value: string;
  verdicts: Record<Audience, Verdict>;
  /** The audiences whose lists the value was added to, and the audiences whose lists it was removed from. */
  added: Audiences | 0;
  removed: Audiences | 0;
  /** The threat that was added, or the later one if each audience got its own. */
  newThreat?: Threat;
}

/**
 * Why evidence was removed. If too little evidence is left, the threat expires when the cause is `time`, and is
 * retracted for any other cause. After `narrowing`, which makes evidence internal, the public must not learn what the
 * source said. After `secrecy`, which is a TLP:RED marking, nobody may.
 */
export type Cause = 'time' | 'withdrawal' | 'narrowing' | 'secrecy';

/** An active threat that is being judged again. */
interface Listed {
  threat: Threat;
  loss: Cause;
  hasSourceChanged: boolean;
}

/**
 * Makes the threats, the unlisted names and the log agree with the subjects' evidence, for each audience. Subjects with
 * ids from `firstNewId` on are new, so the store isn't searched for their threats.
 */
export async function judge(
  transaction: Transaction,
  subjects: readonly Subject[],
  cause: Cause,
  { firstNewId = Number.POSITIVE_INFINITY, guard }: { firstNewId?: number; guard?: Guard } = {},
): Promise<Judgement[]> {
  const { session, now, policy } = transaction;
  await noteIndexedEvidence(transaction, subjects, firstNewId);
  const known = subjects.filter(({ id }) => id < firstNewId);
  const active = groupBy(
    await activeOfSubjects(
      session,
      known.map(({ id }) => id),
    ),
    (threat) => threat.subjectId,
  );
  const rules = {
    now,
    policy,
    guard:
      guard ??
      (await guardFor(
        session,
        subjects.map(({ name }) => name),
      )),
  };
  const writer = new ThreatWriter(transaction);
  const unsettled = active.size > 0 ? await unsettledSources(session) : [];
  const listedOf = (threat: Threat | undefined): Listed | undefined => {
    if (!threat) return undefined;
    const own = unsettled.filter(({ id }) => readBasis(threat.basis).some(({ source }) => source === id));
    const loss = cause === 'narrowing' || cause === 'secrecy' ? cause : (lossOfSources(threat, own) ?? cause);
    return { threat, loss, hasSourceChanged: own.length > 0 };
  };

  const judgements = subjects.map((subject): Judgement => {
    const verdicts = verdictsOn(subject.name, subject.evidence, rules);
    const judgement: Judgement = { value: subject.name, verdicts, added: 0, removed: 0 };
    let rows = active.get(subject.id) ?? [];
    if (verdicts.public === verdicts.internal && rows.every((row) => row.audiences === BOTH)) {
      settle(writer, subject, BOTH, listedOf(rows[0]), verdicts.public, judgement);
      return judgement;
    }
    if (rows[0]?.audiences === BOTH) rows = writer.split(rows[0]);
    for (const audience of ['public', 'internal'] as const) {
      const threat = rows.find((row) => isFor(row.audiences, audience));
      settle(writer, subject, BIT_OF[audience], listedOf(threat), verdicts[audience], judgement);
    }
    return judgement;
  });

  await writer.save();
  await endSpentReleases(transaction, rules.guard, subjects);
  await detachLinks(
    transaction,
    writer.removed.filter((threat) => threat.status === 'retracted'),
  );
  await attachLinks(transaction, writer.added);
  await updateUnlisted(
    transaction,
    judgements,
    known.map(({ name }) => name),
  );
  await deleteSubjects(
    session,
    subjects.filter(({ evidence }) => evidence.length === 0),
  );
  return judgements;
}

/** Judges names on the evidence that is stored. */
export async function judgeAgain(transaction: Transaction, names: readonly string[]): Promise<Judgement[]> {
  return judge(transaction, await subjectsNamed(transaction.session, names), 'time');
}

/** Applies `amend` to each piece of a name's evidence, saves the result, and judges the name again. */
export async function judgeAmended(
  transaction: Transaction,
  name: string,
  amend: (item: Evidence) => Evidence,
): Promise<Judgement | undefined> {
  const [subject] = await subjectsNamed(transaction.session, [name]);
  if (!subject) return undefined;
  subject.evidence = subject.evidence.map(amend);
  await saveEvidence(
    transaction.session,
    subject.evidence.map((item): Filed => [subject, item]),
  );
  return (await judge(transaction, [subject], 'time'))[0];
}

/** Deletes some of the subjects' evidence, and judges them on the rest. */
export async function judgeWithout(
  transaction: Transaction,
  ids: readonly number[],
  isGone: (item: Evidence) => boolean,
  cause: Cause,
): Promise<Judgement[]> {
  const subjects = await subjectsById(transaction.session, ids);
  const gone = subjects.flatMap((subject) => subject.evidence.filter(isGone).map((item): Filed => [subject, item]));
  await deleteEvidence(transaction.session, gone);
  for (const subject of subjects) subject.evidence = subject.evidence.filter((item) => !isGone(item));
  return judge(transaction, subjects, cause);
}

/** Returns the values that were added to, or removed from, either audience's list. */
export function changed(judgements: readonly Judgement[], change: 'added' | 'removed'): string[] {
  return judgements.filter((judgement) => judgement[change] !== 0).map((judgement) => judgement.value);
}

function settle(
  writer: ThreatWriter,
  subject: Subject,
  audiences: Audiences,
  listed: Listed | undefined,
  verdict: Verdict,
  judgement: Judgement,
): void {
  const { score, proviso = '' } = verdict.outcome === 'listed' ? verdict : {};
  if (listed) {
    const { threat, loss, hasSourceChanged } = listed;
    const isHidden = loss === 'secrecy' || (loss === 'narrowing' && isFor(audiences, 'public'));
    if (
      score &&
      proviso === threat.proviso &&
      !hasLostType(threat, score) &&
      !(isHidden && betraysSource(threat, score))
    ) {
      const earliest = loss !== 'time' && hasLostSource(threat, score) ? threat.listedAt : threat.firstSeen;
      writer.update(threat, score, Math.min(score.firstSeen, earliest), hasSourceChanged);
      return;
    }
    writer.remove(threat, isGuarded(threat, verdict) || loss !== 'time' ? 'retracted' : 'expired');
    judgement.removed |= audiences;
    if (isHidden) writer.conceal(threat, loss === 'secrecy' ? membersOf(audiences) : ['public']);
  }
  if (score) {
    judgement.newThreat = writer.add(subject, audiences, score, proviso);
    judgement.added |= audiences;
  }
}

/**
 * Whether the guard removes the threat as a false positive. That is not so if a soft hold applies only because the
 * threat has lost one of the sources that confirmed it.
 */
function isGuarded(threat: Threat, verdict: Verdict): boolean {
  if (verdict.outcome !== 'held' || verdict.hold.reason === 'sensor limit') return false;
  return !isSoft(verdict.hold) || !hasLostSource(threat, verdict.score);
}

async function noteIndexedEvidence(
  { session, notes }: Transaction,
  subjects: readonly Subject[],
  firstNewId: number,
): Promise<void> {
  const indexed = subjects.filter(({ name }) => kindOf(name).hasIndexedEvidence);
  for (const { id, name } of indexed) notes.evidence.push([id, name]);
  await session.insert(
    'indexedSubjects',
    indexed.flatMap(({ id }) => (id >= firstNewId ? { id } : [])),
  );
  await unmarkSubjects(
    session,
    'indexedSubjects',
    indexed.flatMap(({ id, evidence }) => (evidence.length === 0 ? id : [])),
  );
}

/**
 * Finds out whether one of a threat's sources has just been made internal or withdrawn. A background job applies such a
 * change to all the source's threats, but another write can reach a threat before that job does.
 */
function lossOfSources({ audiences }: Threat, unsettled: readonly Source[]): Cause | undefined {
  if (isFor(audiences, 'public') && unsettled.some(({ audience }) => audience === 'internal')) return 'narrowing';
  return unsettled.some(({ standing }) => standing === 'withdrawn') ? 'withdrawal' : undefined;
}

function hasLostSource({ basis }: Threat, { counted }: Score): boolean {
  return readBasis(basis).some(({ source }) => !counted.some((item) => item.sourceId === source));
}

/** A threat's type never changes, so the value is listed anew when the last source that gave that type has gone. */
function hasLostType(threat: Threat, score: Score): boolean {
  if (score.type === threat.type) return false;
  if (KINDS[threat.kind].needsRelisting?.(threat.type, score.type)) return true;
  return score.counted.every(({ type }) => type !== threat.type) && hasLostSource(threat, score);
}

/**
 * Deletes a release, which lets a value past the guard, once the evidence that the operator reviewed has ended.
 * Otherwise the same source's next report would pass the guard without a review.
 */
async function endSpentReleases(
  { session, now, policy }: Transaction,
  guard: Guard,
  subjects: readonly Subject[],
): Promise<void> {
  const spent = subjects.filter(
    ({ name, evidence }) =>
      guard.isReleased(name) &&
      !guard.isReleased(
        name,
        evidence.filter((item) => isLive(item, now, policy)),
      ),
  );
  await deleteRules(
    session,
    spent.map(({ name }) => ({ kind: 'release', value: name })),
  );
}

/**
 * Whether a threat's type or listing time would reveal a source that is now hidden. Neither can be changed, so the
 * value must then be listed anew.
 */
function betraysSource(threat: Threat, score: Score): boolean {
  return hasLostSource(threat, score) && (score.type !== threat.type || score.firstSeen > threat.listedAt);
}
