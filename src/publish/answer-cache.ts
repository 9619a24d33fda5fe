import { remember } from '../core/collections.js';
import { type Clock, SECOND } from '../core/time.js';
import type { Soon } from '../core/event-loop.js';
import type { Follower } from '../views/follower.js';

const ANSWERS_KEPT = 300;
/** Under constant writes, an answer is kept this many times as long as it took to make. */
const PATIENCE = 25;

interface Kept {
  body: Soon<string>;
  version: number;
  madeAt: number;
  cost: number;
}

/** Keeps JSON answers as text until the store changes, and for a second at most, since their windows slide. */
export class AnswerCache {
  private readonly kept = new Map<string, Kept>();

  constructor(
    private readonly follower: Follower,
    private readonly clock: Clock,
  ) {}

  get(key: string, make: (now: number) => Promise<unknown>): Soon<string> {
    const now = this.clock();
    const version = this.follower.state.countsVersion;
    const kept = this.kept.get(key);
    if (kept) {
      const age = now - kept.madeAt;
      if (age >= 0 && age < SECOND && (kept.version === version || age < kept.cost * PATIENCE)) return kept.body;
    }

    const fresh: Kept = {
      version,
      madeAt: now,
      cost: 0,
      body: make(now).then((answer) => {
        fresh.cost = this.clock() - now;
        fresh.body = JSON.stringify(answer);
        return fresh.body;
      }),
    };
    remember(this.kept, key, fresh, ANSWERS_KEPT);
    return fresh.body;
  }
}
