import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE } from '../../core/time.js';
import { isBusy } from './faults.js';

/** Reefbell's own writers let go within a second; only a stranger holds the lock this long. */
const LONGEST_WAIT: number = 2 * MINUTE;
/** In milliseconds, for a waiter that may have been killed. */
const LONGEST_COURTESY = 100;

/** SQLite's own waiting would stall the event loop, so this tries again between ticks. */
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
 * SQLite has no queue for its lock, so a writer of many transactions in a row would starve the others.
 * One that has to wait therefore puts a file beside the store, and whoever finds that file lets it go first.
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
    // On a full disk the wait is only less fair.
  }
}
