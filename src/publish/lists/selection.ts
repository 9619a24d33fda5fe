import type { ListFormat } from '../../core/list-formats.js';
import { THREAT_TYPES } from '../../core/threat.js';
import { WRITERS } from '../../formats/writers/lists.js';
import type { Part } from '../../views/lists/snapshots.js';

/** Which of a part's threats go into a list, and in what format. */
export interface Selection {
  format: ListFormat;
  /** A bit for each of THREAT_TYPES. */
  types: number;
  /** In hundredths. */
  least: number;
  /** How many to pass over, oldest first, of those that have exactly the least score. */
  passed: number;
}

const ALL_TYPES: number = 2 ** THREAT_TYPES.length - 1;

export function keyOf(part: Part, { format, types, least, passed }: Selection): string {
  return `${part.id} ${format} ${types} ${least} ${passed}`;
}

/** The plain list is the part's own bytes. */
export function isWhole({ format, types, least, passed }: Selection): boolean {
  return format === 'domains' && types === ALL_TYPES && least === 0 && passed === 0;
}

/** Visits the selected threats, and gives how many more were left out because they would break the format. */
function select(
  part: Part,
  { format, types, least, passed }: Selection,
  visit: (name: string, index: number) => void,
): number {
  const { breaksOn } = WRITERS[format];
  const names = part.names.toString('latin1').split('\n');
  let leftOut = 0;
  let toPass = passed;
  for (const [index, score] of part.scores.entries()) {
    const name = names[index] ?? '';
    if (score < least || !(types & (1 << (part.types[index] ?? 0)))) continue;
    if (breaksOn?.(name)) leftOut++;
    else if (score > least || toPass-- <= 0) visit(name, index);
  }
  return leftOut;
}

export function render(part: Part, selection: Selection): { bytes: Buffer; leftOut: number } {
  if (isWhole(selection)) return { bytes: part.names, leftOut: 0 };
  const { line } = WRITERS[selection.format];
  const lines: string[] = [];
  const leftOut = select(part, selection, (name, index) =>
    lines.push(line(name, THREAT_TYPES[part.types[index] ?? 0] ?? 'check')),
  );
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

/** Narrows each part's selection to the `limit` best of all: the most confident, and among equals the newest. */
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
