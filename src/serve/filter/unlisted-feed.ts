import { pages } from '../../core/pages.js';
import type { Remote } from '../../core/thread-link.js';
import { type Clock, HOUR, MINUTE } from '../../core/time.js';
import type { Store } from '../../store/store.js';
import {
  latestUnlistedTime,
  UNLISTED_GROUPS,
  type UnlistedKey,
  unlistedKeysAfter,
  unlistedKeysSince,
} from '../../store/unlisted.js';

/** The history thread keeps the names in a Bloom filter, which can't drop a name, so all are sent anew this often. */
const RELOAD_AFTER: number = 6 * HOUR;
const READ_AT_ONCE = 2000;

export interface UnlistedFollower {
  /** Forgets every name. The caller then sends all the current names again. */
  clearUnlisted(): void;
  addUnlisted(names: string[]): void;
}

/**
 * Tells the history thread which names are reported but not listed, so that lookups of other names need no store read.
 */
export class UnlistedFeed {
  private loadedAt: number = Number.NEGATIVE_INFINITY;
  private version: number | undefined;
  /** All rows from before this time have been sent. */
  private sentUpTo: number = 0;
  /** The names with exactly the time `sentUpTo` that have been sent. Two writes can fall in the same millisecond. */
  private sentLately = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly follower: Remote<UnlistedFollower>,
    private readonly clock: Clock,
  ) {}

  /** `version` changes with every write that could add a name. */
  async sendNew(version: number, signal: AbortSignal): Promise<void> {
    const { store, follower } = this;
    const now = this.clock();
    // A clock that has been set back gives new rows a time before `sentUpTo`.
    const isReload = Math.abs(now - this.loadedAt) > RELOAD_AFTER || this.sentUpTo > now + MINUTE;
    if (version === this.version && !isReload) return;
    // Read the latest time before the rows, so that a row which is committed during the read is found next time.
    const upTo = await latestUnlistedTime(store, now + MINUTE);
    const lately = new Set<string>();
    const send = async (read: (last?: UnlistedKey) => Promise<UnlistedKey[]>): Promise<void> => {
      for await (const page of pages(read, signal)) {
        const names: string[] = [];
        for (const { kind, value, since } of page) {
          if (kind !== 'domain') continue;
          if (since === upTo) lately.add(value);
          if (isReload || since !== this.sentUpTo || !this.sentLately.has(value)) names.push(value);
        }
        if (names.length > 0) await follower.addUnlisted(names);
      }
    };
    if (isReload) {
      await follower.clearUnlisted();
      await send((last) => unlistedKeysAfter(store, last?.value ?? '', READ_AT_ONCE));
      this.loadedAt = now;
    } else {
      const first = { since: this.sentUpTo, value: '' };
      for (const group of UNLISTED_GROUPS)
        await send((last) => unlistedKeysSince(store, group, last ?? first, upTo, READ_AT_ONCE));
    }
    [this.version, this.sentUpTo, this.sentLately] = [version, upTo, lately];
  }
}
