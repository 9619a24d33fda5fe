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
  /** Those completed, by what was sent: an IXFR that got the whole zone is an `axfr`, and a poll is neither. */
  transfers: Record<'axfr' | 'ixfr', number>;
  refusals: Record<string, number>;
}

/** What an operator can see of the zone server. Refusals are only counted, since anyone can cause them. */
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

  /** Said once, not for every query. */
  failed(error: unknown): void {
    if (messageOf(error) === this.lastFault) return;
    this.lastFault = messageOf(error);
    this.log.error(error instanceof Failure ? {} : { err: error }, `Serving zones failed: ${this.lastFault}`);
  }
}
