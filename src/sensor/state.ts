import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { causeOf, codeOf, Failure } from '../core/failure.js';
import { replaceFile } from '../formats/writers/replace-file.js';
import type { Checkpoint } from './checkpoint.js';
import type { WatchedDomains } from './detectors/detector.js';

export const STATE_FILE = 'state.json';
const VERSION = 2;

/** All that a sensor must remember. It is replaced in one step, so the checkpoints and the spool always agree. */
export interface SensorState extends WatchedDomains {
  checkpoints: Checkpoint[];
  /** Every log had been read up to this time. A rotated file that is older holds nothing new. */
  readUntil: number;
  /**
   * The modification times of rotated files that hold nothing new, so that those files are still skipped if the clock
   * is set back. It is null until the logs have been read once.
   */
  passedOver: number[] | null;
  /** The number of the newest batch whose log lines all come before the saved checkpoints. */
  lastBatch: number;
  /** The number of commits. The history has the same number, or one more after a crash between the two writes. */
  commits: number;

  /**
   * Whether the server last said that this sensor awaits approval. The server drops the hits and blocks of such a
   * sensor, so the sensor holds them back in its history.
   */
  awaitsApproval: boolean;
  /** The domains that count against the daily limit in disclosure.ts, and when each was sent to the server. */
  named: { domain: string; at: number }[];
  /** What the resolver's log has contained so far. If it has only `blocks`, the history has no queries to search. */
  logged: 'nothing' | 'blocks' | 'queries';
  /** The history has no blocks from before this time, so it can't tell what became of older lookups of listed names. */
  blocksKeptFrom: number;
  linesRead: number;
  linesUnderstood: number;
  readAt: number | null;
  understoodAt: number | null;
}

export function newState(now: number): SensorState {
  return {
    checkpoints: [],
    readUntil: now,
    passedOver: null,
    lastBatch: 0,
    commits: 0,
    watch: [],
    ownWatch: [],
    ownNames: [],
    awaitsApproval: false,
    named: [],
    logged: 'nothing',
    blocksKeptFrom: 0,
    linesRead: 0,
    linesUnderstood: 0,
    readAt: null,
    understoodAt: null,
  };
}

/** The state must have been migrated. */
export function loadState(directory: string | undefined, now: number): SensorState {
  const saved = directory && readStateFile(directory);
  if (!saved) return newState(now);
  const { version: _version, ...state } = saved;
  if (Array.isArray(state.checkpoints)) return state as unknown as SensorState;
  throw damaged(join(directory, STATE_FILE));
}

/** Gives the file as this release or an earlier one wrote it, or nothing if there is none. */
export function readStateFile(directory: string): Record<string, unknown> | undefined {
  const path = join(directory, STATE_FILE);
  if (!existsSync(path)) return undefined;
  let saved: Record<string, unknown> | undefined;
  try {
    saved = JSON.parse(readFileSync(path, 'utf8'));
  } catch (error) {
    if (codeOf(error)) throw new Failure(`${path} can't be read (${causeOf(error)}).`);
  }
  if (Number(saved?.version) > VERSION)
    throw new Failure(`${path} is from a newer Reefbell; install that version again.`);
  if (!Number.isInteger(saved?.lastBatch)) throw damaged(path);
  return saved;
}

export function saveState(directory: string, state: SensorState): void {
  replaceFile(join(directory, STATE_FILE), [JSON.stringify({ ...state, version: VERSION })]);
}

function damaged(path: string): Failure {
  return new Failure(`${path} is damaged; remove it to read the logs again from the top.`);
}

export class StateInUse extends Failure {}

/** Locks the directory, since two sensors on one state would send the same lines twice. Returns the unlock function. */
export function lockState(directory: string): () => void {
  const path = join(directory, 'lock');
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    const holder = existsSync(path) ? readFileSync(path, 'utf8') : '';
    const pid = Number.parseInt(holder, 10);
    if (pid !== process.pid && holder === identityOf(pid)) {
      throw new StateInUse(`Another sensor (process ${pid}) is using ${directory}; give each its own --state.`);
    }
    rmSync(path, { force: true });
    writeFileSync(path, identityOf(process.pid) ?? '', { flag: 'wx' });
  } catch (error) {
    if (error instanceof Failure) throw error;
    // Nothing can be saved on a full disk anyway, and a resolver must still be able to start with its saved list.
    if (codeOf(error) === 'ENOSPC') return () => rmSync(path, { force: true });
    throw new Failure(
      `The state directory ${directory} can't be used (${causeOf(error)}); choose another with --state.`,
    );
  }
  return () => rmSync(path, { force: true });
}

/** Identifies a running process. On Linux this includes its start time, since a process id can be reused. */
function identityOf(pid: number): string | undefined {
  try {
    if (!existsSync('/proc/self')) return process.kill(pid, 0) && `${pid}`;
    const [state, ...fields] = readFileSync(`/proc/${pid}/stat`, 'utf8')
      .replace(/^.*\) /s, '')
      .split(' ');
    return state === 'Z' ? undefined : `${pid} ${fields[18]}`;
  } catch {
    return undefined;
  }
}
