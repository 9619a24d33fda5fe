import {
  type CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  DummyDriver,
  Kysely,
  type QueryResult,
} from 'kysely';
import type { Tables } from './tables.js';

/**
 * Sets up Kysely only to build queries, which `execute` runs. Kysely's own drivers would prepare each statement anew,
 * and would not take the write lock.
 */
export function kyselyOver(
  dialect: Omit<Dialect, 'createDriver'>,
  execute: (query: CompiledQuery) => Promise<QueryResult<unknown>>,
): Kysely<Tables> {
  const connection: DatabaseConnection = {
    executeQuery: execute as DatabaseConnection['executeQuery'],
    streamQuery: (): never => {
      throw new Error('queries are paged, not streamed');
    },
  };
  const createDriver = () => Object.assign(new DummyDriver(), { acquireConnection: async () => connection });
  return new Kysely<Tables>({ dialect: { ...dialect, createDriver } });
}
