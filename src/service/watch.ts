import type { Logger } from 'pino';
import type { Policy } from '../core/policy.js';
import { type Clock, SECOND } from '../core/time.js';
import type { Store } from '../store/store.js';
import { Follower } from '../views/follower.js';
import { Views } from '../publish/views.js';
import type { Chores } from '../jobs/job-runner.js';

const POLL_INTERVAL = 50;
/** Where notifications do the work, polling only finds what they missed. */
const FALLBACK_INTERVAL = 500;

/** What the parts of a running service share. */
export interface Surroundings {
  clock: Clock;
  log: Logger;
  chores: Chores;
}

/** The views of a store, kept up to date. */
export async function watchStore(store: Store, policy: Policy, { clock, log, chores }: Surroundings): Promise<Views> {
  const follower = await Follower.start(store);
  const views = new Views(store, follower, policy, clock, (error) => log.error({ err: error }, 'the stream failed'));
  if (store.listen) chores.onStop(store.listen(() => follower.wake()));
  chores.every(store.listen ? FALLBACK_INTERVAL : POLL_INTERVAL, 'following the store', () => follower.poll());
  chores.every(15 * SECOND, 'keeping streams alive', () => views.stream.keepAlive());
  chores.every(SECOND / 2, "checking streams' keys", () => views.stream.endUnentitled());
  return views;
}
