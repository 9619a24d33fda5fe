import { randomUUID } from 'node:crypto';
import { existsSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../core/failure.js';
import { Coalescer } from '../core/mutex.js';
import { type Clock, SECOND } from '../core/time.js';
import type { Session, Store } from './store.js';
import type { Lease } from './tables/state.js';

/** Every server holds a lease of this name for as long as it runs. */
export const SERVER_LEASE = 'server';

const TERM: number = 15 * SECOND;
export const RENEWAL: number = 5 * SECOND;
/**
 * A lease that ends further ahead than this was written before the clock was set back, and doesn't count. The margin
 * lets the nodes' clocks differ by one term.
 */
const FURTHEST_END: number = 2 * TERM;

const NAMESPACE = '/proc/self/ns/pid';
/** Containers can share a host name and still not see each other's processes. */
const MACHINE: string = `${hostname()} ${existsSync(NAMESPACE) ? readlinkSync(NAMESPACE) : ''}`;

/** On the same machine, a holder's process id shows whether it has died. Elsewhere, its lease has to expire. */
function isAlive({ expiresAt, host, pid }: Lease, now: number): boolean {
  if (expiresAt <= now || expiresAt > now + FURTHEST_END) return false;
  try {
    return host !== MACHINE || process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}

export async function liveLeases({ query }: Session, name: string, now: number): Promise<Lease[]> {
  const leases = await query.selectFrom('leases').selectAll().where('name', '=', name).execute();
  return leases.filter((lease) => isAlive(lease, now));
}

/** Whether anyone holds a lease of this name, apart from the caller's own lease `ownId`. */
export async function isLeased(session: Session, name: string, now: number, ownId?: string): Promise<boolean> {
  return (await liveLeases(session, name, now)).some(({ id }) => id !== ownId);
}

export async function signLease(session: Session, id: string, name: string, now: number): Promise<void> {
  await session.query
    .deleteFrom('leases')
    .where((lease) => lease.or([lease('expiresAt', '<=', now), lease('expiresAt', '>', now + FURTHEST_END)]))
    .execute();
  await session.upsert('leases', [leaseFrom(now, id, name)]);
}

function leaseFrom(now: number, id: string, name: string): Lease {
  return { id, name, host: MACHINE, pid: process.pid, expiresAt: now + TERM };
}

/** Errors are ignored, because a lease that can't be deleted soon expires. */
export async function dropLease(store: Store, id: string): Promise<void> {
  await store.write(({ query }) => query.deleteFrom('leases').where('id', '=', id).execute()).catch(() => undefined);
}

/**
 * Takes a lease if `mayTake` agrees, under the write lock, and renews it until the returned function is called.
 * Several processes can hold leases of one name; whether they may is for `mayTake` to say.
 */
export async function takeLease(
  store: Store,
  name: string,
  clock: Clock,
  mayTake: (session: Session) => Promise<boolean>,
  id: string = randomUUID(),
): Promise<(() => Promise<void>) | undefined> {
  const taken = await store.write(async (session) => {
    if (!(await mayTake(session))) return false;
    await signLease(session, id, name, clock());
    return true;
  });
  if (!taken) return undefined;

  let isHeld = true;
  const renewals = new Coalescer(async () => isHeld && store.writeAlone('leases', leaseFrom(clock(), id, name)));
  const renewal = setInterval(() => renewals.run().catch(() => undefined), RENEWAL).unref();
  return async () => {
    clearInterval(renewal);
    isHeld = false;
    // Wait for any renewal that is under way, because a renewal after the deletion would bring the lease back.
    await renewals.run();
    await dropLease(store, id);
  };
}

/** Does work that only one process may do at a time, waiting for its turn. */
export async function withLease<Result>(
  store: Store,
  name: string,
  clock: Clock,
  signal: AbortSignal | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
  for (;;) {
    const giveBack = await takeLease(store, name, clock, async (session) => !(await isLeased(session, name, clock())));
    if (giveBack) return work().finally(giveBack);
    await sleep(SECOND / 4, undefined, { signal });
  }
}
