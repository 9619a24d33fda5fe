import type { Audience } from '../../core/audience.js';
import type { Cursor } from '../../core/cursor.js';
import type { ThreatType } from '../../core/threat.js';
import { MINUTE, SECOND } from '../../core/time.js';
import { findBouncer } from '../../store/bouncers.js';
import type { Session } from '../../store/store.js';

// A bouncer sends no cursor, so the server keeps its place in the log. Bouncers that share a token and an address can't
// be told apart. For them the server keeps each place for some minutes, and answers from the oldest. Repeats do no harm.

/** Bouncers poll every 10 to 60 seconds. */
const WINDOW: number = 5 * MINUTE;
/** A longer pause means that no bouncer could poll, so the rest of the pause doesn't count towards the window. */
const LONGEST_PAUSE: number = MINUTE;
/** Of places that follow each other more closely than this, the first stands for all. */
const LEAST_GAP: number = 10 * SECOND;

/** The place of a bouncer that was never seen to start. This cursor is always stale, so that bouncer gets the whole list. */
const NOWHERE: Cursor = { tag: '', seq: 0 };

/** Which addresses a bouncer is given. */
export interface BouncerView {
  audience: Audience;
  types: readonly ThreatType[];
  minConfidence: number;
  /** Changes whenever the store may have gone back, as it does at a restore or a restart. */
  generation: string;
  sharedKey: number;
}

/** What a bouncer holds after one answer. */
export interface BouncerPlace {
  cursor: Cursor;
  at: number;
  view: BouncerView;
  /** For how long bouncers have polled since a later place was given out. */
  age: number;
}

export function isSameView(a: BouncerView, b: BouncerView): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** The places at which the bouncers of one id may stand, the oldest first. */
export async function placesOf(session: Session, id: string): Promise<BouncerPlace[]> {
  return JSON.parse((await findBouncer(session, id))?.places ?? '[]');
}

export interface Answered {
  id: string;
  place: BouncerPlace;
  isStartup: boolean;
  /** The answer told of a change, so a bouncer that missed it is not at the new place. */
  hadNews: boolean;
}

export async function notePlace(session: Session, { id, place, isStartup, hadNews }: Answered): Promise<void> {
  const stored = await findBouncer(session, id);
  // A second start may be a second bouncer. So may a poll from one that was never seen to start.
  const isShared = stored ? isStartup || stored.isShared === 1 : !isStartup;
  const earlier: BouncerPlace[] = JSON.parse(stored?.places ?? '[]');
  const latest = earlier.pop();
  const passed = Math.min(Math.abs(place.at - (stored?.polledAt ?? 0)), LONGEST_PAUSE);
  const kept = earlier.map((each) => ({ ...each, age: each.age + passed })).filter(({ age }) => age < WINDOW);
  const before = kept.at(-1);
  const isCovered =
    before && before.age < LEAST_GAP && [before, latest].every((each) => each && isSameView(each.view, place.view));
  if (isShared && hadNews && !isCovered) kept.push(latest ?? { ...place, cursor: NOWHERE });
  await session.upsert('bouncers', [
    { id, isShared: isShared ? 1 : 0, places: JSON.stringify([...kept, place]), polledAt: place.at },
  ]);
}
