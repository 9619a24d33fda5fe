import { constants, getPriority, setPriority } from 'node:os';

/** Raises this thread's priority if the system permits: on Linux, as root or with LimitNICE under systemd. */
export function raiseThreadPriority(): void {
  try {
    if (process.platform === 'linux') setPriority(Math.min(getPriority(), constants.priority.PRIORITY_ABOVE_NORMAL));
  } catch {
    // An ordinary user's thread keeps the usual priority.
  }
}

/**
 * Lets other threads go first when the cores are all busy. Only Linux gives each thread a priority of its own. Elsewhere
 * this would lower the whole process, so nothing is done.
 */
export function lowerThreadPriority(): void {
  if (process.platform === 'linux') setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
}
