import { sql } from 'kysely';
import type { Session } from './store.js';
import type { FeedObject } from './tables/sharing.js';

type Kind = FeedObject['kind'];

function objectsOf({ query }: Session, sourceId: number, kind: Kind) {
  return query.selectFrom('feedObjects').where('sourceId', '=', sourceId).where('kind', '=', kind);
}

export function objectsAfter(
  session: Session,
  sourceId: number,
  kind: Kind,
  last: FeedObject | undefined,
  limit: number,
): Promise<FeedObject[]> {
  return objectsOf(session, sourceId, kind)
    .selectAll()
    .where(sql<boolean>`(id, part) > (${last?.id ?? ''}, ${last?.part ?? 0})`)
    .orderBy('id')
    .orderBy('part')
    .limit(limit)
    .execute();
}

/** Maps the ids of a feed's stored objects to their versions. Without `ids`, it reads all objects of the kind. */
export async function objectVersions(
  session: Session,
  sourceId: number,
  kind: Kind,
  ids?: readonly string[],
): Promise<Map<string, string>> {
  const all = objectsOf(session, sourceId, kind).select(['id', 'version']).where('part', '=', 0);
  const rows = await (ids ? all.where('id', 'in', session.among(ids)) : all).execute();
  return new Map(rows.map(({ id, version }) => [id, version]));
}

export async function hasObjects({ query }: Session, sourceId: number): Promise<boolean> {
  const first = query.selectFrom('feedObjects').select('id').where('sourceId', '=', sourceId).limit(1);
  return (await first.executeTakeFirst()) !== undefined;
}

export async function deleteObjects(
  { query, among }: Session,
  sourceId: number,
  kind: Kind,
  ids: readonly string[],
): Promise<void> {
  if (ids.length === 0) return;
  await query
    .deleteFrom('feedObjects')
    .where('sourceId', '=', sourceId)
    .where('kind', '=', kind)
    .where('id', 'in', among(ids))
    .execute();
}

/** Deletes a few of a feed's objects, and tells whether there were any. */
export async function dropSomeObjects(session: Session, sourceId: number, limit: number): Promise<boolean> {
  for (const kind of ['entries', 'context'] as const) {
    const rows = await objectsOf(session, sourceId, kind).select('id').limit(limit).execute();
    await deleteObjects(
      session,
      sourceId,
      kind,
      rows.map(({ id }) => id),
    );
    if (rows.length > 0) return true;
  }
  return false;
}
