// A store that is restored from a copy uses the same positions in its logs again, for different changes. So each
// transaction that adds to a log stores a mark with a random tag, and a cursor carries the tag of its position. A
// cursor from the lost history then has a tag that the store doesn't know.
import { randomBytes } from 'node:crypto';
import type { Cursor } from '../core/cursor.js';
import { prepared } from './prepared.js';
import { readState, updateState } from './state.js';
import type { Session } from './store.js';
import type { Mark } from './tables/state.js';

export function newTag(): string {
  return randomBytes(4).toString('hex');
}

export function addMark(session: Session, mark: Mark): Promise<void> {
  return session.upsert('marks', [mark]);
}

const marksFrom = prepared((query, log: Mark['log'], seq: number, limit: number) =>
  query.selectFrom('marks').selectAll().where('log', '=', log).where('seq', '>=', seq).orderBy('seq').limit(limit),
);
const marksWithin = prepared((query, after: number, before: number) =>
  query
    .selectFrom('marks')
    .selectAll()
    .where('log', '=', 'changes')
    .where('seq', '>', after)
    .where('seq', '<', before)
    .orderBy('seq'),
);
const marksTagged = prepared((query, log: Mark['log'], tag: string, seq: number) =>
  query
    .selectFrom('marks')
    .select('seq')
    .where('tag', '=', tag)
    .where('seq', '>=', seq)
    .where('log', '=', log)
    .limit(1),
);

export async function cursorAt(session: Session, seq: number, log: Mark['log'] = 'changes'): Promise<Cursor> {
  return { tag: (await marksFrom(session, log, seq, 1))[0]?.tag ?? '', seq };
}

/** Returns a function that gives the cursor for any position of the change log between `after` and `upTo`. */
export async function cursorsWithin(session: Session, after: number, upTo: number): Promise<(seq: number) => Cursor> {
  const marks = [...(await marksWithin(session, after, upTo)), await cursorAt(session, upTo)];
  let at = 0;
  return (seq) => {
    if (seq <= (marks[at - 1]?.seq ?? 0)) at = 0;
    while ((marks[at]?.seq ?? seq) < seq) at++;
    return { tag: marks[at]?.tag ?? '', seq };
  };
}

/** Whether a cursor names a place in the history that this store has. */
export async function isInHistory(
  session: Session,
  { tag, seq }: Cursor,
  log: Mark['log'] = 'changes',
): Promise<boolean> {
  return (await marksTagged(session, log, tag, seq)).length > 0;
}

export async function dropMarksBefore({ query }: Session, seq: number): Promise<void> {
  await query.deleteFrom('marks').where('log', '=', 'changes').where('seq', '<', seq).execute();
  await query.deleteFrom('serials').where('seq', '<', seq).execute();
}

/** Reserves the next position in the change log, for an event that adds no change to the log. */
export async function takeEmptyPlace(session: Session): Promise<number> {
  const [head, headTag] = [(await readState(session)).head + 1, newTag()];
  await addMark(session, { log: 'changes', seq: head, tag: headTag });
  await updateState(session, { head, headTag });
  return head;
}
