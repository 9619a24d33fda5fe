import { sql } from 'kysely';
import { containing } from './like.js';
import type { Session } from './store.js';
import type { AuditEntry } from './tables/access.js';

/**
 * Returns the entries with ids from `first` up to but not including `end`, newest first. `search` must be lower case.
 */
export function auditBetween(
  { query }: Session,
  [first, end]: [number, number],
  search: string,
  limit: number,
): Promise<AuditEntry[]> {
  const rows = query.selectFrom('audit').selectAll().where('id', '>=', first).where('id', '<', end);
  const matching = search ? rows.where(containing(sql`lower(subject || ' ' || action || ' ' || actor)`, search)) : rows;
  return matching.orderBy('id', 'desc').limit(limit).execute();
}

/** One account's entries before an id, the newest first. */
export function auditOfAccount(
  { query }: Session,
  accountId: string,
  before: number,
  limit: number,
): Promise<AuditEntry[]> {
  const own = query.selectFrom('audit').selectAll().where('accountId', '=', accountId);
  return own.where('id', '<', before).orderBy('id', 'desc').limit(limit).execute();
}

export async function auditExtent({ query }: Session): Promise<{ first: number; last: number }> {
  const end = async (order: 'asc' | 'desc'): Promise<number> =>
    (await query.selectFrom('audit').select('id').orderBy('id', order).limit(1).executeTakeFirst())?.id ?? 0;
  return { first: await end('asc'), last: await end('desc') };
}

export async function addAuditEntry(session: Session, ...entries: Omit<AuditEntry, 'id'>[]): Promise<void> {
  if (entries.length === 0) return;
  const { last } = await auditExtent(session);
  await session.insert(
    'audit',
    entries.map((entry, at) => ({ id: last + 1 + at, ...entry })),
  );
}

export async function dropAuditBefore({ query }: Session, time: number): Promise<void> {
  await query.deleteFrom('audit').where('at', '<', time).execute();
}

export function allAuditEntries({ query }: Session): Promise<AuditEntry[]> {
  return query.selectFrom('audit').selectAll().orderBy('id').execute();
}
