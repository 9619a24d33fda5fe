import type { PolicyValues } from '../core/policy.js';
import type { Clock } from '../core/time.js';
import type { Store } from '../store/store.js';
import { TransactionRunner } from './transaction.js';

/** The dependencies of all code that changes evidence and threats. */
export interface Ingest {
  store: Store;
  clock: Clock;
  transactions: TransactionRunner;
}

/** `overrides` replace values of the stored scoring policy, but only in the transactions of the returned object. */
export function createIngest(store: Store, clock: Clock, overrides: PolicyValues = {}): Ingest {
  return { store, clock, transactions: new TransactionRunner(store, clock, overrides) };
}
