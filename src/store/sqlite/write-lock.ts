import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE } from '../../core/time.js';
import { isBusy } from './faults.js';

/** Reefbell's own writers release the lock within a second. Only another program would hold it for this long. */
const LONGEST_WAIT: number = 2 * MINUTE;
/** The most milliseconds that a writer gives way to a waiting writer, since that writer may have been killed. */
const LONGEST_COURTESY = 100;

/** Repeats `attempt` while the database is locked. SQLite's own busy time-out would block the event loop. */
export async function whenFree(attempt: () => unknown, onBusy?: () => void): Promise<void> {
  const deadline = performance.now() + LONGEST_WAIT;
  for (;;) {
    try {
      attempt();
      return;
    } catch (error) {
      if (!isBusy(error) || performance.now() > deadline) throw error;
      onBusy?.();
      await sleep(1);
    }
  }
}

/**
 * SQLite has no queue for its lock, so a writer of many transactions in a row would starve the others. A writer that
 * has to wait therefore creates a file beside the store, and any writer that finds the file pauses first.
 */
export async function takeInTurn(store: string, begin: () => unknown): Promise<void> {
  const sign = `${store}-waiting`;
  for (const deadline = performance.now() + LONGEST_COURTESY; existsSync(sign); await sleep(1))
    if (performance.now() > deadline) break;
  let isUp = existsSync(sign);
  try {
    await whenFree(begin, () => {
      isUp = true;
      putUp(sign);
    });
  } finally {
    if (isUp) rmSync(sign, { force: true });
  }
}

function putUp(sign: string): void {
  try {
    if (!existsSync(sign)) writeFileSync(sign, '');
  } catch {
    // If the file can't be created, as on a full disk, the writer still gets the lock, though perhaps later.
  }
}
