import type { Witnesses } from '../core/review.js';
import { prepared } from './prepared.js';
import { bumpVersion } from './state.js';
import type { Session } from './store.js';
import type { Source } from './tables/threats.js';

/** The source of visitors' reports. The source is internal, so that a visitor can't change any public answer. */
export const VISITORS_SOURCE = 'public report form';

export function findSource({ query }: Session, name: string): Promise<Source | undefined> {
  return query.selectFrom('sources').selectAll().where('name', '=', name).executeTakeFirst();
}

export function allSources({ query }: Session): Promise<Source[]> {
  return query.selectFrom('sources').selectAll().execute();
}

export async function saveSource(session: Session, source: Source): Promise<void> {
  await session.upsert('sources', [source]);
  await bumpVersion(session, 'sourcesVersion');
}

export async function updateSource(session: Session, id: number, changes: Partial<Source>): Promise<void> {
  await session.query.updateTable('sources').set(changes).where('id', '=', id).execute();
  await bumpVersion(session, 'sourcesVersion');
}

/** Changes what a source's evidence counts for, and notes that its subjects must be judged again. */
export async function unsettleSource(session: Session, id: number, changes: Partial<Source>): Promise<void> {
  await updateSource(session, id, { ...changes, unsettled: ((await sourceById(session, id))?.unsettled ?? 0) + 1 });
  await bumpVersion(session, 'relearnVersion');
}

export async function deleteSource(session: Session, id: number): Promise<void> {
  const source = await session.query.deleteFrom('sources').where('id', '=', id).returningAll().executeTakeFirst();
  if (source?.audience === 'internal')
    await session.upsert('restrictions', [{ kind: 'source', subject: `${id}`, detail: `${source.createdAt}` }]);
  await bumpVersion(session, 'sourcesVersion');
}

export function unsettledSources({ query }: Session): Promise<Source[]> {
  return query.selectFrom('sources').selectAll().where('unsettled', '>', 0).execute();
}

export function sourcesWithCounts({ query }: Session): Promise<(Source & { entries: number | null })[]> {
  return query
    .selectFrom('sources')
    .selectAll()
    .select(({ selectFrom, fn }) =>
      selectFrom('evidence')
        .select(fn.countAll<number>().as('n'))
        .whereRef('sourceId', '=', 'sources.id')
        .as('entries'),
    )
    .orderBy('name')
    .execute();
}

const sourcesWithId = prepared((query, id: number) => query.selectFrom('sources').selectAll().where('id', '=', id));

export async function sourceById(session: Session, id: number): Promise<Source | undefined> {
  return (await sourcesWithId(session, id))[0];
}

export async function sourcesById(session: Session): Promise<Map<number, Source>> {
  return new Map((await allSources(session)).map((source) => [source.id, source]));
}

/** Returns which of the given sources are sensors or the visitors' report form. */
export async function witnessesAmong({ query, among }: Session, ids: readonly number[]): Promise<Witnesses> {
  if (ids.length === 0) return new Map();
  const found = await query
    .selectFrom('sources')
    .select(['id', 'kind'])
    .where('id', 'in', among(ids))
    .where((row) => row('kind', '=', 'sensor').or('name', '=', VISITORS_SOURCE))
    .execute();
  return new Map(found.map(({ id, kind }) => [id, kind === 'sensor' ? 'sensor' : 'visitor']));
}
