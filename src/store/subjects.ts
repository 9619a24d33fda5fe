import type { Session } from './store.js';
import type { Source, SubjectName } from './tables/threats.js';

/**
 * Returns the subject ids of the names that have evidence. It may also return a few unrelated ids, so callers check the
 * names of the rows that they read with `onlyNamed`.
 */
export async function subjectIdsOf(session: Session, names: readonly string[]): Promise<number[]> {
  if (names.length === 0) return [];
  const { query, among } = session;
  // The unfiled names must be read first. Otherwise a name that is being moved could be missed in both tables.
  const unfiled = await session.unfiled.idsByName(session);
  const rows = await query.selectFrom('subjects').select('id').where('name', 'in', among(names)).execute();
  const unfiledIds = unfiled.size > 0 ? names.flatMap((name) => unfiled.get(name) ?? []) : [];
  return unfiledIds.concat(rows.map((row) => row.id));
}

/** Returns the names that have evidence. It may also return a few whose evidence is gone or was rolled back. */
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

/**
 * Keeps only the rows that are about one of `names`. This drops rows that an unrelated id from `subjectIdsOf` found.
 */
export function onlyNamed<Row>(rows: Row[], names: readonly string[], nameOf: (row: Row) => string): Row[] {
  if (rows.length === 0) return rows;
  const wanted = new Set(names);
  return rows.filter((row) => wanted.has(nameOf(row)));
}

/** A sensor's names arrive in random order, so they go to a table of their own first. See unfiled-subjects.ts. */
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
