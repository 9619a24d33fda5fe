import type { ListFormat } from '../../core/list-formats.js';
import { THREAT_TYPES, type ThreatType } from '../../core/threat.js';
import { SECOND } from '../../core/time.js';
import { WRITERS } from '../../formats/writers/lists.js';
import { ABSENT, type Part } from '../../replica/index/parts.js';
import type { Graded } from '../../replica/index/threat-index.js';

/** Which of a part's threats go into a list, and in what format. */
export interface Selection {
  format: ListFormat;
  /** A bit mask of the wanted types, with one bit for each of THREAT_TYPES. */
  types: number;
  /** The minimum confidence, in hundredths. */
  least: number;
  /** How many of the threats whose score is exactly `least` to skip, oldest first. This makes a list fit its limit. */
  passed: number;
  /** The positions in the part of the threats that a profile leaves out, and a short cache key for that set. */
  except?: { places: ReadonlySet<number>; key: string };
  /**
   * Writes the time at which each name was listed, in seconds, after the name. `and types` adds the threat's type too.
   * These details are left out if they are the same as the previous name's.
   */
  withTimes?: boolean | 'and types';
}

export function selectionFor(format: ListFormat, types: readonly ThreatType[], minConfidence: number): Selection {
  const bits = types.reduce((sum, type) => sum | (1 << THREAT_TYPES.indexOf(type)), 0);
  return { format, types: bits, least: Math.max(0, Math.ceil(minConfidence * 100 - 1e-9)), passed: 0 };
}

/** Whether a threat passes the selection's types and minimum score. The other fields are not checked. */
export function admits({ types, least }: Selection, threat: Graded | undefined): boolean {
  return threat !== undefined && threat.score !== ABSENT && threat.score >= least && (types & (1 << threat.type)) !== 0;
}

const ALL_TYPES: number = 2 ** THREAT_TYPES.length - 1;

export function keyOf(part: Part, { format, types, least, passed, except, withTimes = false }: Selection): string {
  return `${part.id} ${format} ${types} ${least} ${passed} ${except?.key ?? ''} ${withTimes}`;
}

/**
 * Returns one canonical form for all selections that choose the same threats from a part, so that they share a cached
 * piece. Returns undefined if the selection chooses nothing.
 */
export function simplified({ typeBits, distinctScores }: Part, selection: Selection): Selection | undefined {
  const types = selection.types & typeBits;
  const least = distinctScores.find((score) => score >= selection.least);
  if (types === 0 || least === undefined) return undefined;
  const { format, passed, except } = selection;
  return {
    format,
    types: types === typeBits ? ALL_TYPES : types,
    least: passed === 0 && least === distinctScores[0] ? 0 : least,
    passed,
    except,
  };
}

/** Whether the selection is the whole part as plain names, in which case the part's own bytes can be sent unchanged. */
export function isWhole(part: Part, { format, types, least, passed, except, withTimes }: Selection): boolean {
  return (
    !except &&
    !withTimes &&
    !part.hasAbsent &&
    format === 'domains' &&
    types === ALL_TYPES &&
    least === 0 &&
    passed === 0
  );
}

/**
 * Visits the selected threats, and returns how many others were left out because their names would break the format.
 */
export function select(
  part: Part,
  { format, types, least, passed, except }: Selection,
  visit: (name: string, index: number) => void,
): number {
  const { breaksOn } = WRITERS[format];
  const names = part.names.toString('latin1').split('\n');
  let leftOut = 0;
  let toPass = passed;
  for (let index = 0; index < part.scores.length; index++) {
    const score = part.scores[index] as number;
    const name = names[index] ?? '';
    if (score === ABSENT || score < least || !(types & (1 << (part.types[index] ?? 0)))) continue;
    if (except?.places.has(index)) continue;
    if (breaksOn?.(name)) leftOut++;
    else if (score > least || toPass-- <= 0) visit(name, index);
  }
  return leftOut;
}

export function render(part: Part, selection: Selection): { bytes: Buffer; leftOut: number } {
  if (isWhole(part, selection)) return { bytes: part.names, leftOut: 0 };
  const { line } = WRITERS[selection.format];
  const lines: string[] = [];
  const { withTimes } = selection;
  let last = '';
  const leftOut = select(part, selection, (name, index) => {
    const type = THREAT_TYPES[part.types[index] ?? 0] ?? 'check';
    const second = withTimes ? ` ${Math.floor((part.listedAt[index] ?? 0) / SECOND)}` : '';
    const details = withTimes === 'and types' ? `${second} ${type}` : second;
    lines.push(line(details === last ? name : name + details, type));
    last = details;
  });
  return { bytes: Buffer.from(lines.join(''), 'latin1'), leftOut };
}

/** How many selected threats have each score. */
export function histogramOf(part: Part, selection: Selection): Uint16Array {
  const counts = new Uint16Array(101);
  select(part, selection, (_name, index) => {
    const score = part.scores[index] ?? 0;
    counts[score] = (counts[score] ?? 0) + 1;
  });
  return counts;
}

/**
 * Narrows each part's selection so that all parts together give the `limit` best threats. The best are the most
 * confident, and among equals the newest.
 */
export function keepBest(histograms: readonly Uint16Array[], selection: Selection, limit: number): Selection[] {
  let room = limit;
  for (let least = 100; least >= selection.least; least--) {
    const counts = histograms.map((histogram) => histogram[least] ?? 0);
    room -= counts.reduce((sum, count) => sum + count, 0);
    if (room > 0) continue;
    return counts.map((count) => {
      const passed = Math.min(count, -room);
      room += passed;
      return { ...selection, least, passed };
    });
  }
  return histograms.map(() => selection);
}
