import { addTo } from './collections.js';
import { type Clock, floorTo } from './time.js';

/** Limits the uses of each key in fixed windows of time. Only the current window's counts are kept. */
export class RateLimit {
  private start: number = 0;
  private readonly counts = new Map<string, number>();

  constructor(
    private readonly span: number,
    private readonly clock: Clock,
  ) {}

  take(key: string, most: number): boolean {
    const start = floorTo(this.clock(), this.span);
    if (start !== this.start) this.counts.clear();
    this.start = start;
    if ((this.counts.get(key) ?? 0) >= most) return false;
    addTo(this.counts, key);
    return true;
  }
}
