import { type Audience, type Audiences, membersOf } from './audience.js';
import { THREAT_TYPES, type ThreatType } from './threat.js';
import { floorTo, SECOND } from './time.js';

/**
 * One audience's lists as of one place in the log. Two different lists must never share a Last-Modified date, which
 * counts whole seconds, so each edition gets its own second. An edition is made under the write lock and never altered,
 * so it is the same on every node. Changes later in the same second wait for the next edition.
 */
export interface Edition {
  audience: Audience;
  /** The edition's date, in Unix seconds. Stamps never decrease, even if the clock is set back. */
  stamp: number;
  /** The edition includes every change up to this sequence number. */
  seq: number;
  /** When the edition was made, by the clock of the process that made it. */
  madeAt: number;
  /** For each topic, the stamp of the last edition that changed it. */
  topicStamps: number[];
}

/** A topic is one type's names, or one type's confidences. A list is dated by the topics that it depends on. */
const TOPICS: number = 2 * THREAT_TYPES.length;
const ALL_TOPICS: number = 2 ** TOPICS - 1;

function topicOf(type: ThreatType, part: 'names' | 'confidences'): number {
  return THREAT_TYPES.indexOf(type) + (part === 'names' ? 0 : THREAT_TYPES.length);
}

/** The topics that have changed since the last edition are bits of one number. The public audience has the low bits. */
function shiftOf(audience: Audience): number {
  return audience === 'public' ? 0 : TOPICS;
}

export function topicBits(audiences: Audiences, type: ThreatType, part: 'names' | 'confidences'): number {
  let bits = 0;
  for (const audience of membersOf(audiences)) bits |= 1 << (shiftOf(audience) + topicOf(type, part));
  return bits;
}

export function allTopicBits(audience: Audience): number {
  return ALL_TOPICS << shiftOf(audience);
}

export function firstEdition(audience: Audience, stamp: number, seq: number): Edition {
  return { audience, stamp, seq, madeAt: 0, topicStamps: Array(TOPICS).fill(stamp) };
}

/** Whether changes wait for an edition, and the last edition was made in another second. */
export function isEditionDue(last: Edition, pending: number, now: number): boolean {
  return (pending & allTopicBits(last.audience)) !== 0 && floorTo(now, SECOND) !== floorTo(last.madeAt, SECOND);
}

/** Builds the edition that holds the pending changes. If it is not due yet, it is dated ahead of the clock. */
export function nextEdition(
  last: Edition,
  { pendingTopics, head, lastEditStamp }: Record<'pendingTopics' | 'head' | 'lastEditStamp', number>,
  now: number,
): Edition {
  const stamp = Math.max(Math.floor(now / SECOND), last.stamp + 1, lastEditStamp + 1);
  const topics = pendingTopics >> shiftOf(last.audience);
  const topicStamps = last.topicStamps.map((before, topic) => (topics & (1 << topic) ? stamp : before));
  return { audience: last.audience, stamp, seq: head, madeAt: now, topicStamps };
}

/** When a list of some types last changed, in Unix seconds. */
export function modifiedAt({ topicStamps }: Edition, types: readonly ThreatType[], usesConfidence: boolean): number {
  const parts = usesConfidence ? (['names', 'confidences'] as const) : (['names'] as const);
  return Math.max(...types.flatMap((type) => parts.map((part) => topicStamps[topicOf(type, part)] ?? 0)));
}

/** What a profile's own edits add to the date of its lists. */
export interface EditDate {
  /** The second before the profile's latest edit. Every later edition has a higher stamp than this. */
  editStamp: number;
  /** Seconds to add to the date, so that edits in quick succession get different dates. */
  revision: number;
}

/** When a profile's lists last changed. All topics count, so that the date doesn't go back when its filter changes. */
export function profileModifiedAt(edition: Edition, { editStamp, revision }: EditDate): number {
  return Math.max(modifiedAt(edition, THREAT_TYPES, true), editStamp) + revision;
}

/** The date after one more edit: later than before, and not before `now`. `stamp` is the latest edition's. */
export function afterEdit(before: EditDate, stamp: number, now: number): EditDate {
  const editStamp = Math.max(before.editStamp, Math.floor(now / SECOND) - 1);
  const gained = Math.max(0, editStamp - Math.max(stamp, before.editStamp));
  return { editStamp, revision: Math.max(1, before.revision + 1 - gained) };
}
