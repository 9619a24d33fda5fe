import type { Session } from './store.js';
import type { Source, SubjectName } from './tables/threats.js';

/** The ids of those names that have evidence, and perhaps of a few others. */
export async function subjectIdsOf(session: Session, names: readonly string[]): Promise<number[]> {
  if (names.length === 0) return [];
  const { query, among } = session;
  // In this order, or a name that is being filed could be missed in both.
  const unfiled = await session.unfiled.idsByName(session);
  const rows = await query.selectFrom('subjects').select('id').where('name', 'in', among(names)).execute();
  const unfiledIds = unfiled.size > 0 ? names.flatMap((name) => unfiled.get(name) ?? []) : [];
  return unfiledIds.concat(rows.map((row) => row.id));
}

/** Those of the names that have evidence, and perhaps a few others. */
export async function storedNamesAmong(session: Session, names: readonly string[]): Promise<Set<string>> {
  const unfiled = await session.unfiled.idsByName(session);
  const rows = await session.query
    .selectFrom('subjects')
    .select('name')
    .where('name', 'in', session.among(names))
    .execute();
  return new Set(
    rows.map(({ name }) => name).concat(unfiled.size > 0 ? names.filter((name) => unfiled.has(name)) : []),
  );
}

/** Leaves out what those few others brought. */
export function onlyNamed<Row>(rows: Row[], names: readonly string[], nameOf: (row: Row) => string): Row[] {
  if (rows.length === 0) return rows;
  const wanted = new Set(names);
  return rows.filter((row) => wanted.has(nameOf(row)));
}

/** A sensor's names come in no order, so they are filed later. See unfiled-subjects.ts. */
export function subjectTableFor({ kind }: Source): 'subjects' | 'unfiledSubjects' {
  return kind === 'sensor' ? 'unfiledSubjects' : 'subjects';
}

export function addSubjects(session: Session, subjects: readonly SubjectName[], source: Source): Promise<void> {
  return session.insert(
    subjectTableFor(source),
    subjects.map(({ name, id }) => ({ name, id })),
  );
}

export async function deleteSubjects({ query, among }: Session, subjects: readonly SubjectName[]): Promise<void> {
  if (subjects.length === 0) return;
  await query
    .deleteFrom('unfiledSubjects')
    .where('id', 'in', among(subjects.map(({ id }) => id)))
    .execute();
  await query
    .deleteFrom('subjects')
    .where('name', 'in', among(subjects.map(({ name }) => name)))
    .execute();
}

export async function unjudgedSubjectIds({ query }: Session, limit: number): Promise<number[]> {
  return (await query.selectFrom('unjudgedSubjects').select('id').orderBy('id').limit(limit).execute()).map(
    ({ id }) => id,
  );
}

export async function unmarkSubjects(
  { query, among }: Session,
  table: 'indexedSubjects' | 'unjudgedSubjects',
  ids: readonly number[],
): Promise<void> {
  if (ids.length > 0) await query.deleteFrom(table).where('id', 'in', among(ids)).execute();
}
