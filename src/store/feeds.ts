import type { Evidence } from '../core/evidence.js';
import { NEVER } from '../core/time.js';
import type { Session } from './store.js';
import type { Feed, Source } from './tables.js';

export type SubscribedFeed = Feed & Source;

function feeds({ query }: Session) {
  return query.selectFrom('feeds').innerJoin('sources', 'sources.id', 'sourceId').selectAll();
}

export function findFeed(session: Session, name: string): Promise<SubscribedFeed | undefined> {
  return feeds(session).where('name', '=', name).executeTakeFirst();
}

export function allFeeds(session: Session): Promise<SubscribedFeed[]> {
  return feeds(session).orderBy('sourceId').execute();
}

/** Tells whether the feed still exists. */
export async function updateFeed({ query }: Session, sourceId: number, changes: Partial<Feed>): Promise<boolean> {
  const { numUpdatedRows } = await query
    .updateTable('feeds')
    .set(changes)
    .where('sourceId', '=', sourceId)
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

export async function deleteFeed({ query }: Session, sourceId: number): Promise<void> {
  await query.deleteFrom('feeds').where('sourceId', '=', sourceId).execute();
}

export async function restrictedSources({ query }: Session): Promise<string[]> {
  const rows = await query.selectFrom('sources').select('name').where('restricted', '=', 1).orderBy('name').execute();
  return rows.map((row) => row.name);
}

/** The evidence that lasts while the feed has it. */
function kept({ query }: Session, sourceId: number) {
  return query.selectFrom('evidence').where('sourceId', '=', sourceId).where('expiresAt', '=', NEVER);
}

export async function countKept(session: Session, sourceId: number): Promise<number> {
  const counting = kept(session, sourceId).select((row) => row.fn.countAll<number>().as('count'));
  return (await counting.executeTakeFirstOrThrow()).count;
}

export type KeptEvidence = Pick<Evidence, 'subject' | 'type' | 'confidence' | 'compromised' | 'firstSeen'>;

export function keptBetween(
  session: Session,
  sourceId: number,
  after: string,
  upTo: string,
  limit: number,
): Promise<KeptEvidence[]> {
  return kept(session, sourceId)
    .select(['subject', 'type', 'confidence', 'compromised', 'firstSeen'])
    .where('subject', '>', after)
    .where('subject', '<=', upTo)
    .orderBy('subject')
    .limit(limit)
    .execute();
}

/** How many of each source's subjects are held. */
export async function heldBySource({ query }: Session): Promise<Map<number, number>> {
  const rows = await query
    .selectFrom('unlisted')
    .crossJoin('evidence')
    .where('unlisted.reason', '!=', 'weak')
    .whereRef('subject', '=', 'domain')
    .select(['sourceId', (row) => row.fn.countAll<number>().as('count')])
    .groupBy('sourceId')
    .execute();
  return new Map(rows.map(({ sourceId, count }) => [sourceId, count]));
}
