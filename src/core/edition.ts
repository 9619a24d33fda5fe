import { type Audience, type Audiences, membersOf } from './audience.js';
import { THREAT_TYPES, type ThreatType } from './threat.js';
import { SECOND } from './time.js';

/**
 * One audience's lists as of one place in the log. Two different lists must never share a Last-Modified, which counts
 * whole seconds, so there is one edition a second at most. It is made under the write lock and never altered, which
 * makes it the same on every node. Changes that come later in its second wait for the next.
 */
export interface Edition {
  audience: Audience;
  /** Unix seconds. It never goes back, whatever the clock does. */
  stamp: number;
  /** It holds every change up to this one. */
  seq: number;
  /** By the clock of the process that made it. */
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

/** Topics that wait for an edition are bits of one number, the public's first. */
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

/** The edition that follows, if changes wait for one and the last was made in another second. */
export function nextEdition(last: Edition, pending: number, seq: number, now: number): Edition | undefined {
  const second = Math.floor(now / SECOND);
  if (!(pending & allTopicBits(last.audience)) || second === Math.floor(last.madeAt / SECOND)) return undefined;
  const stamp = Math.max(second, last.stamp + 1);
  const topics = pending >> shiftOf(last.audience);
  const topicStamps = last.topicStamps.map((before, topic) => (topics & (1 << topic) ? stamp : before));
  return { audience: last.audience, stamp, seq, madeAt: now, topicStamps };
}

/** When a list of some types last changed, in Unix seconds. */
export function modifiedAt({ topicStamps }: Edition, types: readonly ThreatType[], usesConfidence: boolean): number {
  const parts = usesConfidence ? (['names', 'confidences'] as const) : (['names'] as const);
  return Math.max(...types.flatMap((type) => parts.map((part) => topicStamps[topicOf(type, part)] ?? 0)));
}
