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
  /** The place of the first removal that is of a concealed name. Only those who were there then may be told of it. */
  firstConcealed?: number;
}

/**
 * Some of an audience's log, as it may be read today. What a source said is gone once that source is withdrawn or
 * narrowed: the threat is then given as it is now, or, if it has ended, by its removal alone.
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
    // A retraction may be for the very reason that its context must not be told.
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
  // A page that reaches the head of the log holds every such ending itself.
  const active = upTo < scope.replica.state.head ? await activeAmong(scope, ids) : new Set(ids);
  return { ...page, changes: changes.filter(({ action, id }) => action === 'removed' || active.has(id)) };
}

async function activeAmong({ session, audience }: LogScope, ids: readonly number[]): Promise<Map<number, Threat>> {
  const threats = await threatsById(session, distinct(ids));
  return new Map(
    threats.filter((row) => row.status === 'active' && isFor(row.audiences, audience)).map((row) => [row.id, row]),
  );
}

/** A reader who must not be told of one of the page's removals can't follow on from its cursor, which is then stale. */
export function isPastHorizon({ firstConcealed }: LogPage, { joinedSeq }: Horizon): boolean {
  return firstConcealed !== undefined && firstConcealed <= joinedSeq;
}
