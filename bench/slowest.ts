import { firstOutput, start, stop } from './harness.js';
import type { Server } from './reefbell.js';

/** The milliseconds of the slowest lookup that another process makes while some work is done. */
export async function slowestDuring({ url, key }: Server, work: () => Promise<unknown>): Promise<number> {
  const prober = start(process.execPath, ['--import', 'tsx', 'bench/prober.ts', url, key]);
  await firstOutput(prober);
  await work();
  const [slowest] = await Promise.all([firstOutput(prober), stop(prober)]);
  return Number(slowest);
}
