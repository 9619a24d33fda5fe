import type { Evidence, SourcedEvidence } from '../core/evidence.js';
import { prepared } from './prepared.js';
import type { Session } from './store.js';

export function evidenceAbout({ query, among }: Session, subjects: readonly string[]): Promise<SourcedEvidence[]> {
  return query
    .selectFrom('evidence')
    .crossJoin('sources')
    .whereRef('sources.id', '=', 'sourceId')
    .where('subject', 'in', among(subjects))
    .selectAll('evidence')
    .select(['owner', 'standing'])
    .execute();
}

export type NamedEvidence = SourcedEvidence & { name: string; publicName: string };

export const namedEvidenceAbout = prepared<[subject: string], NamedEvidence>((query, subject) =>
  query
    .selectFrom('evidence')
    .innerJoin('sources', 'sources.id', 'sourceId')
    .where('subject', '=', subject)
    .selectAll('evidence')
    .select(['owner', 'standing', 'name', 'publicName']),
);

export function saveEvidence(session: Session, evidence: readonly (Evidence | SourcedEvidence)[]): Promise<void> {
  // The first row decides the columns, so only it needs to shed those of its source.
  const [first, ...rest] = evidence;
  if (!first) return Promise.resolve();
  const { owner: _owner, standing: _standing, ...row } = first as SourcedEvidence;
  return session.upsert('evidence', [row, ...rest]);
}

export async function deleteEvidence(session: Session, sourceId: number, subjects: readonly string[]): Promise<void> {
  await session.query
    .deleteFrom('evidence')
    .where('subject', 'in', session.among(subjects))
    // The sum keeps the planner on the primary key, and off a scan of all that the source has.
    .where((row) => row(row('sourceId', '+', 0), '=', sourceId))
    .execute();
}

/** A cross join, so that SQLite asks the index once for each source and never scans the evidence. */
export function endedEvidence({ query }: Session, now: number, limit: number): Promise<Evidence[]> {
  return query
    .selectFrom('sources')
    .crossJoin('evidence')
    .whereRef('sourceId', '=', 'sources.id')
    .where('expiresAt', '<=', now)
    .selectAll('evidence')
    .limit(limit)
    .execute();
}

/** One source's evidence, in a fixed order. Pass the last row of a page to get the next. */
export function evidenceOfSource(
  { query }: Session,
  sourceId: number,
  after: Pick<Evidence, 'expiresAt' | 'subject'> | undefined,
  limit: number,
): Promise<Evidence[]> {
  return query
    .selectFrom('evidence')
    .selectAll()
    .where('sourceId', '=', sourceId)
    .where((row) =>
      row(row.refTuple('expiresAt', 'subject'), '>', row.tuple(after?.expiresAt ?? 0, after?.subject ?? '')),
    )
    .orderBy('expiresAt')
    .orderBy('subject')
    .limit(limit)
    .execute();
}

export async function subjectsAfter({ query }: Session, after: string, limit: number): Promise<string[]> {
  const rows = await query
    .selectFrom('evidence')
    .select('subject')
    .distinct()
    .where('subject', '>', after)
    .orderBy('subject')
    .limit(limit)
    .execute();
  return rows.map((row) => row.subject);
}

export async function clearOverLimit({ query }: Session, subject: string): Promise<void> {
  await query.updateTable('evidence').set({ overLimit: 0 }).where('subject', '=', subject).execute();
}
