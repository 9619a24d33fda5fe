import type { Audiences } from '../core/audience.js';
import type { Cursor } from '../core/cursor.js';
import { addMark, isInHistory, newTag } from './marks.js';
import { prepared } from './prepared.js';
import type { Session } from './store.js';
import type { State } from './tables/state.js';
import type { Link } from './tables/threats.js';

/** A node that falls further behind than this many characters loads its index afresh. */
const MOST_KEPT = 2 ** 26;
const READ_AT_ONCE = 2 ** 18;

/** One that was deleted has 0 for its end. */
export type LinkNote = [
  domain: string,
  address: string,
  sourceId: number,
  internal: 0 | 1,
  tied: 0 | 1,
  lastSeen: number,
  expiresAt: number,
];

/** What one transaction changed that the nodes' indexes need, and that is not in the log because callers aren't told of it. */
export interface Notes {
  /** The ids of threats whose blocks or basis changed. */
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

/** Moves the state's `journalEnd`, which the caller saves. */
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

/** The notes since the latest saved index are kept whatever their age, so that a node can start from it after a crash. */
export async function dropJournalOlderThan(session: Session, time: number, end: number): Promise<void> {
  const { query } = session;
  const kept = query.selectFrom('journal').select('start').where('at', '>=', time).orderBy('start').limit(1);
  const saved = query.selectFrom('marks').select('seq').where('log', '=', 'journal').orderBy('seq', 'desc').limit(1);
  const [first, mark] = [await kept.executeTakeFirst(), await saved.executeTakeFirst()];
  await dropJournalBefore(session, Math.min(first?.start ?? end, mark?.seq ?? end));
}

/** Gives a cursor for a position in the journal, by which a saved index can later tell that this is the same journal. */
export async function markJournal(session: Session, position: number): Promise<Cursor> {
  const marks = session.query.selectFrom('marks').select('tag').where('log', '=', 'journal');
  const { tag = newTag() } = (await marks.where('seq', '=', position).executeTakeFirst()) ?? {};
  await addMark(session, { log: 'journal', seq: position, tag });
  return { seq: position, tag };
}

/** Whether the journal has a marked position in its history, and still has all the notes from there on. */
export async function isInJournal(session: Session, cursor: Cursor, end: number): Promise<boolean> {
  if (!(await isInHistory(session, cursor, 'journal'))) return false;
  return cursor.seq === end || (await rowsBetween(session, cursor.seq, cursor.seq + 1)).length > 0;
}

const rowsBetween = prepared((query, from: number, to: number) =>
  query.selectFrom('journal').selectAll().where('start', '>=', from).where('start', '<', to).orderBy('start'),
);

/** The next few transactions' notes. Nothing if the journal no longer reaches back that far. */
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
