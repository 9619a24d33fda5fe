import type { Audiences } from '../core/audience.js';
import type { Cursor } from '../core/cursor.js';
import { addMark, isInHistory, newTag } from './marks.js';
import { prepared } from './prepared.js';
import type { Session } from './store.js';
import type { State } from './tables/state.js';
import type { Link } from './tables/threats.js';

/** How many characters of the journal are kept. A node that falls further behind loads its index afresh. */
const MOST_KEPT = 2 ** 26;
const READ_AT_ONCE = 2 ** 18;

/** A new or changed link from a domain to an address. A deleted link has 0 as its `expiresAt`. */
export type LinkNote = [
  domain: string,
  address: string,
  sourceId: number,
  internal: 0 | 1,
  tied: 0 | 1,
  lastSeen: number,
  expiresAt: number,
];

/**
 * One transaction's entry in the journal. It has the changes that the nodes' indexes need, and that are not in the log
 * because callers aren't told of them.
 */
export interface Notes {
  /** The ids of the threats whose basis, or whose count of blocked lookups, has changed. */
  threats: number[];
  links: LinkNote[];
  held: [value: string, heldFor: Audiences | 0][];
  /** The subjects whose indexed evidence changed. */
  evidence: [id: number, value: string][];
}

export function emptyNotes(): Notes {
  return { threats: [], links: [], held: [], evidence: [] };
}

export function linkNote({
  domain,
  address,
  sourceId,
  internal,
  tied,
  lastSeen,
  expiresAt,
}: Pick<Link, 'domain' | 'address' | 'sourceId' | 'internal' | 'tied' | 'lastSeen' | 'expiresAt'>): LinkNote {
  return [domain, address, sourceId, internal, tied, lastSeen, expiresAt];
}

/** Appends a transaction's notes and advances `state.journalEnd`. The caller saves the state. */
export async function appendToJournal(session: Session, state: State, notes: Notes, now: number): Promise<void> {
  if (Object.values(notes).every((list) => list.length === 0)) return;
  const text = JSON.stringify(notes);
  await session.insert('journal', [{ start: state.journalEnd, at: now, notes: text }]);
  state.journalEnd += text.length;
  if (state.journalEnd > MOST_KEPT) await dropJournalBefore(session, state.journalEnd - MOST_KEPT);
}

export async function dropJournalBefore({ query }: Session, position: number): Promise<void> {
  await query.deleteFrom('journal').where('start', '<', position).execute();
}

/**
 * Deletes old notes. The notes since the latest saved index are kept whatever their age, so that a node can start from
 * that index after a crash.
 */
export async function dropJournalOlderThan(session: Session, time: number, end: number): Promise<void> {
  const { query } = session;
  const kept = query.selectFrom('journal').select('start').where('at', '>=', time).orderBy('start').limit(1);
  const saved = query.selectFrom('marks').select('seq').where('log', '=', 'journal').orderBy('seq', 'desc').limit(1);
  const [first, mark] = [await kept.executeTakeFirst(), await saved.executeTakeFirst()];
  await dropJournalBefore(session, Math.min(first?.start ?? end, mark?.seq ?? end));
}

/** Returns a cursor for a position in the journal. With it, a saved index can later recognise the same journal. */
export async function markJournal(session: Session, position: number): Promise<Cursor> {
  const marks = session.query.selectFrom('marks').select('tag').where('log', '=', 'journal');
  const { tag = newTag() } = (await marks.where('seq', '=', position).executeTakeFirst()) ?? {};
  await addMark(session, { log: 'journal', seq: position, tag });
  return { seq: position, tag };
}

/** Whether a cursor from `markJournal` belongs to this journal, and all the notes after the cursor are still kept. */
export async function isInJournal(session: Session, cursor: Cursor, end: number): Promise<boolean> {
  if (!(await isInHistory(session, cursor, 'journal'))) return false;
  return cursor.seq === end || (await rowsBetween(session, cursor.seq, cursor.seq + 1)).length > 0;
}

const rowsBetween = prepared((query, from: number, to: number) =>
  query.selectFrom('journal').selectAll().where('start', '>=', from).where('start', '<', to).orderBy('start'),
);

/** Reads the next few transactions' notes. Returns undefined if the journal no longer reaches back to `from`. */
export async function readJournal(
  session: Session,
  from: number,
  end: number,
): Promise<{ notes: Notes[]; upTo: number } | undefined> {
  const rows = await rowsBetween(session, from, Math.min(end, from + READ_AT_ONCE));
  const last = rows.at(-1);
  if (!last || rows[0]?.start !== from) return undefined;
  return { notes: rows.map((row) => JSON.parse(row.notes)), upTo: last.start + last.notes.length };
}
