import { figure, median } from '../report.js';

export interface Verdict {
  passes: boolean;
  text: string;
}

export type Judge = (what: string, verdict: Verdict) => void;

/** The median of each quarter. Medians ignore the peaks of a pull or of a collection that is due. */
function quarters(values: readonly number[]): [number, number, number, number] {
  const quarter = (index: number): number =>
    median(values.slice((index * values.length) / 4, ((index + 1) * values.length) / 4));
  return [quarter(0), quarter(1), quarter(2), quarter(3)];
}

/** Caches fill in the first half. From the third quarter to the fourth, the value may rise by `slack` at most. */
export function levelsOff(values: readonly number[], slack: number): Verdict {
  const medians = quarters(values);
  const passes = medians[3] - medians[2] <= slack;
  return { passes, text: `${medians.map(figure).join(', ')}: ${passes ? 'levels off' : 'STILL GROWS'}` };
}

/** For what must grow until it is old enough to be deleted: the growth under a steady load may not quicken. */
export function growsSteadily(values: readonly number[], slack: number): Verdict {
  const medians = quarters(values);
  const passes = medians[3] - medians[2] <= 1.25 * (medians[1] - medians[0]) + slack;
  return { passes, text: `${medians.map(figure).join(', ')}: ${passes ? 'grows steadily' : 'GROWS EVER FASTER'}` };
}
