import { groupBy } from '../core/collections.js';
import type { Evidence, Subject } from '../core/evidence.js';
import type { Guard } from '../core/guard.js';
import type { Tlp } from '../core/tlp.js';
import { deleteEvidence, type Filed, saveEvidence, subjectsNamed } from '../store/evidence.js';
import { updateSource } from '../store/sources.js';
import { addSubjects } from '../store/subjects.js';
import type { Restriction } from '../store/tables/access.js';
import type { Source } from '../store/tables/threats.js';
import type { Cause } from './judge.js';
import { type Judgement, judge } from './judge.js';
import type { Transaction } from './transaction.js';

/** Gathers changes to one source's evidence about some subjects, then stores them and judges those subjects. */
export class EvidenceWriter {
  private readonly firstNewId: number;
  private readonly subjects: Map<string, Subject>;
  private readonly written: Filed[] = [];
  private readonly deleted: Filed[] = [];
  private readonly touched = new Set<Subject>();
  private readonly causes = new Map<Subject, Cause>();
  private readonly markings: Restriction[] = [];

  constructor(
    private readonly transaction: Transaction,
    private readonly source: Source,
    known: readonly Subject[],
  ) {
    this.firstNewId = transaction.state.lastSubjectId + 1;
    this.subjects = new Map(known.map((subject) => [subject.name, subject]));
  }

  static async open(
    transaction: Transaction,
    source: Source,
    about: readonly { subject: string }[],
  ): Promise<EvidenceWriter> {
    const known = await subjectsNamed(
      transaction.session,
      about.map(({ subject }) => subject),
    );
    return new EvidenceWriter(transaction, source, known);
  }

  /** Returns the evidence about a name from every source, not only from this writer's source. */
  about(name: string): readonly Evidence[] {
    return this.subjects.get(name)?.evidence ?? [];
  }

  put(item: Evidence): void {
    const subject = this.subjects.get(item.subject) ?? this.newSubject(item.subject);
    subject.evidence = [...withoutItsLike(subject.evidence, item), item];
    this.written.push([subject, item]);
    this.touched.add(subject);
  }

  /** Removes evidence that its source has since marked more strictly. */
  narrow(item: Evidence, tlp: Tlp): void {
    this.remove(item, tlp === 'red' ? 'secrecy' : 'narrowing');
    this.markings.push({ kind: 'marking', subject: `${item.sourceId} ${item.subject}`, detail: tlp });
  }

  remove(item: Evidence, cause: Cause = 'time'): void {
    const subject = this.subjects.get(item.subject) as Subject;
    subject.evidence = withoutItsLike(subject.evidence, item);
    this.deleted.push([subject, item]);
    this.touched.add(subject);
    if (cause !== 'time') this.causes.set(subject, cause);
  }

  /** A caller that has already loaded a guard for all the subjects can pass it, so that it isn't loaded again. */
  async save(guard?: Guard): Promise<Judgement[]> {
    const { transaction, source, firstNewId, causes } = this;
    const { session } = transaction;
    const touched = [...this.touched];
    await addSubjects(
      session,
      touched.filter(({ id }) => id >= firstNewId),
      source,
    );
    await deleteEvidence(session, this.deleted);
    const areNew = this.written.every(([{ id }]) => id >= firstNewId);
    await saveEvidence(session, this.written, areNew);
    if (!source.marked && this.written.some(([, item]) => item.internal))
      await updateSource(session, source.id, { marked: 1 });
    await session.upsert('restrictions', this.markings);
    if (causes.size === 0) return judge(transaction, touched, 'time', { firstNewId, guard });
    const judgements: Judgement[] = [];
    for (const [cause, subjects] of groupBy(touched, (subject) => causes.get(subject) ?? 'time'))
      judgements.push(...(await judge(transaction, subjects, cause, { firstNewId, guard })));
    return judgements;
  }

  private newSubject(name: string): Subject {
    const subject: Subject = { id: ++this.transaction.state.lastSubjectId, name, evidence: [] };
    this.subjects.set(name, subject);
    return subject;
  }
}

function withoutItsLike(evidence: readonly Evidence[], { sourceId, internal }: Evidence): Evidence[] {
  return evidence.filter((other) => other.sourceId !== sourceId || other.internal !== internal);
}
