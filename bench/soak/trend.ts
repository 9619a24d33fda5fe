import { figure, median } from '../report.js';

export interface Verdict {
  passes: boolean;
  text: string;
}

export type Judge = (what: string, verdict: Verdict) => void;

/** Picks the one figure that stands for a quarter's samples. */
export type Summary = (values: number[]) => number;

export const lowest: Summary = (values) => Math.min(...values);
export const highest: Summary = (values) => Math.max(...values);

function quarters(values: readonly number[], summary: Summary): [number, number, number, number] {
  const quarter = (index: number): number =>
    summary(values.slice((index * values.length) / 4, ((index + 1) * values.length) / 4));
  return [quarter(0), quarter(1), quarter(2), quarter(3)];
}

/** Caches fill in the first half. From the third quarter to the fourth, the value may rise by `slack` at most. */
export function levelsOff(values: readonly number[], slack: number, summary: Summary = median): Verdict {
  const figures = quarters(values, summary);
  const passes = figures[3] - figures[2] <= slack;
  return { passes, text: `${figures.map(figure).join(', ')}: ${passes ? 'levels off' : 'STILL GROWS'}` };
}

/** For what must grow until it is old enough to be deleted: the growth under a steady load may not quicken. */
export function growsSteadily(values: readonly number[], slack: number, summary: Summary = median): Verdict {
  const figures = quarters(values, summary);
  const passes = figures[3] - figures[2] <= 1.25 * (figures[1] - figures[0]) + slack;
  return { passes, text: `${figures.map(figure).join(', ')}: ${passes ? 'grows steadily' : 'GROWS EVER FASTER'}` };
}
