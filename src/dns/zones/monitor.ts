import type { Logger } from 'pino';
import { Failure, messageOf } from '../../core/failure.js';
import type { TsigFault } from './tsig.js';

export type Refusal =
  | TsigFault
  | 'malformed'
  | 'not_implemented'
  | 'unknown_zone'
  | 'other_question'
  | 'not_allowed'
  | 'transfer_limit'
  | 'connection_limit'
  | 'rate_limit'
  | 'timeout'
  | 'server_failure';

export interface Counts {
  /** Completed transfers. An IXFR answered with the whole zone counts as `axfr`. One with no changes isn't counted. */
  transfers: Record<'axfr' | 'ixfr', number>;
  refusals: Record<string, number>;
}

/** Keeps the zone server's counters and logs its faults. Refusals aren't logged, since anyone can cause them. */
export class Monitor {
  readonly counts: Counts = { transfers: { axfr: 0, ixfr: 0 }, refusals: {} };
  private lastFault: string | undefined;

  constructor(private readonly log: Logger) {}

  refused(reason: Refusal): void {
    this.counts.refusals[reason] = (this.counts.refusals[reason] ?? 0) + 1;
  }

  transferred(kind: keyof Counts['transfers']): void {
    this.counts.transfers[kind]++;
    this.lastFault = undefined;
  }

  /** Logs a fault once, instead of for every query that meets it. */
  failed(error: unknown): void {
    if (messageOf(error) === this.lastFault) return;
    this.lastFault = messageOf(error);
    this.log.error(error instanceof Failure ? {} : { err: error }, `Serving zones failed: ${this.lastFault}`);
  }
}
