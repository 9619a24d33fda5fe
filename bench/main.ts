import { cpus, totalmem } from 'node:os';
import { alerts } from './alerts.js';
import { blocking } from './blocking.js';
import { downloads } from './downloads.js';
import { feeds } from './feeds.js';
import { growth } from './growth.js';
import { jobs } from './jobs.js';
import { kinds, lookups } from './lookups.js';
import { providers } from './providers.js';
import { reads } from './reads.js';
import { stopPostgres } from './reefbell.js';
import { resolver } from './resolver.js';
import { sensor } from './sensor.js';
import { sharing } from './sharing.js';
import { stream } from './stream.js';
import { warning } from './warning.js';
import { withdrawals } from './withdrawals.js';
import { imports, intake } from './writes.js';
import { zones } from './zones.js';

const BENCHMARKS: Record<string, () => Promise<void>> = {
  imports,
  intake,
  lookups,
  kinds,
  reads,
  downloads,
  stream,
  growth,
  jobs,
  blocking,
  zones,
  withdrawals,
  feeds,
  sensor,
  alerts,
  resolver,
  providers,
  warning,
  sharing,
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
const unknown = chosen.find((name) => !BENCHMARKS[name]);
if (unknown) {
  console.error(`There is no benchmark "${unknown}"; choose from ${Object.keys(BENCHMARKS).join(', ')}.`);
  process.exit(1);
}
console.log(`${cpus().length} x ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}`);
process.on('SIGINT', () => stopPostgres().finally(() => process.exit(130)));
try {
  for (const name of chosen) {
    console.log(`\n${name}`);
    await BENCHMARKS[name]?.();
  }
} finally {
  await stopPostgres();
}
