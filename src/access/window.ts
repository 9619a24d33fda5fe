import { addTo } from '../core/collections.js';
import { floorTo } from '../core/time.js';
import type { Usage } from '../store/tables/access.js';
import type { SharedWindow } from './shared-counts.js';

/** The start of a quota's name when the caller has no key, and is counted by IP address. */
export const ADDRESS_PREFIX = 'address:';
/** With more callers than this in one window, the oldest callers without a key are forgotten, to bound memory. */
const MOST_CALLERS = 250_000;

/** The request counts of one fixed period, such as the current UTC minute, by quota. */
export class Window {
  start: number = 0;
  counts = new Map<string, number>();
  private unsaved = new Map<string, number>();
  private closed: Usage[] = [];

  constructor(readonly span: number) {}

  moveTo(now: number): void {
    if (now >= this.start && now < this.start + this.span) return;
    this.closed = this.takeUnsaved();
    this.start = floorTo(now, this.span);
    this.counts = new Map();
  }

  used(quota: string): number {
    return this.counts.get(quota) ?? 0;
  }

  /** Records `cost` more requests on top of `used`. With Redis, `used` includes the other nodes' requests. */
  count(quota: string, used: number, cost: number): void {
    if (used + cost > this.used(quota)) this.counts.set(quota, used + cost);
    if (cost > 0) addTo(this.unsaved, quota);
    if (this.counts.size <= MOST_CALLERS) return;
    for (const oldest of this.counts.keys()) {
      if (this.counts.size <= MOST_CALLERS * 0.9) break;
      if (oldest.startsWith(ADDRESS_PREFIX)) this.counts.delete(oldest);
    }
  }

  asShared(quota: string, limit: number): SharedWindow {
    return { key: `${quota}:${this.span}:${this.start}`, limit, known: this.used(quota), span: this.span };
  }

  takeUnsaved(): Usage[] {
    const { span, start, closed, unsaved } = this;
    this.closed = [];
    this.unsaved = new Map();
    return closed.concat([...unsaved].map(([quota, amount]) => ({ span, start, quota, amount })));
  }

  /** Marks counts as unsaved again after a failed save. Counts of ended windows are dropped, as no limit needs them. */
  putBack(rows: readonly Usage[]): void {
    for (const row of rows)
      if (row.span === this.span && row.start === this.start) addTo(this.unsaved, row.quota, row.amount);
  }
}
