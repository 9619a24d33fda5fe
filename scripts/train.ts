// Trains the model of ordinary names. It reads only OpenDNS's public-domain lists, and never a malware family.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { addTo } from '../src/core/collections.js';
import {
  COST_UNIT,
  LETTERS,
  LONGEST_LABEL,
  letterAt,
  SHAPES,
  shapeOf,
  splitName,
} from '../src/core/spelling/name-parts.js';
import { words } from '../src/core/text.js';

const names = join(process.env.REEFBELL_CORPUS ?? '../shared/corpus', 'names');
const read = (file: string): string[] => words(readFileSync(join(names, file), 'utf8'));
// Every other random name is kept back, for the evaluation's ordinary browsing.
const training = [
  ...read('benign-opendns-top10k.txt'),
  ...read('benign-opendns-random10k.txt').filter((_, index) => index % 2 === 0),
];
const parts = training.flatMap((name) => splitName(name) ?? []);

const counts = new Map<string, number>();
const lengths = new Map<number, number>();
const shapes = new Map<number, number>();
const suffixes = new Map<string, number>();
for (const { label, suffix } of parts) {
  addTo(lengths, label.length);
  addTo(shapes, shapeOf(label));
  addTo(suffixes, suffix);
  for (let index = 0; index < label.length; index++) {
    const [first, second, next] = [index - 2, index - 1, index].map((place) => letterAt(label, place));
    for (const context of ['', `${second}`, `${first} ${second}`]) {
      addTo(counts, context);
      addTo(counts, `${context}>${next}`);
    }
  }
}

/** Each order leans on the one below it by this many made-up sightings. */
const SMOOTHING = 12;
const costs = new Uint8Array(LETTERS ** 3).map((_, index) => {
  const [first, second, next] = [
    Math.floor(index / LETTERS ** 2),
    Math.floor(index / LETTERS) % LETTERS,
    index % LETTERS,
  ];
  let chance = 1 / LETTERS;
  for (const context of ['', `${second}`, `${first} ${second}`]) {
    chance = ((counts.get(`${context}>${next}`) ?? 0) + SMOOTHING * chance) / ((counts.get(context) ?? 0) + SMOOTHING);
  }
  return Math.min(255, Math.round(-Math.log(chance) / COST_UNIT));
});

const share = (count: number): number => Number((count / parts.length).toPrecision(3));
const model = {
  letters: Buffer.from(costs).toString('base64'),
  lengths: Array.from({ length: LONGEST_LABEL + 1 }, (_, length) => share((lengths.get(length) ?? 0) + 3)),
  shapes: Array.from({ length: SHAPES }, (_, shape) => share(shapes.get(shape) ?? 0)),
  suffixes: Object.fromEntries(
    [...suffixes]
      .filter(([, count]) => count > 3)
      .sort()
      .map(([suffix, count]) => [suffix, share(count)]),
  ),
};
writeFileSync('src/core/spelling/model.json', `${JSON.stringify(model)}\n`);
console.log(`Trained on ${parts.length} names.`);
