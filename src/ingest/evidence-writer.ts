import type { Evidence, Subject } from '../core/evidence.js';
import type { Guard } from '../core/guard.js';
import { deleteEvidence, type Filed, saveEvidence, subjectsNamed } from '../store/evidence.js';
import { updateSource } from '../store/sources.js';
import { addSubjects } from '../store/subjects.js';
import type { Source } from '../store/tables/threats.js';
import { type Judgement, judge } from './judge.js';
import type { Transaction } from './transaction.js';

/** Gathers changes to one source's evidence about some subjects, then stores them and judges those subjects. */
export class EvidenceWriter {
  private readonly firstNewId: number;
  private readonly subjects: Map<string, Subject>;
  private readonly written: Filed[] = [];
  private readonly deleted: Filed[] = [];
  private readonly touched = new Set<Subject>();
  private readonly revoked = new Set<Subject>();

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

  /** From every source. */
  about(name: string): readonly Evidence[] {
    return this.subjects.get(name)?.evidence ?? [];
  }

  put(item: Evidence): void {
    const subject = this.subjects.get(item.subject) ?? this.newSubject(item.subject);
    subject.evidence = [...withoutItsLike(subject.evidence, item), item];
    this.written.push([subject, item]);
    this.touched.add(subject);
  }

  remove(item: Evidence, isRevoked: boolean = false): void {
    const subject = this.subjects.get(item.subject) as Subject;
    subject.evidence = withoutItsLike(subject.evidence, item);
    this.deleted.push([subject, item]);
    this.touched.add(subject);
    if (isRevoked) this.revoked.add(subject);
  }

  /** `guard` is one for all its subjects, if the caller has it already. */
  async save(guard?: Guard): Promise<Judgement[]> {
    const { transaction, source, firstNewId, revoked } = this;
    const { session } = transaction;
    const touched = [...this.touched];
    await addSubjects(
      session,
      touched.filter(({ id }) => id >= firstNewId),
      source.kind !== 'sensor',
    );
    await deleteEvidence(session, this.deleted);
    const areNew = this.written.every(([{ id }]) => id >= firstNewId);
    await saveEvidence(session, this.written, areNew);
    if (!source.marked && this.written.some(([, item]) => item.internal))
      await updateSource(session, source.id, { marked: 1 });
    if (revoked.size === 0) return judge(transaction, touched, 'time', { firstNewId, guard });
    const others = await judge(
      transaction,
      touched.filter((subject) => !revoked.has(subject)),
      'time',
      { firstNewId, guard },
    );
    return [...others, ...(await judge(transaction, [...revoked], 'withdrawal'))];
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
