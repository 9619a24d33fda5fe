import { excerpt } from '../core/text.js';
import { DAY, isoTime } from '../core/time.js';
import { addAuditEntry, dropAuditBefore } from '../store/audit.js';
import type { Session, Store } from '../store/store.js';
import type { AuditEntry } from '../store/tables/access.js';

const AUDIT_KEPT: number = 365 * DAY;

/** Records who changed what. `action` is the name of the matching command, and `subject` must never hold a secret. */
export function audit(store: Store, entry: Omit<AuditEntry, 'id'>): Promise<void> {
  return store.write((session) => addAuditEntry(session, { ...entry, subject: excerpt(entry.subject, 500) }));
}

export function dropOldAudit(session: Session, now: number): Promise<void> {
  return dropAuditBefore(session, now - AUDIT_KEPT);
}

export function auditRecord({
  id,
  at,
  actor,
  action,
  subject,
}: AuditEntry): Omit<AuditEntry, 'at' | 'accountId'> & { at: string } {
  return { id, at: isoTime(at), actor, action, subject };
}
