// Resolvers ignore a zone whose serial has gone back. A store can go back without knowing it, as when its folder is
// replaced by a copy, so serials follow the clock instead of counting changes. The store records each serial's place in
// the log, which is how an IXFR finds the changes since a secondary's serial.

import type { Audience } from './audience.js';
import { BIT_OF } from './audience.js';
import { topicBits } from './edition.js';
import type { ThreatType } from './threat.js';
import { SECOND } from './time.js';

export const SERIALS: number = 2 ** 32;
/** The rate is above a busy server's commits a second, yet four years still fit in half the range (RFC 1982). */
export const SERIALS_A_SECOND: number = 16;
/** Limits one step, so that a clock that is set years ahead can't wrap the serial around to where it looks older. */
const LONGEST_STEP: number = 2 ** 30;

export interface SerialClock {
  /** The last serial that was given out. It is only cut to 32 bits when it is sent. */
  serial: number;
  /**
   * `serialDue` is the serial that elapsed time alone had reached, and `serialAt` is the clock's reading at that time.
   */
  serialDue: number;
  serialAt: number;
}

export function nextSerial({ serial, serialDue, serialAt }: SerialClock, now: number): SerialClock {
  const ticksAt = (time: number): number => Math.floor((time * SERIALS_A_SECOND) / SECOND);
  const due = serialDue + Math.min(Math.max(0, ticksAt(now) - ticksAt(serialAt)), LONGEST_STEP);
  return { serial: Math.max(serial + 1, due), serialDue: due, serialAt: now };
}

/** The full serial, no later than `latest`, that a secondary's 32 bits stand for. */
export function fullSerial(sent: number, latest: number): number {
  return latest - (((latest % SERIALS) - sent + SERIALS) % SERIALS);
}

/** `byTopic` is a JSON list with a value for each topic. Sets `value` for each topic whose bit is set in `topics`. */
export function withTopicsAt(byTopic: string, topics: number, value: number): string {
  const values: number[] = JSON.parse(byTopic);
  for (let bit = 0; topics >> bit; bit++) values[bit] = topics & (1 << bit) ? value : (values[bit] ?? 0);
  return JSON.stringify(values);
}

/** Returns the highest value in `byTopic` (see `withTopicsAt`) among the topics that a filter depends on. */
export function lastChangeOf(
  byTopic: string,
  audience: Audience,
  types: readonly ThreatType[],
  usesConfidence: boolean,
): number {
  let topics = 0;
  for (const type of types)
    topics |=
      topicBits(BIT_OF[audience], type, 'names') |
      (usesConfidence ? topicBits(BIT_OF[audience], type, 'confidences') : 0);
  return Math.max(0, ...(JSON.parse(byTopic) as number[]).filter((_, bit) => topics & (1 << bit)));
}
