import { withLease } from '../store/leases.js';
import type { Ingest } from './ingest.js';

/** Work that is marked in the store until it is done, so that the server can finish it if its process is killed. */
export type Work = 'guard' | `allow ${string}` | `source ${number}`;

/**
 * Runs work under a lease. The server doesn't take over leased work, so the counts that the caller reports are
 * complete.
 */
export function owning<Result>(
  { store, clock }: Ingest,
  work: Work,
  signal: AbortSignal | undefined,
  run: () => Promise<Result>,
): Promise<Result> {
  return withLease(store, work, clock, signal, run);
}
