import { valueContaining } from './like.js';
import type { Session } from './store.js';
import type { Appeal } from './tables/access.js';

export function findAppeal({ query }: Session, by: 'id' | 'hash', value: string): Promise<Appeal | undefined> {
  return query.selectFrom('appeals').selectAll().where(by, '=', value).executeTakeFirst();
}

function open({ query }: Session) {
  return query.selectFrom('appeals').where('status', '=', 'open');
}

/** The oldest appeal comes first, because its sender has waited longest. */
export function openAppeals(session: Session, search: string, limit: number): Promise<Appeal[]> {
  return open(session).where(valueContaining('domain', search)).selectAll().orderBy('createdAt').limit(limit).execute();
}

export async function countOpenAppeals(session: Session, search: string): Promise<number> {
  const matching = open(session).where(valueContaining('domain', search));
  return (await matching.select((row) => row.fn.countAll<number>().as('count')).executeTakeFirstOrThrow()).count;
}

export function openAppealsFor(session: Session, domain: string): Promise<Appeal[]> {
  return open(session).where('domain', '=', domain).selectAll().execute();
}

/** Returns the decided appeals whose senders have not been told the outcome, the oldest first. */
export function untoldAppeals({ query, among }: Session, except: readonly string[], limit: number): Promise<Appeal[]> {
  const untold = query.selectFrom('appeals').selectAll().where('status', '!=', 'open').where('toldAt', 'is', null);
  const due = except.length > 0 ? untold.where('id', 'not in', among(except)) : untold;
  return due.orderBy('decidedAt').orderBy('createdAt').limit(limit).execute();
}

export async function markAppealTold({ query }: Session, id: string, toldAt: number): Promise<void> {
  await query.updateTable('appeals').set({ toldAt }).where('id', '=', id).execute();
}

export async function dropAppealsDecidedBefore({ query }: Session, time: number): Promise<void> {
  await query.deleteFrom('appeals').where('decidedAt', '<', time).execute();
}
