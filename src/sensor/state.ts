import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { causeOf, codeOf, Failure } from '../core/failure.js';
import { replaceFile } from '../formats/writers/replace-file.js';
import type { Checkpoint } from './checkpoint.js';

const VERSION = 1;

/** All that a sensor must remember. It is replaced in one step, so the checkpoints and the spool always agree. */
export interface SensorState {
  version: number;
  checkpoints: Checkpoint[];
  /** Every log had been read up to this time. A rotated file that is older holds nothing new. */
  readUntil: number;
  /** The times of the rotated files that hold nothing new, so that they are still known when the clock is set back. */
  passedOver?: number[];
  /** The newest batch whose lines the checkpoints have passed. */
  lastBatch: number;
  /** How often it was saved. The history has the same number, or the next after a crash between the two. */
  commits?: number;
  /** The server's last word on which domains to watch, for when it is away. */
  watch: string[];
  linesRead: number;
  linesUnderstood: number;
  readAt: number | null;
  understoodAt: number | null;
}

/** The file's name for the checkpoints is part of its released format. */
type SavedState = Omit<SensorState, 'checkpoints'> & { marks: Checkpoint[] };

export function loadState(directory: string | undefined, now: number): SensorState {
  const path = directory && join(directory, 'state.json');
  if (!path || !existsSync(path)) {
    return {
      version: VERSION,
      checkpoints: [],
      readUntil: now,
      lastBatch: 0,
      watch: [],
      linesRead: 0,
      linesUnderstood: 0,
      readAt: null,
      understoodAt: null,
    };
  }
  let state: SavedState | undefined;
  try {
    state = JSON.parse(readFileSync(path, 'utf8'));
  } catch (error) {
    if (codeOf(error)) throw new Failure(`${path} can't be read (${causeOf(error)}).`);
  }
  if (state && state.version > VERSION)
    throw new Failure(`${path} is from a newer Reefbell; install that version again.`);
  if (state && Array.isArray(state.marks) && Number.isInteger(state.lastBatch)) {
    const { marks: checkpoints, ...rest } = state;
    return { ...rest, checkpoints };
  }
  throw new Failure(`${path} is damaged; remove it to read the logs again from the top.`);
}

export function saveState(directory: string, { checkpoints: marks, ...rest }: SensorState): void {
  replaceFile(join(directory, 'state.json'), [JSON.stringify({ ...rest, marks } satisfies SavedState)]);
}

/** Two sensors on one state would each send the same lines. Gives the way to let go. */
export function lockState(directory: string): () => void {
  const path = join(directory, 'lock');
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    const holder = existsSync(path) ? readFileSync(path, 'utf8') : '';
    const pid = Number.parseInt(holder, 10);
    if (pid !== process.pid && holder === identityOf(pid)) {
      throw new Failure(`Another sensor (process ${pid}) is using ${directory}; give each its own --state.`);
    }
    rmSync(path, { force: true });
    writeFileSync(path, identityOf(process.pid) ?? '', { flag: 'wx' });
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure(
      `The state directory ${directory} can't be used (${causeOf(error)}); choose another with --state.`,
    );
  }
  return () => rmSync(path, { force: true });
}

/** With its start time where Linux tells it, since after a reboot another program may have the same number. */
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
