import { SECOND } from '../core/time.js';
import { isLearningDue } from '../ingest/campaigns/learn.js';
import type { Ingest } from '../ingest/ingest.js';
import { readState } from '../store/state.js';

/** While an import goes on, learning waits this long at most for its end. */
const LONGEST_WAIT: number = 25 * SECOND;
/** After learning, the next turn waits this many times as long as the learning took, so that a busy log can't keep a core busy. */
const REST = 5;
const LONGEST_REST: number = 20 * SECOND;

/** Follows the head of the log, and has the campaigns learned again when enough has changed. */
export class CampaignSchedule {
  private lastHead: number = -1;
  private dueSince: number | undefined;
  private restUntil: number = 0;

  constructor(
    private readonly ingest: Ingest,
    private readonly learn: () => Promise<void>,
  ) {}

  async turn(): Promise<void> {
    const state = await readState(this.ingest.store);
    const [began, isQuiet] = [performance.now(), state.head === this.lastHead];
    this.lastHead = state.head;
    this.dueSince = isLearningDue(state, this.ingest.clock()) ? (this.dueSince ?? began) : undefined;
    if (this.dueSince === undefined || began < this.restUntil || !(isQuiet || began - this.dueSince > LONGEST_WAIT))
      return;
    try {
      await this.learn();
    } finally {
      this.dueSince = undefined;
      this.restUntil = performance.now() + Math.min(LONGEST_REST, REST * (performance.now() - began));
    }
  }
}
