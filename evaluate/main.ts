import { existsSync } from 'node:fs';
import { addTo } from '../src/core/collections.js';
import { CORPUS, families } from './corpus.js';
import { measureGenerated, measureLookalikes, measureRealLogs } from './measure.js';

/** Seeds 0 to 9 were used while tuning. */
const FIRST_SEED = 100;
const RUNS = 10;

function share(part: number, whole: number): string {
  return `${part} of ${whole} (${((100 * part) / whole).toFixed(part < whole / 100 ? 2 : 1)}%)`;
}

if (!existsSync(CORPUS)) {
  console.error('The evaluation needs the corpus of real names and logs; set REEFBELL_CORPUS.');
  process.exit(1);
}

console.log(`Generated domains, in ${RUNS} simulated hours made from real names`);
const misses = new Map<string, number>();
const wrong: string[] = [];
for (let seed = FIRST_SEED; seed < FIRST_SEED + RUNS; seed++) {
  const run = await measureGenerated(seed);
  for (const family of run.missed) addTo(misses, family.name);
  wrong.push(...run.wrong.map(({ domain, reason }) => `${domain} (${reason})`));
}
for (const [title, tuned] of [
  ['Families tuned on', true],
  ['Families kept back', false],
] as const) {
  const group = families(0)
    .filter((family) => family.tuned === tuned)
    .map(({ name }) => name);
  const missed = group.reduce((sum, name) => sum + (misses.get(name) ?? 0), 0);
  console.log(
    `  ${title} (${group.length}): live name listed in ${share(group.length * RUNS - missed, group.length * RUNS)} infections`,
  );
  console.log(
    `    missed: ${
      group
        .filter((name) => misses.has(name))
        .map((name) => `${name} ${misses.get(name)}`)
        .join(', ') || 'none'
    }`,
  );
}
console.log(`  Clean names listed: ${[wrong.length, ...wrong].join('\n    ')}`);

const { logs, listed } = await measureRealLogs();
console.log(
  `Real logs (${logs}): ${[`${listed.length} names listed by a detector`, ...listed.map(({ domain }) => domain)].join(' ')}`,
);

console.log('Lookalikes');
for (const path of [
  'names/benign-umbrella-top10k.json',
  'names/benign-opendns-random10k.txt',
  'feeds/phishing-database-active2.txt',
]) {
  const { names, listed: certain, hinted } = await measureLookalikes(path);
  console.log(`  ${path}: listed ${share(certain.length, names)}, hints ${share(hinted.length, names)}`);
  if (path.includes('benign') && certain.length + hinted.length > 0)
    console.log(`    ${[...certain, ...hinted].join(' ')}`);
}
