import type { PolicyValues } from '../core/policy.js';
import type { Clock } from '../core/time.js';
import type { Store } from '../store/store.js';
import { TransactionRunner } from './transaction.js';

/** What work on evidence and threats depends on. */
export interface Ingest {
  store: Store;
  clock: Clock;
  transactions: TransactionRunner;
}

/** `overrides` take the place of the stored policy's values for this work alone. */
export function createIngest(store: Store, clock: Clock, overrides: PolicyValues = {}): Ingest {
  return { store, clock, transactions: new TransactionRunner(store, clock, overrides) };
}
