import { withLease } from '../store/leases.js';
import type { Ingest } from './ingest.js';

/** Work that is marked in the store until it is done, so that the server can finish it after a kill. */
export type Work = 'guard' | `allow ${string}` | `source ${number}`;

/** The server leaves work alone while its owner lives, so the owner's counts are whole. */
export function owning<Result>(
  { store, clock }: Ingest,
  work: Work,
  signal: AbortSignal | undefined,
  run: () => Promise<Result>,
): Promise<Result> {
  return withLease(store, work, clock, signal, run);
}
