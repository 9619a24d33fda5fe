// A zone's serial is a base plus its position: the last place in the log at which anything that it depends on changed.
// So it is the same on every node, and a secondary's serial says where in the log its copy stands.
import { type Audience, BIT_OF } from './audience.js';
import { topicBits } from './edition.js';
import type { ThreatType } from './threat.js';
import { SECOND } from './time.js';

export const SERIALS: number = 2 ** 32;

export function serialAt(base: number, position: number): number {
  return (base + position) % SERIALS;
}

/** Negative for a serial that is ahead, or from before a restore. */
export function positionOf(serial: number, base: number, position: number): number {
  return position - ((serialAt(base, position) - serial + SERIALS) % SERIALS);
}

export function withTopicsAt(topicSeqs: string, topics: number, seq: number): string {
  const seqs: number[] = JSON.parse(topicSeqs);
  for (let bit = 0; topics >> bit; bit++) seqs[bit] = topics & (1 << bit) ? seq : (seqs[bit] ?? 0);
  return JSON.stringify(seqs);
}

export function lastChangeOf(
  topicSeqs: string,
  audience: Audience,
  types: readonly ThreatType[],
  usesConfidence: boolean,
): number {
  let topics = 0;
  for (const type of types)
    topics |=
      topicBits(BIT_OF[audience], type, 'names') |
      (usesConfidence ? topicBits(BIT_OF[audience], type, 'confidences') : 0);
  return Math.max(0, ...(JSON.parse(topicSeqs) as number[]).filter((_, bit) => topics & (1 << bit)));
}

/**
 * How far a restore moves the base: past all that a lost store can have logged since its backup, yet near enough for
 * resolvers to take it as later (RFC 1982).
 */
export function jumpAfter(backupAge: number): number {
  return Math.min(2 ** 30, 2 ** 26 + 100 * Math.ceil(Math.max(0, backupAge) / SECOND));
}
