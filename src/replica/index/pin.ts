import type { Audience } from '../../core/audience.js';
import type { Index } from './index.js';
import type { Graded } from './threat-index.js';

/**
 * One audience's listed names as they were at one moment, for a read that takes many turns of the event loop. The
 * index goes on changing, and tells the pin what each name was before its first change.
 */
export class Pin {
  /** For each name that has changed since the pin was made, how it was listed then. */
  readonly before = new Map<string, Graded | undefined>();

  constructor(
    readonly index: Index,
    readonly audience: Audience,
  ) {}

  graded(name: string): Graded | undefined {
    return this.before.has(name) ? this.before.get(name) : this.index.threats.domain.graded(name, this.audience);
  }

  beforeChangeOf(name: string): void {
    this.before.set(name, this.graded(name));
  }
}
