import type { Hold } from '../core/hold.js';
import type { KindName } from '../core/kinds/names.js';
import { valueContaining } from './like.js';
import type { Session } from './store.js';
import type { Unlisted } from './tables/threats.js';

const MOST_COUNTED = 100_000;

/** What the operator has allowed, and a shared address, need no second look. */
export const URGENCY = { allowed: -1, weak: 0, held: 1, wasListed: 2, doubted: 3 } as const;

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
  after: Pick<Unlisted, 'urgency' | 'since' | 'value'> | undefined;
}

/** The most urgent first, and among equals the newest. With a rare filter it reads the whole queue. */
export function waitingForReview(
  { query }: Session,
  { kinds, text, reason, sourceId, dismissed, after }: ReviewFilter,
  limit: number,
): Promise<Unlisted[]> {
  let rows = query
    .selectFrom('unlisted')
    .selectAll()
    .where('dismissed', '=', dismissed ? 1 : 0)
    .where('urgency', '>=', URGENCY.weak)
    .where('kind', 'in', kinds);
  if (text) rows = rows.where(valueContaining('value', text));
  if (reason)
    rows = reason === 'was listed' ? rows.where('urgency', '=', URGENCY.wasListed) : rows.where('reason', '=', reason);
  if (sourceId !== undefined)
    rows = rows.where('value', 'in', query.selectFrom('evidence').select('subject').where('sourceId', '=', sourceId));
  if (after)
    rows = rows.where((row) =>
      row(row.refTuple('urgency', 'since', 'value'), '<', row.tuple(after.urgency, after.since, after.value)),
    );
  return rows.orderBy('urgency', 'desc').orderBy('since', 'desc').orderBy('value', 'desc').limit(limit).execute();
}

export async function countWaiting(
  { query }: Session,
  group: 'held' | 'hints',
  kinds: readonly KindName[],
): Promise<number> {
  const first = query
    .selectFrom('unlisted')
    .select('urgency')
    .where('dismissed', '=', 0)
    .where('kind', 'in', kinds)
    .where('urgency', group === 'hints' ? '=' : '>', URGENCY.weak)
    .limit(MOST_COUNTED);
  const counting = query.selectFrom(first.as('first')).select((row) => row.fn.countAll<number>().as('count'));
  return (await counting.executeTakeFirstOrThrow()).count;
}

/** Gives those that this changed. */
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
