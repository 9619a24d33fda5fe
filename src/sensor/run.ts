import { existsSync, statSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { Client } from '../client/client.js';
import type { Monotonic } from '../client/monotonic.js';
import type { Batch } from '../contract/reports.js';
import { Failure } from '../core/failure.js';
import { excerpt } from '../core/text.js';
import { type Clock, SECOND } from '../core/time.js';
import type { Site } from '../formats/logs/events.js';
import { fileInput, type Input, streamInput } from './chunks.js';
import type { DetectorName } from './detectors/detector.js';
import type { Sharing } from './disclosure.js';
import type { HistoryLimits } from './history/history.js';
import { ListCopy } from './list-copy.js';
import { pathsOf } from './log-files.js';
import { migrateState, withMigratedCopy } from './migrate.js';
import { Ownership } from './ownership.js';
import { runAgent } from './run-agent.js';
import type { LocalSite } from './site.js';
import { localSite } from './site.js';
import type { SensorState } from './state.js';
import { loadState, lockState } from './state.js';
import { Tailer } from './tailer.js';
import { Uplink } from './uplink.js';

const NO_HISTORY: HistoryLimits = { age: 0, size: 20 * 2 ** 20 };

export interface SensorOptions extends Sharing {
  /** Paths and globs, or a stream. */
  input: readonly string[] | Readable;
  server?: string;
  token?: string;
  state?: string;
  once: boolean;
  homeNet: readonly string[];
  detectors: readonly DetectorName[];
  /** In bytes. */
  spoolLimit: number;
  /** By default no history is kept. */
  history?: HistoryLimits;

  /** Where to listen for dnstap, in addition to reading the input. */
  dnstap?: string;
  /** Setting this makes the run a dry run: batches go to this function, and nothing is sent or saved. */
  onBatch?: (batch: Batch) => void;
  say(message: string): void;
  /** Called each time that the sensor is about to read its logs. */
  onReading?(): void;
  /** The wall clock, which is used only for dates. */
  clock: Clock;
  /** The timer for waits and intervals. The default is the system's monotonic clock. */
  monotonic?: Monotonic;
  signal: AbortSignal;
}

export interface SensorSummary {
  /** How many lines were read in each format. Lines that weren't understood are counted under `unknown`. */
  lines: Record<string, number>;
  delivered: number;
}

/** Wires a sensor together and runs it until it is stopped or, with `once`, has delivered everything. */
export async function runSensor(options: SensorOptions): Promise<SensorSummary> {
  const { input, server, token, onBatch, clock, signal, once, say } = options;
  const site = localSite(options.homeNet, clock, say, options.monotonic);
  if (Array.isArray(input)) checkFiles(input, once, site);
  const directory = onBatch ? undefined : options.state;
  const unlock = directory ? lockState(directory) : undefined;
  try {
    const load = (from?: string) => ({ state: loadState(from, clock()), list: ListCopy.load(from, clock) });
    if (directory) migrateState(directory);
    const { state, list } = options.state && !directory ? withMigratedCopy(options.state, load) : load(directory);
    const onChange = (fault: string | undefined): unknown => once || say(describeServerFault(fault));
    const client = server && token ? new Client({ server, key: token, timeout: 20 * SECOND }) : undefined;
    const uplink = client && new Uplink(client, ownershipOf(options), site.monotonic, signal, onChange, site.warn);
    const lines = await runAgent({
      ...{ ...options, directory, state, list, site, uplink },
      history: options.history ?? NO_HISTORY,
      following: uplink && {
        hasCopy: () => Boolean(list.cursor),
        refresh: () => uplink.refresh(list, client),
        save: () => directory && list.save(directory),
      },
      openLogs: () => openLogs(options, state, site),
      onCaughtUp: () => list.removed.dropReplacedList(),
    });
    return { lines, delivered: uplink?.delivered ?? 0 };
  } finally {
    unlock?.();
  }
}

export function describeServerFault(fault: string | undefined): string {
  return fault ? `${fault}; check --server. Trying again, and losing nothing meanwhile.` : 'The server answers again.';
}

export async function openLogs(options: SensorOptions, state: SensorState, site: LocalSite): Promise<Input[]> {
  const { input, dnstap, once, onBatch } = options;
  const logs =
    'pipe' in input
      ? streamInput(input)
      : fileInput(new Tailer(input, state, site), site, once, once && Boolean(onBatch));
  return dnstap ? [logs, await (await import('./dnstap/index.js')).dnstapInput(dnstap, site)] : [logs];
}

function ownershipOf({ state: directory, server, token, onBatch }: SensorOptions): Ownership | undefined {
  if (!directory || !server || !token) return undefined;
  return new Ownership({ directory, server, token, saves: !onBatch });
}

export function checkFiles(patterns: readonly string[], once: boolean, site: Site): void {
  for (const pattern of patterns) {
    const paths = pathsOf(pattern).filter((path) => existsSync(path));
    const shown = excerpt(pattern, 300);
    if (paths.some((path) => !statSync(path).isFile())) {
      throw new Failure(
        `${shown} is not a file; name the logs in a directory with a glob, and send a pipe to standard input.`,
      );
    }
    if (paths.length > 0) continue;
    // Between a rotation and the next line there is no file, and the rotated one may still need finishing.
    if (once && !existsSync(`${pattern}.1`)) throw new Failure(`There is no file ${shown}; check the path.`);
    site.warn(`There is no file ${shown} yet.`);
  }
}
