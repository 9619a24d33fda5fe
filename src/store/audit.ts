import type { Session } from './store.js';
import type { AuditEntry } from './tables.js';

export function auditBefore({ query }: Session, id: number, limit: number): Promise<AuditEntry[]> {
  return query.selectFrom('audit').selectAll().where('id', '<', id).orderBy('id', 'desc').limit(limit).execute();
}

export async function addAuditEntry(session: Session, entry: Omit<AuditEntry, 'id'>): Promise<void> {
  const [last] = await auditBefore(session, Number.MAX_SAFE_INTEGER, 1);
  await session.upsert('audit', [{ id: (last?.id ?? 0) + 1, ...entry }]);
}

export async function dropAuditBefore({ query }: Session, time: number): Promise<void> {
  await query.deleteFrom('audit').where('at', '<', time).execute();
}
