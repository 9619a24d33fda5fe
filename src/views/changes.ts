import type { ChangesPage } from '../contract/changes.js';
import { type Cursor, formatCursor, isStale } from '../core/cursor.js';
import { changesBetween } from '../store/changes.js';
import type { Session } from '../store/store.js';
import type { State } from '../store/tables.js';
import { threatRecord } from './threat-record.js';

/** Nothing for a stale cursor. */
export async function changesPage(
  session: Session,
  state: State,
  after: Cursor,
  limit: number,
): Promise<ChangesPage | undefined> {
  if (isStale(after, state)) return undefined;
  const { epoch, head } = state;
  const changes = after.seq < head ? await changesBetween(session, after.seq, head, limit) : [];
  const seq = changes[limit - 1]?.seq ?? head;
  return {
    data: changes.map((change) => ({
      cursor: formatCursor({ epoch, seq: change.seq }),
      action: change.seq === change.id ? 'added' : 'removed',
      threat: threatRecord(change),
    })),
    next: formatCursor({ epoch, seq }),
    more: seq < head,
  };
}
