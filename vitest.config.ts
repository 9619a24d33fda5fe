import { defineConfig } from 'vitest/config';
import { lacksProgram } from './test/support/needs.js';

// These only end a hang, so they leave room for a busy machine.
const limits = { testTimeout: 360_000, hookTimeout: 360_000 };

/** The tests that see the service from outside run on both databases. */
const postgres = {
  ...limits,
  name: 'postgres',
  globalSetup: 'test/support/postgres-setup.ts',
  include: [
    'test/{http,ingest,feeds,cli,faults,fuzz,cluster}/*.test.ts',
    'test/{dashboard,lists,release,sharing}/*.test.ts',
    'test/alerts/{server,journey}.test.ts',
  ],
  exclude: [
    'test/dashboard/pages.test.ts',
    'test/lists/{proxy,recipes,resolvers,sync}.test.ts',
    '**/*.sqlite.test.ts',
    'test/fuzz/parsers.test.ts',
  ],
};
const sqlite = {
  ...limits,
  name: 'sqlite',
  include: ['test/**/*.test.ts'],
  exclude: ['**/*.postgres.test.ts', 'test/interop/*'],
};

export default defineConfig({
  test: { maxWorkers: 2, projects: [{ test: sqlite }, ...(lacksProgram('initdb') ? [] : [{ test: postgres }])] },
});
