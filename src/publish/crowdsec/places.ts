import type { Audience } from '../../core/audience.js';
import type { Cursor } from '../../core/cursor.js';
import type { ThreatType } from '../../core/threat.js';
import { MINUTE, SECOND } from '../../core/time.js';
import { findBouncer } from '../../store/bouncers.js';
import type { Session } from '../../store/store.js';

// A bouncer sends no cursor, so the server remembers each bouncer's place in the change log. Bouncers that share a
// token and an IP address can't be told apart. For those, the server keeps every recent place for some minutes and
// answers from the oldest. Sending a change twice does no harm.

/** How long an old place is kept. Bouncers poll every 10 to 60 seconds, so each will have polled within this time. */
const WINDOW: number = 5 * MINUTE;
/** A longer gap between polls suggests an outage, so no more than this much of a gap counts towards `WINDOW`. */
const LONGEST_PAUSE: number = MINUTE;
/** If places follow each other more closely than this, only the first is kept. */
const LEAST_GAP: number = 10 * SECOND;

/**
 * The place of a bouncer whose start-up the server never saw. This cursor is always stale, so it gets the whole list.
 */
const NOWHERE: Cursor = { tag: '', seq: 0 };

/** Which addresses a bouncer is given. */
export interface BouncerView {
  audience: Audience;
  types: readonly ThreatType[];
  minConfidence: number;
  /** Changes whenever the store may have been rolled back, that is, at a restore or a restart. */
  generation: string;
  sharedKey: number;
}

/** Describes which bans a bouncer has after one answer. */
export interface BouncerPlace {
  cursor: Cursor;
  at: number;
  view: BouncerView;
  /** How long bouncers have been polling since a later place was given out. */
  age: number;
}

export function isSameView(a: BouncerView, b: BouncerView): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** Returns every place that a bouncer with this id may be at, oldest first. */
export async function placesOf(session: Session, id: string): Promise<BouncerPlace[]> {
  return JSON.parse((await findBouncer(session, id))?.places ?? '[]');
}

export interface Answered {
  id: string;
  place: BouncerPlace;
  isStartup: boolean;
  /** Whether the answer contained a change. If so, another bouncer with the same id is not yet at the new place. */
  hadNews: boolean;
}

export async function notePlace(session: Session, { id, place, isStartup, hadNews }: Answered): Promise<void> {
  const stored = await findBouncer(session, id);
  // Assume that several bouncers share this id after a second start-up, or after a poll with no start-up before it.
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
