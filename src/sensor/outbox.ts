import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Batch } from '../contract/reports.js';
import type { History } from './history/history.js';
import { Spool } from './spool.js';
import { type SensorState, STATE_FILE, saveState } from './state.js';
import type { Uplink } from './uplink.js';

/** Where batches go: to disk and on to the server, or in a dry run to the user. */
export interface Outbox {
  readonly waiting: number;
  readonly isFull: boolean;
  /** Saves the history and the new batches together with the checkpoints of the lines that they came from. */
  commit(takeBatches: () => Batch[]): void;
  deliver(most: number): Promise<void>;
}

interface Commit {
  state: SensorState;
  batches: Batch[];
}

export interface OutboxParts {
  directory: string;
  state: SensorState;
  history: History;

  uplink: Uplink;
  /** The most bytes that the spool may hold. */
  limit: number;
}

/**
 * A commit is written in three steps: to the history, then its batches to the spool, and last its checkpoints to the
 * state file. After a crash, the commit is finished from the history's copy. If the history isn't on disk, the log
 * lines are read again instead.
 */
export function spoolingOutbox({ directory, state, history, uplink, limit }: OutboxParts): Outbox {
  const hasState = existsSync(join(directory, STATE_FILE));
  const spool = new Spool(directory, hasState ? state.lastBatch : undefined);
  state.lastBatch = Math.max(state.lastBatch, spool.newest);
  function finish(batches: Batch[]): void {
    for (const batch of batches) spool.add(++state.lastBatch, batch);
    saveState(directory, state);
  }

  const last = history.note<Commit>('commit');
  const isUnfinished = hasState && last?.state.commits === state.commits + 1;
  // Take the history's commit count, so that a deleted or restored state file isn't later mistaken for a crash.
  Object.assign(state, isUnfinished ? last.state : { commits: last?.state.commits ?? state.commits });
  finish(isUnfinished ? last.batches : []);

  let broken = false;
  return {
    get waiting(): number {
      return spool.length;
    },
    get isFull(): boolean {
      return spool.bytes >= limit;
    },
    commit(takeBatches: () => Batch[]): void {
      // After a failed write the checkpoints are ahead of the spool, and must never be saved.
      if (broken) return;
      broken = true;
      state.commits = state.commits + 1;
      finish(
        history.commit(() => {
          const batches = takeBatches();
          history.setNote('commit', { state, batches } satisfies Commit);
          return batches;
        }),
      );
      broken = false;
    },
    deliver: (most) => uplink.deliver(spool, most),
  };
}

export function dryOutbox(history: History, onBatch: ((batch: Batch) => void) | undefined): Outbox {
  return {
    waiting: 0,
    isFull: false,
    commit: (takeBatches) => void history.commit(takeBatches).map((batch) => onBatch?.(batch)),
    deliver: async () => undefined,
  };
}
