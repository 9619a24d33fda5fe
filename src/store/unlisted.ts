import { sql } from 'kysely';
import type { Hold } from '../core/hold.js';
import type { KindName } from '../core/kinds/names.js';
import { askedNames } from './asked-names.js';
import { valueContaining } from './like.js';
import type { Session } from './store.js';
import type { Unlisted } from './tables/threats.js';

const MOST_COUNTED = 100_000;

/**
 * The order of the review queue, which shows the highest first. An allowed value or a shared address is never shown.
 * `needsReview` is added to the urgency of a value whose evidence calls for a decision (see core/review.ts). Those
 * values are then one short stretch of the index, however many millions of others there are.
 */
export const URGENCY = { allowed: -1, weak: 0, held: 1, wasListed: 2, needsReview: 3, doubted: 9 } as const;

const WAS_LISTED: number[] = [URGENCY.wasListed, URGENCY.wasListed + URGENCY.needsReview];

export function wasListed({ urgency }: Pick<Unlisted, 'urgency'>): boolean {
  return WAS_LISTED.includes(urgency);
}

export type Held = Unlisted & Hold;

export async function unlistedAmong({ query, among }: Session, values: readonly string[]): Promise<Unlisted[]> {
  if (values.length === 0) return [];
  return query.selectFrom('unlisted').selectAll().where('value', 'in', among(values)).execute();
}

function held({ query }: Session) {
  return query.selectFrom('unlisted').selectAll().where('reason', '!=', 'weak').$castTo<Held>();
}

export function heldAfter(session: Session, after: string, limit: number): Promise<Held[]> {
  return held(session).where('value', '>', after).orderBy('value').limit(limit).execute();
}

export function newestHeld(session: Session, kinds: readonly KindName[]): Promise<Held[]> {
  return held(session).where('kind', 'in', kinds).orderBy('since', 'desc').orderBy('value').execute();
}

export async function deleteUnlisted({ query, among }: Session, values: readonly string[]): Promise<void> {
  if (values.length > 0) await query.deleteFrom('unlisted').where('value', 'in', among(values)).execute();
}

export interface ReviewFilter {
  kinds: readonly KindName[];
  text: string;
  reason: Unlisted['reason'] | 'was listed' | undefined;
  sourceId: number | undefined;
  dismissed: boolean;
  /** Also gives the values that need no decision. */
  all: boolean;
  now: number;
  after: Pick<Unlisted, 'urgency' | 'since' | 'value'> | undefined;
}

/** The values that need a decision because of their evidence, or with `all` every value that could be listed. */
function byUrgency({ query }: Session, all: boolean) {
  return query.selectFrom('unlisted').where('urgency', '>=', all ? URGENCY.weak : URGENCY.needsReview);
}

/** The values that need a decision only because a device asked for them. */
function onlyAskedFor({ query }: Session, now: number) {
  // Materializing makes the database start from the few asked names, and not from the index of all unlisted values.
  return query
    .with(
      (table) => table('askedRows').materialized(),
      (own) => own.selectFrom('unlisted').selectAll().where('value', 'in', askedNames(now)),
    )
    .selectFrom('askedRows as unlisted')
    .where('urgency', '>=', URGENCY.weak)
    .where('urgency', '<', URGENCY.needsReview) as unknown as ReturnType<typeof byUrgency>;
}

/**
 * Returns a page of the review queue, the most urgent first, and among equals the newest. With `all` and a filter that
 * few values pass, the query reads every unlisted value.
 */
export async function unlistedForReview(
  session: Session,
  { kinds, text, reason, sourceId, dismissed, all, now, after }: ReviewFilter,
  limit: number,
): Promise<Unlisted[]> {
  function firstOf(candidates: ReturnType<typeof byUrgency>): Promise<Unlisted[]> {
    let rows = candidates
      .selectAll()
      .where('dismissed', '=', dismissed ? 1 : 0)
      .where('kind', 'in', kinds);
    if (text) rows = rows.where(valueContaining('value', text));
    if (reason)
      rows = reason === 'was listed' ? rows.where('urgency', 'in', WAS_LISTED) : rows.where('reason', '=', reason);
    if (sourceId !== undefined)
      rows = rows.where(
        'value',
        'in',
        session.query.selectFrom('evidence').select('subject').where('sourceId', '=', sourceId),
      );
    if (after)
      rows = rows.where((row) =>
        row(row.refTuple('urgency', 'since', 'value'), '<', row.tuple(after.urgency, after.since, after.value)),
      );
    return rows.orderBy('urgency', 'desc').orderBy('since', 'desc').orderBy('value', 'desc').limit(limit).execute();
  }
  const rows = await firstOf(byUrgency(session, all));
  return all || rows.length === limit
    ? rows
    : [...rows, ...(await firstOf(onlyAskedFor(session, now)))].slice(0, limit);
}

/** How many held values and how many weak ones need a decision. */
export async function countWaiting(
  session: Session,
  kinds: readonly KindName[],
  now: number,
): Promise<Record<'held' | 'weak', number>> {
  const counts = { held: 0, weak: 0 };
  for (const candidates of [byUrgency(session, false), onlyAskedFor(session, now)]) {
    const first = candidates
      .select('reason')
      .where('dismissed', '=', 0)
      .where('kind', 'in', kinds)
      .orderBy('urgency', 'desc')
      .limit(MOST_COUNTED);
    const counting = sql<{ reason: string; count: number }>`
      select reason, count(*) as count from ${first.as('first')} group by reason`;
    for (const { reason, count } of (await counting.execute(session.query)).rows)
      counts[reason === 'weak' ? 'weak' : 'held'] += count;
  }
  return counts;
}

export type UnlistedKey = Pick<Unlisted, 'kind' | 'value' | 'since'>;
type UnlistedGroup = Pick<Unlisted, 'dismissed' | 'urgency'>;

/** The index of unlisted values is sorted by `since` within each of these groups. */
export const UNLISTED_GROUPS: readonly UnlistedGroup[] = ([0, 1] as const).flatMap((dismissed) =>
  [URGENCY.allowed, URGENCY.weak, URGENCY.held, URGENCY.wasListed]
    .flatMap((urgency) => (urgency === URGENCY.allowed ? urgency : [urgency, urgency + URGENCY.needsReview]))
    .map((urgency) => ({ dismissed, urgency })),
);

function keysIn({ query }: Session, group: UnlistedGroup, upTo: number) {
  return query
    .selectFrom('unlisted')
    .select(['kind', 'value', 'since'])
    .where((row) => row.and(group))
    .where('since', '<=', upTo);
}

/** Returns the latest time, no later than `upTo`, at which any value became unlisted, or 0 if there is none. */
export async function latestUnlistedTime(session: Session, upTo: number): Promise<number> {
  let latest = 0;
  for (const group of UNLISTED_GROUPS) {
    const newest = await keysIn(session, group, upTo).orderBy('since', 'desc').limit(1).executeTakeFirst();
    latest = Math.max(latest, newest?.since ?? 0);
  }
  return latest;
}

export function unlistedKeysSince(
  session: Session,
  group: UnlistedGroup,
  after: Pick<Unlisted, 'since' | 'value'>,
  upTo: number,
  limit: number,
): Promise<UnlistedKey[]> {
  return keysIn(session, group, upTo)
    .where((row) => row(row.refTuple('since', 'value'), '>', row.tuple(after.since, after.value)))
    .orderBy('since')
    .orderBy('value')
    .limit(limit)
    .execute();
}

export function unlistedKeysAfter({ query }: Session, after: string, limit: number): Promise<UnlistedKey[]> {
  const keys = query.selectFrom('unlisted').select(['kind', 'value', 'since']);
  return keys.where('value', '>', after).orderBy('value').limit(limit).execute();
}

/** Dismisses values or restores them, and returns the values that changed. */
export async function setDismissed(
  { query, among }: Session,
  table: 'unlisted' | 'doubts' | 'campaignHints',
  values: readonly string[],
  dismissed: 0 | 1,
): Promise<string[]> {
  if (values.length === 0) return [];
  const column = table === 'unlisted' ? 'value' : 'domain';
  const rows = query
    .updateTable(table)
    .set({ dismissed })
    .where(column, 'in', among(values))
    .where('dismissed', '!=', dismissed);
  return (await rows.returning(`${column} as value`).execute()).map(({ value }) => value);
}

/** Forgets these names' earlier dismissals, and returns the reason for which each had waited. */
export async function takeDismissals(
  { query, among }: Session,
  values: readonly string[],
): Promise<Map<string, Unlisted['reason']>> {
  if (values.length === 0) return new Map();
  const rows = await query.deleteFrom('dismissals').where('value', 'in', among(values)).returningAll().execute();
  return new Map(rows.map(({ value, reason }) => [value, reason]));
}

/** The domain names that are too weak to list, in the order of their names. */
export function weakNamesAfter(
  { query }: Session,
  after: string,
  limit: number,
): Promise<Pick<Unlisted, 'value' | 'since'>[]> {
  const weak = query
    .selectFrom('unlisted')
    .select(['value', 'since'])
    .where('reason', '=', 'weak')
    .where('kind', '=', 'domain');
  return weak.where('value', '>', after).orderBy('value').limit(limit).execute();
}
