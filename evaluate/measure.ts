import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import type { WireReport } from '../src/contract/reports.js';
import { lineageOf } from '../src/core/domain.js';
import { HINT } from '../src/formats/logs/events.js';
import { DETECTORS } from '../src/sensor/detectors/detector.js';
import { runSensor } from '../src/sensor/run.js';
import { CORPUS, type Family, families, namesOf } from './corpus.js';
import { simulate } from './traffic.js';

/** The names that the real sensor, with both detectors on, would report from a log. */
async function reportsFrom(log: string): Promise<{ listings: WireReport[]; hints: WireReport[] }> {
  const reports: WireReport[] = [];
  await runSensor({
    input: Readable.from([Buffer.from(log)], { objectMode: false }),
    onBatch: (batch) => reports.push(...(batch.reports ?? []).filter((report) => report.domain)),
    detectors: DETECTORS,
    once: true,
    homeNet: [],
    spoolLimit: 0,
    say: () => undefined,
    clock: Date.now,
    signal: new AbortController().signal,
  });
  const isHint = (report: WireReport): boolean => (report.confidence ?? 1) <= HINT;
  return { listings: reports.filter((report) => !isHint(report)), hints: reports.filter(isHint) };
}

export async function measureGenerated(
  seed: number,
): Promise<{ found: Family[]; missed: Family[]; wrong: WireReport[] }> {
  const all = families(seed);
  const { log, live } = simulate(all, seed);
  const { listings } = await reportsFrom(log);
  const found = all.filter((family) => listings.some(({ domain = '' }) => live.get(domain) === family));
  return {
    found,
    missed: all.filter((family) => !found.includes(family)),
    wrong: listings.filter(({ domain = '' }) => !live.has(domain)),
  };
}

/** How many of a list's names are covered by a listing, and how many more by a hint, if each is seen to resolve. */
export async function measureLookalikes(path: string): Promise<{ names: number; listed: string[]; hinted: string[] }> {
  const names = namesOf(path);
  const { listings, hints } = await reportsFrom(names.map((name) => `reply ${name} is 203.0.113.7\n`).join(''));
  const coveredBy = (reports: WireReport[]): string[] => {
    const reported = new Set(reports.map((report) => report.domain));
    return names.filter((name) => lineageOf(name).some((parent) => reported.has(parent)));
  };
  const listed = coveredBy(listings);
  return { names: names.length, listed, hinted: coveredBy(hints).filter((name) => !listed.includes(name)) };
}

/** What the detectors would list from the real logs. An IDS's own alerts are not theirs. */
export async function measureRealLogs(): Promise<{ logs: number; listed: WireReport[] }> {
  const logs = readdirSync(join(CORPUS, 'logs'));
  const listed: WireReport[] = [];
  for (const log of logs) listed.push(...(await reportsFrom(readFileSync(join(CORPUS, 'logs', log), 'utf8'))).listings);
  return { logs: logs.length, listed: listed.filter((report) => !report.reason?.startsWith('IDS rule')) };
}
