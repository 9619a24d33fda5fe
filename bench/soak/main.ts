import { parseArgs } from 'node:util';
import { has } from '../harness.js';
import { report } from '../report.js';
import { soak } from './hour.js';
import type { Verdict } from './trend.js';
import { year } from './year.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { minutes: { type: 'string', default: '60' }, samples: { type: 'string' } },
});

if (positionals.some((part) => part !== 'year' && part !== 'hour')) throw new Error('The parts are "year" and "hour".');

// Exiting, unlike dying of the signal, stops the processes that were started.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

let failures = 0;
function judge(what: string, { passes, text }: Verdict): void {
  if (!passes) failures++;
  report(what, passes ? text : `${text} (FAILED)`);
}

if (positionals.length === 0 || positionals.includes('year')) {
  console.log('A year on a simulated clock. Four figures are the medians of its quarters.');
  await year(judge);
}
if (positionals.length === 0 || positionals.includes('hour')) {
  if (!has('dnsmasq', 'apt-get install dnsmasq-base')) process.exit(1);
  console.log(
    `A soak of ${values.minutes} minutes. Four figures stand for the quarters after the last restart, and are medians unless they say otherwise.`,
  );
  await soak(Number(values.minutes), judge, values.samples);
}
console.log(failures === 0 ? 'Every check passed.' : `${failures} checks failed.`);
process.exitCode = failures === 0 ? 0 : 1;
