import type { Monotonic } from '../client/monotonic.js';
import { SECOND } from '../core/time.js';

export const BURST: number = 30;
/** This allows 2,880 requests a day, which leaves most of the Pro plan's 10,000 for the account's other programs. */
const ONE_EVERY: number = 30 * SECOND;

/**
 * Rations the requests that count against the key's quota. List downloads have a separate quota and aren't rationed
 * here.
 */
export class Allowance {
  private left: number = BURST;
  private countedAt: number;

  constructor(private readonly monotonic: Monotonic) {
    this.countedAt = monotonic();
  }

  has(requests: number): boolean {
    const now = this.monotonic();
    this.left = Math.min(BURST, this.left + (now - this.countedAt) / ONE_EVERY);
    this.countedAt = now;
    return this.left >= requests;
  }

  spend(): void {
    this.left--;
  }
}
