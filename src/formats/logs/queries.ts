import { remember } from '../../core/collections.js';
import type { Query, Sink } from './events.js';

const UNPAIRED_KEPT = 10_000;

/** Counts each query once in a log that has queries, replies or both, in either order. */
export class Queries {
  /** For each key, the number of queries seen minus the number of replies. */
  private readonly unpaired = new Map<string, number>();

  constructor(private readonly sink: Sink) {}

  /** `key` is whatever a query and its reply have in common. */
  see(key: string, isReply: boolean, query: Query): void {
    const step = isReply ? -1 : 1;
    const before = this.unpaired.get(key) ?? 0;
    if (before + step === 0) this.unpaired.delete(key);
    else remember(this.unpaired, key, before + step, UNPAIRED_KEPT);
    if (before * step >= 0) this.sink.query(query);
  }
}
