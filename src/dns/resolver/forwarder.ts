import { LRUCache } from 'lru-cache';
import { SECOND } from '../../core/time.js';
import { within } from '../../core/within.js';
import type { ClientQuery } from './client-query.js';
import { CACHE_BYTES, LONGEST_STALE, STALE_AFTER, STALE_AFTER_IN_OUTAGE } from './limits.js';
import { endingForAnswer } from './lookup-lines.js';
import { LastLookup } from './lookup-recorder.js';
import type { UpstreamAnswer } from './upstream-answer.js';
import { isFinal } from './upstream-answer.js';
import type { Upstreams } from './upstreams.js';

/** What an entry takes in memory beside its message and its key. */
const ENTRY_BYTES = 600;

export interface CachedAnswer {
  answer: UpstreamAnswer;
  storedAt: number;
  /** The end of the history's line for a lookup that got this answer. See lookup-lines.ts. */
  ending: string;
  /**
   * The `Blocking.version` at which the answer's aliases and addresses were last checked and found not to be blocked.
   */
  clearedBy: number;
  last: LastLookup;
}

export interface Forwarded {
  cached: CachedAnswer;
  /** In seconds. */
  age: number | 'stale';
}

/** Gets answers from the cache or the upstreams. Equal questions that come together share one upstream query. */
export class Forwarder {
  private readonly cache = new LRUCache<string, CachedAnswer>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ answer }, key) => ENTRY_BYTES + key.length + 3 * answer.message.length,
  });
  private readonly asking = new Map<string, Promise<CachedAnswer | undefined>>();

  constructor(
    private readonly upstreams: Upstreams,
    private readonly monotonic: () => number,
  ) {}

  get cachedAnswers(): number {
    return this.cache.size;
  }

  fromCache(key: string): Forwarded | undefined {
    const cached = this.cache.get(key);
    if (!cached) return undefined;
    const age = Math.floor((this.monotonic() - cached.storedAt) / SECOND);
    return age < cached.answer.lifetime ? { cached, age } : undefined;
  }

  /** Returns undefined if no upstream answers and the cache has no stale answer to fall back on. */
  async fromUpstream(key: string, query: ClientQuery, isLocal: boolean): Promise<Forwarded | undefined> {
    const asking = this.asking.get(key) ?? this.ask(key, query, isLocal);
    const old = this.cache.peek(key);
    if (!old || this.monotonic() - old.storedAt > old.answer.lifetime * SECOND + LONGEST_STALE) {
      const cached = await asking;
      return cached && { cached, age: 0 };
    }
    const patience = this.upstreams.areAllDown ? STALE_AFTER_IN_OUTAGE : STALE_AFTER;
    const fresh = await within(patience, asking);
    const isUsable = fresh && isFinal(fresh.answer);
    return isUsable ? { cached: fresh, age: 0 } : { cached: old, age: 'stale' };
  }

  private ask(key: string, query: ClientQuery, isLocal: boolean): Promise<CachedAnswer | undefined> {
    const asking = this.upstreams.ask(query, isLocal).then((answer) => {
      this.asking.delete(key);
      if (!answer) return undefined;
      const cached = {
        answer,
        storedAt: this.monotonic(),
        ending: endingForAnswer(answer),
        clearedBy: 0,
        last: new LastLookup(),
      };
      if (answer.lifetime > 0) this.cache.set(key, cached);
      else if (isFinal(answer)) this.cache.delete(key);
      return cached;
    });
    this.asking.set(key, asking);
    return asking;
  }
}
