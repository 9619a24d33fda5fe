import { addTo } from '../core/collections.js';
import { type Limits, UNLIMITED } from '../core/plans.js';
import { DAY, floorTo, MINUTE } from '../core/time.js';
import { markKeysUsed } from '../store/keys.js';
import type { Store } from '../store/store.js';
import { dropUsageBefore, usageIn } from '../store/usage.js';
import type { SharedCounts } from './shared-counts.js';
import { ADDRESS_PREFIX, Window } from './window.js';

/** The state of a caller's quota, for whichever of the minute and the day has fewer requests left. */
export interface Allowance {
  granted: boolean;
  window: 'minute' | 'day';
  limit: number;
  remaining: number;
  resetAt: number;
}

const ACCOUNT_USAGE_KEPT: number = 90 * DAY;

export function addressQuota(purpose: string, network: string): string {
  return `${ADDRESS_PREFIX}${purpose}:${network}`;
}

/** Counts requests exactly, in memory or in Redis, and saves the counts so that they outlive a restart. */
export class Quotas {
  private readonly minute = new Window(MINUTE);
  private readonly day = new Window(DAY);
  private readonly streams = new Map<string, number>();
  private usedKeys = new Set<string>();

  private constructor(
    private readonly store: Store,
    readonly shared: SharedCounts | undefined,
  ) {}

  static async load(store: Store, now: number, shared?: SharedCounts): Promise<Quotas> {
    const quotas = new Quotas(store, shared);
    for (const window of [quotas.minute, quotas.day]) {
      window.moveTo(now);
      for (const { quota, amount } of await usageIn(store, window.span, window.start)) window.counts.set(quota, amount);
    }
    return quotas;
  }

  /** Counts one request if both the minute and the day have one left. With a `cost` of 0, nothing is counted. */
  async take(quota: string, limits: Limits, now: number, cost: 0 | 1 = 1): Promise<Allowance> {
    const { minute, day, shared } = this;
    minute.moveTo(now);
    day.moveTo(now);
    const { perMinute, perDay } = limits;
    const isUnlimited = perMinute === UNLIMITED && (perDay ?? UNLIMITED) === UNLIMITED;
    if (!shared || isUnlimited) return this.spend(quota, limits, cost, minute.used(quota), day.used(quota));

    const windows = [minute.asShared(quota, perMinute), ...(perDay === null ? [] : [day.asShared(quota, perDay)])];
    const starts = [minute.start, day.start];
    const counts = await shared.take(windows, cost);
    // If a window ended while Redis was answering, the count from Redis is for the old window and is ignored.
    const [inMinute = 0, inDay = 0] = [minute, day].map(
      (window, at) => (window.start === starts[at] ? counts?.[at] : undefined) ?? window.used(quota),
    );
    return this.spend(quota, limits, cost, inMinute, inDay);
  }

  private spend(
    quota: string,
    { perMinute, perDay }: Limits,
    cost: number,
    inMinute: number,
    inDay: number,
  ): Allowance {
    const { minute, day } = this;
    const minuteLeft = left(perMinute, inMinute);
    const dayLeft = perDay === null ? Number.POSITIVE_INFINITY : left(perDay, inDay);
    const granted = minuteLeft > 0 && dayLeft > 0;
    const spent = granted ? cost : 0;
    minute.count(quota, inMinute, spent);
    if (perDay !== null) day.count(quota, inDay, spent);

    const byDay = perDay !== null && dayLeft <= minuteLeft;
    const limit = byDay ? perDay : perMinute;
    return {
      granted,
      window: byDay ? 'day' : 'minute',
      limit,
      remaining: limit === UNLIMITED ? UNLIMITED : Math.min(dayLeft, minuteLeft) - spent,
      resetAt: byDay ? day.start + DAY : minute.start + MINUTE,
    };
  }

  noteUse(keyId: string): void {
    this.usedKeys.add(keyId);
  }

  /** Reserves one of a quota's streams. Returns a function that frees the stream, or undefined if all are in use. */
  async holdStream(quota: string, most: number): Promise<(() => void) | undefined> {
    if ((this.streams.get(quota) ?? 0) >= most) return undefined;
    addTo(this.streams, quota);
    const releaseOwn = (): void => {
      addTo(this.streams, quota, -1);
      if (this.streams.get(quota) === 0) this.streams.delete(quota);
    };
    if (!this.shared || most === UNLIMITED) return releaseOwn;
    const releaseShared = await this.shared.holdStream(quota, most);
    if (!releaseShared) return void releaseOwn();
    return () => {
      releaseOwn();
      releaseShared();
    };
  }

  async save(now: number): Promise<void> {
    const rows = this.minute.takeUnsaved().concat(this.day.takeUnsaved());
    const keys = [...this.usedKeys];
    this.usedKeys = new Set();
    if (rows.length === 0) return;
    try {
      await this.store.write(async (session) => {
        await session.upsert('usage', rows, 'amount');
        await markKeysUsed(session, keys, now);
      });
    } catch (error) {
      this.minute.putBack(rows);
      this.day.putBack(rows);
      throw error;
    }
  }

  /** Deletes old counts. A count that names a caller's IP address is kept only while a limit still needs it. */
  dropHistory(now: number): Promise<void> {
    return this.store.write(async (session) => {
      await dropUsageBefore(session, MINUTE, floorTo(now, MINUTE), '');
      await dropUsageBefore(session, DAY, floorTo(now, DAY), ADDRESS_PREFIX);
      await dropUsageBefore(session, DAY, now - ACCOUNT_USAGE_KEPT, '');
    });
  }
}

function left(limit: number, used: number): number {
  return limit === UNLIMITED ? UNLIMITED : Math.max(0, limit - used);
}
