import type { Hold } from '../core/guard.js';
import { containing } from './like.js';
import type { Session } from './store.js';
import type { Unlisted } from './tables.js';

export type Held = Unlisted & Hold;

export async function unlistedAmong({ query, among }: Session, domains: readonly string[]): Promise<Unlisted[]> {
  if (domains.length === 0) return [];
  return query.selectFrom('unlisted').selectAll().where('domain', 'in', among(domains)).execute();
}

function held({ query }: Session) {
  return query.selectFrom('unlisted').selectAll().where('reason', '!=', 'weak').$castTo<Held>();
}

export function heldAfter(session: Session, after: string, limit: number): Promise<Held[]> {
  return held(session).where('domain', '>', after).orderBy('domain').limit(limit).execute();
}

export function newestHeld(session: Session): Promise<Held[]> {
  return held(session).orderBy('since', 'desc').orderBy('domain').execute();
}

export async function deleteUnlisted({ query, among }: Session, domains: readonly string[]): Promise<void> {
  if (domains.length > 0) await query.deleteFrom('unlisted').where('domain', 'in', among(domains)).execute();
}

/** What the operator has allowed needs no second look. */
function waiting({ query }: Session, kind: 'held' | 'hints', search: string) {
  const rows = query
    .selectFrom('unlisted')
    .where('dismissed', '=', 0)
    .where('reason', kind === 'hints' ? 'in' : 'not in', kind === 'hints' ? ['weak'] : ['weak', 'allowed']);
  return search ? rows.where(containing('domain', search)) : rows;
}

export function waitingForReview(
  session: Session,
  kind: 'held' | 'hints',
  search: string,
  limit: number,
): Promise<Unlisted[]> {
  return waiting(session, kind, search).selectAll().orderBy('since', 'desc').limit(limit).execute();
}

export async function countWaiting(session: Session, kind: 'held' | 'hints', search: string): Promise<number> {
  const counting = waiting(session, kind, search).select((row) => row.fn.countAll<number>().as('count'));
  return (await counting.executeTakeFirstOrThrow()).count;
}

export async function dismissUnlisted({ query, among }: Session, domains: readonly string[]): Promise<void> {
  await query.updateTable('unlisted').set({ dismissed: 1 }).where('domain', 'in', among(domains)).execute();
}
