import { sql } from 'kysely';
import type { Session } from './store.js';
import type { Feed, FeedStepPart } from './tables/feeds.js';
import type { EvidenceRow, Source } from './tables/threats.js';

export type SubscribedFeed = Feed & Source;

/** A step is stored in parts of this size, because a backup puts thousands of rows on one line. */
const PART_SIZE = 1900;
/** The 1 is a literal, because the query planner could not choose the partial index for a parameter. */
const IS_KEPT = sql<boolean>`kept = 1`;

function feeds({ query }: Session) {
  return query.selectFrom('feeds').innerJoin('sources', 'sources.id', 'sourceId').selectAll();
}

export function findFeed(session: Session, name: string): Promise<SubscribedFeed | undefined> {
  return feeds(session).where('name', '=', name).executeTakeFirst();
}

export function allFeeds(session: Session): Promise<SubscribedFeed[]> {
  return feeds(session).orderBy('sourceId').execute();
}

/** When each feed was last pulled with success, by the id of its source. */
export async function pullTimes({ query }: Session): Promise<Map<number, number>> {
  const rows = await query.selectFrom('feeds').select(['sourceId', 'lastGoodAt']).execute();
  return new Map(rows.map(({ sourceId, lastGoodAt }) => [sourceId, lastGoodAt ?? 0]));
}

/** Returns false if the feed no longer exists. */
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

export async function addFailingTime({ query }: Session, time: number): Promise<void> {
  await query
    .updateTable('feeds')
    .set((feed) => ({ failingFor: feed('failingFor', '+', time) }))
    .where('failures', '>', 0)
    .execute();
}

/** Counts the subjects that the feed currently includes. */
export async function countKept({ query }: Session, sourceId: number): Promise<number> {
  const kept = query
    .selectFrom('evidence')
    .select('subjectId')
    .distinct()
    .where('sourceId', '=', sourceId)
    .where(IS_KEPT);
  const counted = query.selectFrom(kept.as('kept')).select((row) => row.fn.countAll<number>().as('count'));
  return (await counted.executeTakeFirstOrThrow()).count;
}

export interface KeptPage {
  ids: number[];
  /** The fingerprint for each id, or -1 if the subject has none. */
  fingerprints: number[];
  /** The highest id, unless the page is empty. */
  last: number | undefined;
}

/**
 * Reads a page of the subjects that a feed currently includes. The database returns the page as two strings, because
 * building an object for each row would cost more than reading the row.
 */
export async function keptAfter({ query }: Session, sourceId: number, after: number, limit: number): Promise<KeptPage> {
  const page = query
    .selectFrom('evidence')
    .select(['subjectId', sql<number>`coalesce(max(fingerprint), -1)`.as('fingerprint')])
    .where('sourceId', '=', sourceId)
    .where(IS_KEPT)
    .where('subjectId', '>', after)
    .groupBy('subjectId')
    .orderBy('subjectId')
    .limit(limit);
  const packed = (column: string) => sql<string | null>`string_agg(cast(${sql.ref(column)} as text), ',')`;
  const { ids, fingerprints, last } = await query
    .selectFrom(page.as('page'))
    .select([packed('subjectId').as('ids'), packed('fingerprint').as('fingerprints')])
    .select((row) => row.fn.max<number | null>('subjectId').as('last'))
    .executeTakeFirstOrThrow();
  return {
    ids: JSON.parse(`[${ids ?? ''}]`),
    fingerprints: JSON.parse(`[${fingerprints ?? ''}]`),
    last: last ?? undefined,
  };
}

export function keptNames(
  { query, among }: Session,
  sourceId: number,
  ids: readonly number[],
): Promise<Pick<EvidenceRow, 'subjectId' | 'subject'>[]> {
  return (
    query
      .selectFrom('evidence')
      .select(['subjectId', 'subject'])
      .distinct()
      .where('subjectId', 'in', among(ids))
      // Adding 0 makes the query planner use the primary key.
      .where((row) => row(row('sourceId', '+', 0), '=', sourceId))
      .execute()
  );
}

export function saveStep(session: Session, sourceId: number, step: number, content: string): Promise<void> {
  const parts = Array.from(
    { length: Math.ceil(content.length / PART_SIZE) },
    (_, part): FeedStepPart => ({
      part,
      sourceId,
      step,
      content: content.slice(part * PART_SIZE, (part + 1) * PART_SIZE),
    }),
  );
  return session.insert('feedSteps', parts);
}

/** Finds the first stored step of one feed, or of any feed if `sourceId` is undefined. */
export function firstStepKey(
  { query }: Session,
  sourceId?: number,
): Promise<Pick<FeedStepPart, 'sourceId' | 'step'> | undefined> {
  const steps = query.selectFrom('feedSteps').select(['sourceId', 'step']).orderBy('sourceId').orderBy('step').limit(1);
  return (sourceId === undefined ? steps : steps.where('sourceId', '=', sourceId)).executeTakeFirst();
}

export async function firstStep(
  session: Session,
  sourceId: number,
): Promise<Pick<FeedStepPart, 'step' | 'content'> | undefined> {
  const key = await firstStepKey(session, sourceId);
  if (!key) return undefined;
  const parts = await session.query
    .selectFrom('feedSteps')
    .select('content')
    .where((part) => part.and(key))
    .orderBy('part')
    .execute();
  return { step: key.step, content: parts.map(({ content }) => content).join('') };
}

export async function deleteStep({ query }: Session, sourceId: number, step: number): Promise<void> {
  await query
    .deleteFrom('feedSteps')
    .where((part) => part.and({ sourceId, step }))
    .execute();
}

export async function dropSteps({ query }: Session, sourceId: number): Promise<void> {
  await query.deleteFrom('feedSteps').where('sourceId', '=', sourceId).execute();
}
