// A command such as `reefbell import` writes to the store from another process. Before it reports success, it raises
// `state.rollCall` and waits. Each running node copies that number to its lease once its answers show the command's
// writes.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Clock } from '../core/time.js';
import { SECOND } from '../core/time.js';
import { liveLeases, SERVER_LEASE } from './leases.js';
import { bumpVersion, readState } from './state.js';
import type { Store } from './store.js';
import type { Lease } from './tables/state.js';

/** A node that is frozen, loading or recently killed holds a command up for no longer than this. */
const LONGEST_WAIT: number = 2 * SECOND;
/** How many milliseconds a command waits between two checks of the nodes' answers. */
const LOOK_INTERVAL = 5;

export async function callRoll(store: Store, clock: Clock): Promise<void> {
  const nodes = (): Promise<Lease[]> => liveLeases(store, SERVER_LEASE, clock());
  if ((await nodes()).length === 0) return;
  const call = await store.write(async (session) => {
    await bumpVersion(session, 'rollCall');
    return (await readState(session)).rollCall;
  });
  const deadline = performance.now() + LONGEST_WAIT;
  while (performance.now() < deadline && (await nodes()).some(({ rollCall = 0 }) => rollCall < call))
    await sleep(LOOK_INTERVAL);
}

export async function answerRollCall(store: Store, leaseId: string, rollCall: number): Promise<void> {
  await store.write(({ query }) => query.updateTable('leases').set({ rollCall }).where('id', '=', leaseId).execute());
}
