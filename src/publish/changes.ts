import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ChangesPage } from '../contract/changes.js';
import type { AnyThreat } from '../contract/common.js';
import { contextOf } from '../core/basis.js';
import { type Cursor, formatCursor, headOf } from '../core/cursor.js';
import type { Horizon } from '../core/horizon.js';
import { USUAL_KINDS } from '../core/kinds/names.js';
import { isoTime } from '../core/time.js';
import { cursorAt } from '../store/marks.js';
import { isPastHorizon, logPage, type ShownChange } from './log.js';
import type { Scope } from './scope.js';
import type { NamedKinds } from './threat-record.js';
import { recordFor } from './threat-record.js';

const READ_AT_ONCE = 1000;
/** Changes that the caller didn't ask for are skipped. This limits how many reads one request may spend on that. */
const MOST_READS = 20;

export interface ChangesWanted {
  limit: number;
  kinds: NamedKinds;
  updates: boolean;
  times?: boolean;
  horizon: Horizon;
}

/** Returns undefined if the cursor is stale. */
export async function changesPage(
  scope: Scope,
  after: Cursor,
  { limit, kinds, updates: withUpdates, times, horizon }: ChangesWanted,
): Promise<ChangesPage<AnyThreat> | undefined> {
  if (await scope.replica.isStale(after, horizon.cursorsFrom)) return undefined;
  const { state } = scope.replica;
  const found: ShownChange[] = [];
  let { seq } = after;
  // Look for one more change than the page holds. `more` then depends on the changes that this caller can see, and
  // reveals nothing about the other audience's changes.
  for (let reads = 0; seq < state.head && found.length <= limit && reads < MOST_READS; reads++) {
    if (reads > 0) await nextTurn();
    const page = await logPage(
      scope,
      kinds ?? USUAL_KINDS,
      seq,
      state.head,
      reads > 0 ? READ_AT_ONCE : Math.min(limit + 1, READ_AT_ONCE),
    );
    if (isPastHorizon(page, horizon)) return undefined;
    found.push(...page.changes.filter(({ action }) => withUpdates || action !== 'updated'));
    seq = page.upTo;
  }
  const isCut = found.length > limit;
  const last = isCut ? (found[limit - 1]?.seq ?? seq) : seq;
  return {
    data: found.slice(0, limit).map((change) => ({
      cursor: change.cursor,
      action: change.action,
      threat: recordFor(kinds)(change),
      at: times ? isoTime(change.at) : undefined,
      context: withUpdates ? contextOf(change.basis) : undefined,
    })),
    next: formatCursor(last === state.head ? headOf(state) : await cursorAt(scope.session, last)),
    more: isCut || seq < state.head,
  };
}
