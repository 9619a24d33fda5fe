import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { distinct, groupBy } from '../src/core/collections.js';

export const CORPUS: string = process.env.REEFBELL_CORPUS ?? '../shared/corpus';

export function namesOf(path: string): string[] {
  const text = readFileSync(join(CORPUS, path), 'utf8');
  const names: string[] = path.endsWith('.json') ? JSON.parse(text).list : text.split('\n');
  return distinct(
    names
      .map((name) =>
        name
          .replace(/\s\|.*/, '')
          .trim()
          .toLowerCase(),
      )
      .filter((name) => /^[\w.-]+\.\w+$/.test(name)),
  );
}

export interface Family {
  name: string;
  /** In the order that the malware tries them. */
  names: string[];
  /** Every other family, in alphabetical order, was looked at while tuning. */
  tuned: boolean;
}

/** Where a family has several samples, each seed takes the next. */
export function families(seed: number): Family[] {
  const files = readdirSync(join(CORPUS, 'names/dga-baderj')).sort();
  return [...groupBy(files, (file) => file.split('__')[0] ?? '')].map(([name, samples], index) => ({
    name,
    names: namesOf(`names/dga-baderj/${samples[seed % samples.length]}`),
    tuned: index % 2 === 0,
  }));
}

export function tunedFamilies(seed: number): Family[] {
  return families(seed).filter((family) => family.tuned);
}

export function share(part: number, whole: number): string {
  return `${part} of ${whole} (${((100 * part) / whole).toFixed(part < whole / 100 ? 2 : 1)}%)`;
}
