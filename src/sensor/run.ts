import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { Client } from '../client/client.js';
import type { Batch } from '../contract/reports.js';
import { Failure } from '../core/failure.js';
import { excerpt } from '../core/text.js';
import { type Clock, SECOND } from '../core/time.js';
import type { Site } from '../formats/logs/events.js';
import { Agent, type Outbox } from './agent.js';
import { fileInput, streamInput } from './chunks.js';
import { Collector } from './collector.js';
import type { DetectorName } from './detectors/detector.js';
import { Detectors } from './detectors/index.js';
import { ListCopy } from './list-copy.js';
import { pathsOf } from './log-files.js';
import { Reader } from './reader.js';
import { localSite } from './site.js';
import { Spool } from './spool.js';
import { loadState, lockState, type SensorState, saveState } from './state.js';
import { Tailer } from './tailer.js';
import { Uplink } from './uplink.js';

export interface SensorOptions {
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
  /** Makes it a dry run: batches go here, and nothing is sent or saved. */
  onBatch?: (batch: Batch) => void;
  say(message: string): void;
  clock: Clock;
  signal: AbortSignal;
}

export interface SensorSummary {
  /** By format; `unknown` for those not understood. */
  lines: Record<string, number>;
  delivered: number;
}

/** Wires a sensor together and runs it until it is stopped or, with `once`, has delivered everything. */
export async function runSensor(options: SensorOptions): Promise<SensorSummary> {
  const { input, server, token, onBatch, clock, signal, once, say } = options;
  const site = localSite(options.homeNet, clock, say);
  if (Array.isArray(input)) checkFiles(input, once, site);
  const directory = onBatch ? undefined : options.state;
  const unlock = directory ? lockState(directory) : undefined;
  try {
    const state = loadState(options.state, clock());
    const list = ListCopy.load(options.state);
    const collector = new Collector(list, site);
    const detectors = new Detectors(options.detectors, collector, {
      site,
      isListed: (name) => list.names.nearest(name) !== undefined,
    });
    const onWatch = (domains: string[]): void => {
      state.watch = domains;
      detectors.watch(domains);
    };
    onWatch(state.watch);
    const reader = new Reader(detectors, site, state);
    const chunks =
      'pipe' in input ? streamInput(input) : fileInput(new Tailer(input, state, site), site, once, once && !directory);

    const onChange = (fault: string | undefined): void => {
      if (!once)
        say(
          fault ? `${fault}; check --server. Trying again, and losing nothing meanwhile.` : 'The server answers again.',
        );
    };
    const client = server && token ? new Client({ server, key: token, timeout: 20 * SECOND }) : undefined;
    const uplink = client && new Uplink(client, clock, signal, onChange, site.warn);
    const outbox =
      directory && uplink ? spoolingOutbox(directory, state, list, uplink, options.spoolLimit) : dryOutbox(onBatch);

    await new Agent({
      input: chunks,
      reader,
      collector,
      list,
      uplink,
      outbox,
      site,
      once,
      detectors,
      sendsHealth: !onBatch,
      onWatch,
      signal,
    }).run();
    return { lines: Object.fromEntries(reader.lines), delivered: uplink?.delivered ?? 0 };
  } finally {
    unlock?.();
  }
}

function checkFiles(patterns: readonly string[], once: boolean, site: Site): void {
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

/** The batches reach the disk first and the marks after, so a crash between the two only means reading again. */
function spoolingOutbox(directory: string, state: SensorState, list: ListCopy, uplink: Uplink, limit: number): Outbox {
  const spool = new Spool(directory, existsSync(join(directory, 'state.json')) ? state.lastBatch : undefined);
  state.lastBatch = Math.max(state.lastBatch, spool.newest);
  saveState(directory, state);
  let broken = false;
  return {
    get waiting(): number {
      return spool.length;
    },
    get isFull(): boolean {
      return spool.bytes >= limit;
    },
    commit(batches: Batch[]): void {
      // After a failed write the marks are ahead of the spool, and must never be saved.
      if (broken) return;
      broken = true;
      for (const batch of batches) spool.add(++state.lastBatch, batch);
      saveState(directory, state);
      broken = false;
    },
    deliver: (most) => uplink.deliver(spool, most),
    saveList: () => list.save(directory),
  };
}

function dryOutbox(onBatch: SensorOptions['onBatch']): Outbox {
  return {
    waiting: 0,
    isFull: false,
    commit: (batches) => void batches.map((batch) => onBatch?.(batch)),
    deliver: async () => undefined,
    saveList: () => undefined,
  };
}
