import { isFor } from '../core/audience.js';
import type { Basis } from '../core/basis.js';
import { distinct } from '../core/collections.js';
import { formatCursor } from '../core/cursor.js';
import type { Horizon } from '../core/horizon.js';
import type { KindName } from '../core/kinds/names.js';
import { changesBetween } from '../store/changes.js';
import { cursorsWithin } from '../store/marks.js';
import type { Change, Threat } from '../store/tables/threats.js';
import { threatsById } from '../store/threats.js';
import { concealmentAmong } from './concealment.js';
import type { LogScope } from './scope.js';
import { type Scope, shownBasis } from './scope.js';

export interface ShownChange extends Omit<Change, 'basis'> {
  basis: Basis[];
  cursor: string;
}

export interface LogPage {
  changes: ShownChange[];
  /** Where the next page starts. */
  upTo: number;
  /**
   * The position of the page's first removal of a concealed listing (see concealment.ts). Only accounts that existed
   * before that removal may be told about it.
   */
  firstConcealed?: number;
}

/**
 * Reads a page of an audience's change log, as it may be shown now. Once a source is withdrawn or made internal, its
 * evidence must be hidden. A change that relied on that source then shows the threat's current state. If the threat has
 * ended, only its removal is shown.
 */
export async function logPage(
  scope: LogScope,
  kinds: readonly KindName[],
  after: number,
  head: number,
  size: number,
): Promise<LogPage> {
  const rows = await changesBetween(scope.session, { kinds, audience: scope.audience }, after, head, size);
  const isConcealed = await concealmentAmong(scope, rows, after);
  const shown = await Promise.all(
    rows.map(async (row) => {
      const { basis, isWhole } = await shownBasis(scope, row);
      return { row, basis, isWhole: isWhole && !isConcealed(row) };
    }),
  );
  const active = await activeAmong(
    scope,
    shown.filter(({ row, isWhole }) => !isWhole && row.action !== 'removed').map(({ row }) => row.id),
  );
  const upTo = rows[size - 1]?.seq ?? head;
  const cursorOf = await cursorsWithin(scope.session, after, rows.at(-1)?.seq ?? after);
  const changes: ShownChange[] = [];
  for (const { row: stored, basis, isWhole } of shown) {
    const row = Object.assign(stored, { cursor: formatCursor(cursorOf(stored.seq)) });
    const now = active.get(row.id);
    // A retracted threat is given without context, because it may have been retracted in order to hide that context.
    if (row.action === 'removed') changes.push({ ...row, basis: row.status === 'retracted' ? [] : basis });
    else if (isWhole) changes.push({ ...row, basis });
    else if (now) changes.push({ ...row, ...now, basis: (await shownBasis(scope, now)).basis });
  }
  const firstConcealed = rows.find((row) => row.action === 'removed' && isConcealed(row))?.seq;
  return { changes, upTo, firstConcealed };
}

/** Leaves out the additions and updates of threats that have ended since. */
export async function withoutEnded(scope: Scope, page: LogPage): Promise<LogPage> {
  const { changes, upTo } = page;
  const ended = new Set(changes.filter(({ status }) => status !== 'active').map(({ id }) => id));
  const ids = changes.map(({ id }) => id).filter((id) => !ended.has(id));
  // A page that reaches the end of the log already contains every removal, so the store needn't be asked.
  const active = upTo < scope.replica.state.head ? await activeAmong(scope, ids) : new Set(ids);
  return { ...page, changes: changes.filter(({ action, id }) => action === 'removed' || active.has(id)) };
}

async function activeAmong({ session, audience }: LogScope, ids: readonly number[]): Promise<Map<number, Threat>> {
  const threats = await threatsById(session, distinct(ids));
  return new Map(
    threats.filter((row) => row.status === 'active' && isFor(row.audiences, audience)).map((row) => [row.id, row]),
  );
}

/**
 * Whether the page has a concealed removal from before the reader's account was created. The reader may not see that
 * removal, and so can't continue from its cursor. The cursor is then treated as stale.
 */
export function isPastHorizon({ firstConcealed }: LogPage, { joinedSeq }: Horizon): boolean {
  return firstConcealed !== undefined && firstConcealed <= joinedSeq;
}
