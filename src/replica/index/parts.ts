import { type Audience, BIT_OF } from '../../core/audience.js';
import type { ListedValue, Proviso } from '../../core/kinds/kind.js';
import { PROVISOS } from '../../core/kinds/kind.js';
import type { ThreatType } from '../../core/threat.js';
import { THREAT_TYPES } from '../../core/threat.js';
import type { Listing } from '../../store/tables/threats.js';
import type { Segment } from './segment.js';
import type { ThreatIndex } from './threat-index.js';

/** Stands in for the score of a name that is not in this audience's lists. */
export const ABSENT = 255;

/** One segment as it appears in one audience's lists. A part never changes, so output built from it can be cached. */
export interface Part {
  /** Unique in this process. */
  id: number;
  /**
   * `isReplaced` is set once no audience's lists use this part. The flag is in an object of its own, so that a cache
   * can hold the flag without keeping the part in memory.
   */
  fate: { isReplaced: boolean };
  /** The names, each followed by a line feed. */
  names: Buffer;
  /** For each name, its place in THREAT_TYPES and its confidence in hundredths. */
  types: Uint8Array;
  scores: Uint8Array;
  listedAt: Float64Array;
  /** For each name, its place in PROVISOS, and how far its threat's id is past `firstId`. */
  provisos: Uint8Array;
  offsets: Uint16Array;
  firstId: number;
  /**
   * `typeBits` has a bit for each threat type that occurs. `distinctScores` has the scores that occur, in rising order.
   */
  typeBits: number;
  distinctScores: number[];
  hasAbsent: boolean;
}

const known = new WeakMap<Segment, Partial<Record<Audience, Part>>>();
let partsMade = 0;

/**
 * Returns a segment's part for an audience. The same object is returned until the part's contents change, and both
 * audiences share one object if their contents are equal.
 */
export function partOf(segment: Segment, audience: Audience): Part {
  const parts = known.get(segment) ?? {};
  const last = parts[audience];
  if (last && !(segment.changedFor & BIT_OF[audience])) return last;
  segment.changedFor &= ~BIT_OF[audience];
  const fresh = copyOf(segment, audience);
  const part =
    Object.values(parts).find(
      (other) =>
        other.names.equals(fresh.names) &&
        Buffer.compare(other.types, fresh.types) === 0 &&
        Buffer.compare(other.provisos, fresh.provisos) === 0 &&
        Buffer.compare(other.scores, fresh.scores) === 0,
    ) ?? fresh;
  const current = { ...parts, [audience]: part };
  if (last && !Object.values(current).includes(last)) last.fate.isReplaced = true;
  known.set(segment, current);
  return part;
}

/** An audience's active threats of one kind, as they are now. */
export function partsOf({ segments }: ThreatIndex, audience: Audience): Part[] {
  return segments.filter(({ counts }) => counts[audience].some(Boolean)).map((segment) => partOf(segment, audience));
}

function copyOf(segment: Segment, audience: Audience): Part {
  const { size, types, audiences } = segment;
  const scores = segment.values[audience].scores.slice(0, size);
  const occurs = new Uint8Array(ABSENT + 1);
  const bit = BIT_OF[audience];
  let typeBits = 0;
  for (let place = 0; place < size; place++) {
    if ((audiences[place] as number) & bit) typeBits |= 1 << (types[place] as number);
    else scores[place] = ABSENT;
    occurs[scores[place] as number] = 1;
  }
  return {
    id: ++partsMade,
    fate: { isReplaced: false },
    names: segment.names.subarray(0, segment.nameStart(size)),
    types: types.subarray(0, size),
    scores,
    listedAt: segment.listedAt.subarray(0, size),
    provisos: segment.provisos.subarray(0, size),
    offsets: segment.offsets.subarray(0, size),
    firstId: segment.firstId,
    typeBits,
    distinctScores: [...occurs.keys()].filter((score) => occurs[score] && score !== ABSENT),
    hasAbsent: occurs[ABSENT] === 1,
  };
}

export type PartListing = ListedValue & Pick<Listing, 'id' | 'confidence' | 'listedAt'>;

/** The threats in a part, one by one. */
export function listedIn({ names, scores, types, provisos, offsets, firstId, listedAt }: Part): PartListing[] {
  const values = names.toString('latin1').split('\n');
  const listed: PartListing[] = [];
  for (let place = 0; place < scores.length; place++) {
    if (scores[place] === ABSENT) continue;
    listed.push({
      id: firstId + (offsets[place] as number),
      value: values[place] as string,
      type: THREAT_TYPES[types[place] as number] as ThreatType,
      proviso: PROVISOS[provisos[place] as number] as Proviso,
      confidence: (scores[place] as number) / 100,
      listedAt: listedAt[place] as number,
    });
  }
  return listed;
}
