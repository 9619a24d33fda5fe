import { excerpt } from '../core/text.js';
import { DAY, isoTime } from '../core/time.js';
import { addAuditEntry, auditBefore, dropAuditBefore } from '../store/audit.js';
import type { Session, Store } from '../store/store.js';
import type { AuditEntry } from '../store/tables.js';

const AUDIT_KEPT: number = 365 * DAY;
const PAGE = 100;

/** Notes who changed what. An action is named as its command is, and a subject never holds a secret. */
export function audit(store: Store, entry: Omit<AuditEntry, 'id'>): Promise<void> {
  return store.write((session) => addAuditEntry(session, { ...entry, subject: excerpt(entry.subject, 500) }));
}

export async function auditPage(session: Session, before: number = Number.MAX_SAFE_INTEGER) {
  return (await auditBefore(session, before, PAGE)).map((entry) => ({ ...entry, at: isoTime(entry.at) }));
}

export function dropOldAudit(session: Session, now: number): Promise<void> {
  return dropAuditBefore(session, now - AUDIT_KEPT);
}
