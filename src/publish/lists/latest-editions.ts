import { setTimeout as sleep } from 'node:timers/promises';
import type { Audience } from '../../core/audience.js';
import { AUDIENCES } from '../../core/audience.js';
import { Loading } from '../../core/failure.js';
import { Coalescer } from '../../core/mutex.js';
import { RateLimit } from '../../core/rate-limit.js';
import { lastChangeOf } from '../../core/serial.js';
import { THREAT_TYPES } from '../../core/threat.js';
import type { Clock } from '../../core/time.js';
import { HOUR, SECOND } from '../../core/time.js';
import type { Snapshot } from '../../replica/index/keeper.js';
import type { Replica } from '../../replica/replica.js';

/** Each early edition can put Last-Modified up to a second further ahead of the clock, so their number is limited. */
const EARLY_EDITIONS_AN_HOUR = 1000;
/**
 * If the early edition takes longer than this, as when another program holds the store's write lock, the previous
 * edition is served. A store that is merely busy answers well within this time.
 */
const LONGEST_WAIT_FOR_LOCK: number = 2 * SECOND;

/**
 * Chooses the edition (the dated version of the lists) that a list is served from. The store normally makes at most one
 * edition a second. If this node has acknowledged a write that no edition contains yet, the first request for a list
 * makes the store create the next edition early.
 */
export class LatestEditions {
  private promisedUpTo: number = 0;
  private readonly allowance: RateLimit;
  private readonly early = new Coalescer(() => this.makeEarly());

  constructor(
    private readonly replica: Replica,
    clock: Clock,
    private readonly makeEditions: () => Promise<void>,
  ) {
    this.allowance = new RateLimit(HOUR, clock);
  }

  /** Notes that writes up to this place in the log have been acknowledged. */
  promise(seq: number): void {
    this.promisedUpTo = seq;
  }

  async snapshotFor(audience: Audience): Promise<Snapshot> {
    if (this.isBehind(audience)) {
      const made = this.early.run().catch(() => undefined);
      const hasFallback = this.replica.snapshotFor(audience) !== undefined;
      await (hasFallback ? Promise.race([made, sleep(LONGEST_WAIT_FOR_LOCK, undefined, { ref: false })]) : made);
    }
    const snapshot = this.replica.snapshotFor(audience);
    if (!snapshot) throw new Loading();
    return snapshot;
  }

  /**
   * Whether a new edition is needed. A node that started between two editions has no snapshot until the next edition.
   */
  private isBehind(audience: Audience): boolean {
    const snapshot = this.replica.snapshotFor(audience);
    if (!snapshot) return true;
    const { topicSeqs } = this.replica.applied.state;
    const { seq } = snapshot.cursor;
    return seq < this.promisedUpTo && seq < lastChangeOf(topicSeqs, audience, THREAT_TYPES, true);
  }

  private async makeEarly(): Promise<void> {
    if (!AUDIENCES.some((audience) => this.isBehind(audience)) || !this.allowance.take('', EARLY_EDITIONS_AN_HOUR))
      return;
    await this.makeEditions();
    await this.replica.catchUp();
  }
}
