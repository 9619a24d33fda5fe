import { existsSync } from 'node:fs';
import { addTo } from '../src/core/collections.js';
import { printCampaigns } from './campaigns.js';
import { CORPUS, type Family, families, share, tunedFamilies } from './corpus.js';
import { type Hour, measureGenerated, measureLookalikes, measureRealLogs } from './measure.js';
import { printVerdicts } from './verdicts.js';
import { printWatches } from './watches.js';

/** Seeds 0 to 9 were used while tuning. */
const FIRST_SEED = 100;
const RUNS = 10;
const SHORT_BURST = 5;

if (!existsSync(CORPUS)) {
  console.error('The evaluation needs the corpus of real names and logs; set REEFBELL_CORPUS.');
  process.exit(1);
}

function countsOf(some: Family[]): string {
  const counts = new Map<string, number>();
  for (const { name } of some) addTo(counts, name);
  return (
    [...counts]
      .sort()
      .map(([name, count]) => `${name} ${count}`)
      .join(', ') || 'none'
  );
}

async function printGenerated(
  title: string,
  familiesOf: (seed: number) => Family[],
  firstSeed: number,
  mostFailures?: number,
): Promise<void> {
  console.log(`${title}, in ${RUNS} simulated hours made from real names`);
  const hours: Hour[] = [];
  for (let seed = firstSeed; seed < firstSeed + RUNS; seed++)
    hours.push(await measureGenerated(familiesOf(seed), seed, mostFailures));
  for (const [group, tuned] of [
    ['Families tuned on', true],
    ['Families kept back', false],
  ] as const) {
    const those = (kind: 'found' | 'missed' | 'hinted'): Family[] =>
      hours.flatMap((hour) => hour[kind]).filter((family) => family.tuned === tuned);
    const infections = those('found').length + those('missed').length;
    if (infections === 0) continue;
    console.log(
      `  ${group} (${infections / RUNS}): live name listed in ${share(those('found').length, infections)} infections`,
    );
    console.log(`    missed: ${countsOf(those('missed'))}`);
    console.log(`    of those, hints: ${countsOf(those('hinted'))}`);
  }
  for (const [outcome, kind] of [
    ['listed', 'wrong'],
    ['as hints', 'wrongHints'],
  ] as const) {
    const wrong = hours.flatMap((hour) => hour[kind]).map(({ domain, reason }) => `${domain} (${reason})`);
    console.log(`  Clean names ${outcome}: ${[wrong.length, ...wrong].join('\n    ')}`);
  }
}

// For work on the detector, which must not see the kept-back families or the seeds that are reported.
if (process.argv[2] === 'tuning') {
  await printGenerated('Generated domains', tunedFamilies, 0);
  await printGenerated(`Bursts of ${SHORT_BURST}`, tunedFamilies, 0, SHORT_BURST);
  process.exit();
}

const [, , part] = process.argv;
if (part === undefined || part.startsWith('warning')) {
  printCampaigns(part === 'warning-tuning');
  printWatches(part === 'warning-tuning');
  if (part) process.exit();
}

if (process.argv[2] !== 'detectors') await printVerdicts();
if (process.argv[2] === 'verdicts') process.exit();

await printGenerated('Generated domains', families, FIRST_SEED);
await printGenerated(`Bursts of ${SHORT_BURST}`, tunedFamilies, FIRST_SEED, SHORT_BURST);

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
