import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import type { WireReport } from '../src/contract/reports.js';
import { lineageOf } from '../src/core/domain.js';
import { HINT } from '../src/formats/logs/events.js';
import { DETECTORS } from '../src/sensor/detectors/detector.js';
import { runSensor } from '../src/sensor/run.js';
import { CORPUS, type Family, namesOf } from './corpus.js';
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

export interface Hour {
  found: Family[];
  /** Not listed. Those of them that gave a hint are also in `hinted`. */
  missed: Family[];
  hinted: Family[];
  wrong: WireReport[];
  wrongHints: WireReport[];
}

export async function measureGenerated(all: Family[], seed: number, mostFailures?: number): Promise<Hour> {
  const { log, live } = simulate(all, seed, mostFailures);
  const { listings, hints } = await reportsFrom(log);
  const isIn = (reports: WireReport[], family: Family): boolean =>
    reports.some(({ domain = '' }) => live.get(domain) === family);
  const isClean = ({ domain = '' }: WireReport): boolean => !live.has(domain);
  const missed = all.filter((family) => !isIn(listings, family));
  return {
    found: all.filter((family) => !missed.includes(family)),
    missed,
    hinted: missed.filter((family) => isIn(hints, family)),
    wrong: listings.filter(isClean),
    wrongHints: hints.filter((hint) => hint.type === 'botnet' && isClean(hint)),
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
