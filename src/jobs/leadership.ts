import { randomUUID } from 'node:crypto';
import { Mutex } from '../core/mutex.js';
import type { Clock } from '../core/time.js';
import { dropLease, isLeased, RENEWAL, signLease } from '../store/leases.js';
import type { Store } from '../store/store.js';

const NAME = 'leader';

/**
 * Chooses the leader, the one node that runs jobs such as pulling feeds and expiring evidence. When the leader dies,
 * the next node to call `hold` takes over.
 */
export class Leadership {
  private readonly id: string = randomUUID();
  private readonly mutex = new Mutex();
  private signedAt: number | undefined;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  get isHeld(): boolean {
    return this.signedAt !== undefined;
  }

  /** Takes or renews the leader's lease if possible. Returns whether this node is the leader. */
  hold(): Promise<boolean> {
    const { store, clock, id } = this;
    return this.mutex.run(async () => {
      // The difference counts in either direction, because the clock may have been set back.
      if (this.signedAt !== undefined && Math.abs(clock() - this.signedAt) < RENEWAL) return true;
      this.signedAt = undefined;
      if (await isLeased(store, NAME, clock(), id)) return false;
      this.signedAt = await store.write(async (session) => {
        if (await isLeased(session, NAME, clock(), id)) return undefined;
        await signLease(session, id, NAME, clock());
        return clock();
      });
      return this.isHeld;
    });
  }

  resign(): Promise<void> {
    return dropLease(this.store, this.id);
  }
}
