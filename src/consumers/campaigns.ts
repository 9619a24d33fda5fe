import { SECOND } from '../core/time.js';
import { isLearningDue } from '../ingest/campaigns/learn.js';
import type { Ingest } from '../ingest/ingest.js';
import { readState } from '../store/state.js';

/** Learning waits for the log to stop growing, as it does after an import, but for no longer than this. */
const LONGEST_WAIT: number = 25 * SECOND;
/** Each run is followed by a pause this many times as long, so that learning can't keep a CPU core busy. */
const REST = 5;
const LONGEST_REST: number = 20 * SECOND;

/** Watches the log grow, and starts learning the campaigns again when enough has changed. */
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
