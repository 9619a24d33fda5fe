import { setImmediate as nextTurn } from 'node:timers/promises';
import { sql } from 'kysely';
import { allFeeds, updateFeed } from './feeds.js';
import { readState } from './state.js';
import type { Session, Store } from './store.js';
import { subjectIdsOf } from './subjects.js';
import type { Feed } from './tables/feeds.js';
import { heldAfter } from './unlisted.js';

const HELD_AT_ONCE = 5000;
const SCANNED_AT_ONCE = 50_000;

type Counts<Field extends keyof Feed> = (sourceId: number) => Pick<Feed, Field>;

class Tally<Field extends keyof Feed> {
  private readonly sums = new Map<string, number>();

  constructor(private readonly fields: readonly Field[]) {}

  add(field: Field, rows: readonly { sourceId: number; count: number }[]): void {
    for (const { sourceId, count } of rows)
      this.sums.set(`${field} ${sourceId}`, (this.sums.get(`${field} ${sourceId}`) ?? 0) + Number(count));
  }

  readonly of: Counts<Field> = (sourceId) =>
    Object.fromEntries(this.fields.map((field) => [field, this.sums.get(`${field} ${sourceId}`) ?? 0])) as Pick<
      Feed,
      Field
    >;
}

/**
 * Counts each source's names that the guard holds, and how many of those are allowed. Returns undefined, without
 * counting, if the store has more than `most` unlisted values.
 */
export async function heldBySource(session: Session, most?: number): Promise<Counts<'held' | 'allowed'> | undefined> {
  const { query, among } = session;
  if (
    most !== undefined &&
    (await query.selectFrom('unlisted').select('value').limit(1).offset(most).executeTakeFirst())
  )
    return undefined;
  const tally = new Tally(['held', 'allowed']);
  for (let held = await heldAfter(session, '', HELD_AT_ONCE); held.length > 0; ) {
    for (const field of ['held', 'allowed'] as const) {
      const values = held.filter(({ reason }) => field === 'held' || reason === field).map(({ value }) => value);
      if (values.length === 0) continue;
      const rows = await query
        .selectFrom('evidence')
        .select(['sourceId', (row) => row.fn.count<number>('subjectId').distinct().as('count')])
        .where('subjectId', 'in', among(await subjectIdsOf(session, values)))
        .where('subject', 'in', among(values))
        .groupBy('sourceId')
        .execute();
      tally.add(field, rows);
    }
    held = await heldAfter(session, held.at(-1)?.value ?? '', HELD_AT_ONCE);
  }
  return tally.of;
}

/**
 * Counts, for each source, the names that no other source has and the blocked lookups of its listed names. Returns
 * undefined, without counting, if more than `most` subjects have been stored.
 */
export async function reachBySource(
  session: Session,
  most?: number,
): Promise<Counts<'uniqueNames' | 'blocks'> | undefined> {
  const { lastSubjectId } = await readState(session);
  if (most !== undefined && lastSubjectId > most) return undefined;
  const tally = new Tally(['uniqueNames', 'blocks']);
  type Row = { sourceId: number; count: number };
  for (let after = 0; after < lastSubjectId; after += SCANNED_AT_ONCE) {
    const isInStretch = sql`"subjectId" > ${after} and "subjectId" <= ${after + SCANNED_AT_ONCE}`;
    const unique = sql<Row>`select "sourceId", count(*) as count from (
      select min("sourceId") as "sourceId" from evidence where ${isInStretch}
      group by "subjectId" having min("sourceId") = max("sourceId")) as own group by "sourceId"`;
    tally.add('uniqueNames', (await unique.execute(session.query)).rows);
    await nextTurn();
  }
  const blocks = sql<Row>`select "sourceId", cast(sum("blockedBy") as bigint) as count from (
    select distinct e."sourceId", t.id, t."blockedBy" from threats t cross join evidence e
    where t.id in (select "threatId" from "threatBlocks") and t.audiences > 1 and e."subjectId" = t."subjectId") as own
    group by "sourceId"`;
  tally.add('blocks', (await blocks.execute(session.query)).rows);
  return tally.of;
}

/**
 * Calculates counts for every feed and saves them in the feeds' rows, so that requests needn't wait for the counting.
 * All feeds are counted, because a pull of one feed can change the others' counts.
 */
export async function recount(
  store: Store,
  count: (session: Session) => Promise<((sourceId: number) => Partial<Feed>) | undefined>,
): Promise<void> {
  const feeds = await allFeeds(store);
  const countsOf = feeds.length > 0 ? await count(store) : undefined;
  for (const feed of feeds) {
    const counts = countsOf?.(feed.sourceId) ?? {};
    if ('uniqueNames' in counts && feed.lastGoodAt !== null) counts.isCounted = 1;
    if (Object.entries(counts).some(([field, value]) => feed[field as keyof Feed] !== value))
      await store.write((session) => updateFeed(session, feed.sourceId, counts));
  }
}
