import { prepared } from './prepared.js';
import type { Session } from './store.js';
import type { Source } from './tables.js';

export function findSource({ query }: Session, name: string): Promise<Source | undefined> {
  return query.selectFrom('sources').selectAll().where('name', '=', name).executeTakeFirst();
}

export async function updateSource({ query }: Session, id: number, changes: Partial<Source>): Promise<void> {
  await query.updateTable('sources').set(changes).where('id', '=', id).execute();
}

export async function deleteSource({ query }: Session, id: number): Promise<void> {
  await query.deleteFrom('sources').where('id', '=', id).execute();
}

export function unsettledSources({ query }: Session): Promise<Source[]> {
  return query.selectFrom('sources').selectAll().where('unsettled', '=', 1).execute();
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

export async function publicNames({ query }: Session): Promise<string[]> {
  const rows = await query.selectFrom('sources').select('publicName').distinct().execute();
  return rows.map((row) => row.publicName);
}

const sourcesWithId = prepared((query, id: number) => query.selectFrom('sources').selectAll().where('id', '=', id));

export async function sourceById(session: Session, id: number): Promise<Source | undefined> {
  return (await sourcesWithId(session, id))[0];
}
