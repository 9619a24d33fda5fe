import type { Tlp } from '../../core/tlp.js';
import type { MarkedLine } from './marked-lines.js';
import { areAllColours } from './words.js';

/** A legend explains all the TLP colours. These limit the gap between two of its lines, and its number of lines. */
const WIDEST_GAP = 8;
const LONGEST_LEGEND = 40;

/**
 * Yields the marked lines that apply to other lines too. Entries' own lines and legends of the colours are left out.
 */
export async function* bannersAmong(
  batches: AsyncIterable<MarkedLine[]>,
  notes: Set<string>,
): AsyncGenerator<MarkedLine> {
  let group: MarkedLine[] = [];
  let isNoted = false;

  function close(): MarkedLine[] {
    const lines = group;
    group = [];
    if (!areAllColours(lines.flatMap(({ markings }) => markings))) return lines;
    const banners = besideLegend(lines);
    const start = lines.find((line) => !banners.includes(line));
    if (start && !isNoted) notes.add(`Line ${start.line} starts a legend of TLP's colours, and is not a marking.`);
    isNoted = true;
    return banners;
  }

  for await (const batch of batches) {
    for (const next of batch) {
      if (next.isEntry) continue;
      const gap = next.line - (group.at(-1)?.line ?? 0);
      if (next.followsNames || gap > WIDEST_GAP || group.length === LONGEST_LEGEND) yield* close();
      group.push(next);
    }
  }
  yield* close();
}

/** Finds real markings next to a legend. A real one repeats a colour, or is written differently from the legend. */
function besideLegend(lines: MarkedLine[]): MarkedLine[] {
  const whole = lines.filter(({ markings }) => areAllColours(markings));
  if (whole.length > 0) return lines.filter((line) => !whole.includes(line));
  const count = (tlp: Tlp): number => lines.filter(({ markings }) => markings.includes(tlp)).length;
  const usual = Math.min(count('green'), count('amber'), count('red'));
  const areExplained = lines.filter(({ words }) => words > 0).length * 2 > lines.length;
  return lines.filter(({ markings: [tlp = 'clear', ...others], words }, index) => {
    const isAtEdge = index === 0 || index === lines.length - 1;
    const isOdd = count(tlp) > usual || tlp === 'amber+strict';
    return (areExplained && words === 0) || (isAtEdge && isOdd && others.length === 0);
  });
}
