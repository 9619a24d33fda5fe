import { distinct, groupBy } from '../core/collections.js';
import type { Evidence, Subject } from '../core/evidence.js';
import { kindOf } from '../core/kinds/index.js';
import { fitting } from './like.js';
import type { Session } from './store.js';
import { onlyNamed, subjectIdsOf } from './subjects.js';
import type { EvidenceRow } from './tables/threats.js';

/** A piece of evidence, and the subject that it is stored under. */
export type Filed = readonly [subject: Subject, evidence: Evidence];
export type EvidenceKey = Pick<EvidenceRow, 'expiresAt' | 'subjectId' | 'kept'>;

/** Reads subjects with all their evidence, sorted by name. A subject that has no evidence left is omitted. */
export async function subjectsById({ query, among }: Session, ids: readonly number[]): Promise<Subject[]> {
  if (ids.length === 0) return [];
  const rows = await query
    .selectFrom('evidence')
    .crossJoin('sources')
    .whereRef('sources.id', '=', 'sourceId')
    .where('subjectId', 'in', among(ids))
    .selectAll('evidence')
    .select(['owner', 'feedConfidence', 'standing', 'audience'])
    .execute();
  const subjects = [...groupBy(rows, (row) => row.subjectId)].map(([id, own]) => ({
    id,
    name: own[0]?.subject ?? '',
    evidence: own.map(
      (row): Evidence => Object.assign(row, { details: JSON.parse(row.details ?? 'null') ?? undefined }),
    ),
  }));
  return subjects.sort((a, b) => (a.name < b.name ? -1 : 1));
}

export async function subjectsNamed(session: Session, names: readonly string[]): Promise<Subject[]> {
  const subjects = await subjectsById(session, await subjectIdsOf(session, names));
  return onlyNamed(subjects, names, ({ name }) => name);
}

export async function evidenceAbout(session: Session, name: string): Promise<Evidence[]> {
  return (await subjectsNamed(session, [name]))[0]?.evidence ?? [];
}

/** Pass `areNew` if none of the rows exists yet, because an insert is quicker than an upsert. */
export function saveEvidence(session: Session, filed: readonly Filed[], areNew: boolean = false): Promise<void> {
  return (areNew ? session.insert : session.upsert<'evidence'>)(
    'evidence',
    filed.map(([{ id }, item]) => rowOf(id, item)),
  );
}

function rowOf(subjectId: number, item: Evidence): EvidenceRow {
  return {
    subjectId,
    sourceId: item.sourceId,
    internal: item.internal,
    subject: item.subject,
    type: item.type,
    confidence: item.confidence,
    compromised: item.compromised,
    overLimit: item.overLimit,
    kept: item.kept,
    fingerprint: item.kept ? (item.fingerprint ?? null) : null,
    firstSeen: item.firstSeen,
    lastSeen: item.lastSeen,
    expiresAt: item.expiresAt,
    reason: item.reason,
    details: item.details ? JSON.stringify(item.details) : null,
  };
}

/**
 * Gives a copy of `model` to each of the new subjects in `names`, whose ids are consecutive from `firstId`.
 */
export function copyEvidence(
  session: Session,
  model: Evidence,
  firstId: number,
  names: readonly string[],
  fingerprints?: readonly number[],
): Promise<void> {
  const own = { subject: names, ...(fingerprints && { fingerprint: fingerprints }) };
  return session.insertSeries('evidence', rowOf(firstId, model), { subjectId: 1 }, own);
}

export async function deleteEvidence({ query, among }: Session, filed: readonly Filed[]): Promise<void> {
  for (const group of groupBy(filed, ([, item]) => 2 * item.sourceId + item.internal).values()) {
    const { sourceId, internal } = (group[0] as Filed)[1];
    await query
      .deleteFrom('evidence')
      .where('subjectId', 'in', among(group.map(([{ id }]) => id)))
      // Adding 0 makes the query planner use the primary key, instead of scanning all of the source's evidence.
      .where((row) => row(row('sourceId', '+', 0), '=', sourceId))
      .where('internal', '=', internal)
      .execute();
  }
}

/** The cross join makes SQLite search the index once for each source, instead of scanning all evidence. */
export async function subjectsWithEndedEvidence({ query }: Session, now: number, limit: number): Promise<number[]> {
  const rows = await query
    .selectFrom('sources')
    .crossJoin('evidence')
    .whereRef('sourceId', '=', 'sources.id')
    .where('expiresAt', '<=', now)
    .select('subjectId')
    .limit(limit)
    .execute();
  return rows.map((row) => row.subjectId);
}

/** One source's evidence, in a fixed order. Pass the last row of a page to get the next. */
export function evidenceOfSource(
  { query }: Session,
  sourceId: number,
  after: EvidenceKey | undefined,
  limit: number,
): Promise<EvidenceKey[]> {
  return query
    .selectFrom('evidence')
    .select(['expiresAt', 'subjectId', 'kept'])
    .where('sourceId', '=', sourceId)
    .where((row) =>
      row(row.refTuple('expiresAt', 'subjectId'), '>', row.tuple(after?.expiresAt ?? 0, after?.subjectId ?? 0)),
    )
    .orderBy('expiresAt')
    .orderBy('subjectId')
    .limit(limit)
    .execute();
}

export async function subjectIdsAfter({ query }: Session, after: number, limit: number): Promise<number[]> {
  const rows = await query
    .selectFrom('evidence')
    .select('subjectId')
    .distinct()
    .where('subjectId', '>', after)
    .orderBy('subjectId')
    .limit(limit)
    .execute();
  return rows.map((row) => row.subjectId);
}

/** Returns the subjects that an allow of `value` may affect, among those with ids above `after` and up to `upTo`. */
export async function subjectIdsBelow(
  { query }: Session,
  value: string,
  after: number,
  upTo: number,
): Promise<number[]> {
  const patterns = kindOf(value).reachOfAllow(value);
  const rows = await query
    .selectFrom('evidence')
    .select('subjectId')
    .distinct()
    .where('subjectId', '>', after)
    .where('subjectId', '<=', upTo)
    .where((row) => row.or(patterns.map((pattern) => fitting('subject', pattern))))
    .execute();
  return rows.map((row) => row.subjectId);
}

/** Returns the distinct values, of any kind, of the subjects with ids above `after` and up to `upTo`. */
export async function subjectNamesBetween({ query }: Session, after: number, upTo: number): Promise<string[]> {
  const rows = await query
    .selectFrom('evidence')
    .select('subject')
    .where('subjectId', '>', after)
    .where('subjectId', '<=', upTo)
    .execute();
  return distinct(rows.map(({ subject }) => subject));
}
