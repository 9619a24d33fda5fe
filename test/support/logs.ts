import { Readable } from 'node:stream';
import { logReader } from '../../src/formats/logs/registry.js';
import { runSensor } from '../../src/sensor/run.js';
import { localSite } from '../../src/sensor/site.js';

export const QUIET = {
  once: true,
  homeNet: [],
  detectors: ['generated', 'lookalikes'],
  spoolLimit: 2 ** 30,
  say: () => undefined,
  clock: Date.now,
  signal: new AbortController().signal,
};

/** What a sensor would send for some lines. */
export async function wouldSend(lines, options = {}) {
  const batches = [];
  const input = Readable.from([Buffer.from(Array.isArray(lines) ? lines.join('\n') : lines)], { objectMode: false });
  const summary = await runSensor({ ...QUIET, input, onBatch: (batch) => batches.push(batch), ...options });
  const all = (list) => batches.flatMap((batch) => batch[list]);
  return {
    ...summary,
    text: JSON.stringify(batches),
    reports: all('reports'),
    blocks: all('blocks'),
    answers: all('answers'),
  };
}

/** What the readers make of some lines, before the detectors and the list see it. */
export function eventsIn(lines, now = Date.now()) {
  const lookups = [];
  const findings = [];
  const queries = [];
  const hostNames = {};
  const sink = {
    query: (query) => queries.push(query),
    hostName: (client, name) => Object.assign(hostNames, { [client]: name }),
    lookup: (lookup) => lookups.push(lookup),
    finding: (finding) => findings.push(finding),
  };
  const read = logReader(
    sink,
    localSite([], () => now, QUIET.say),
  );
  const formats = lines.map((line) => read(line));
  return { queries, hostNames, lookups, findings, formats };
}
