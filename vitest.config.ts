import { availableParallelism } from 'node:os';
import { dirname, resolve } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';
import { lacksProgram } from './test/support/needs.js';

/** Tests import `src`, and get the build of it that users run. Node runs that faster than Vitest's own loader does. */
const built = {
  name: 'built',
  enforce: 'pre',
  resolveId: (source, importer) =>
    /^(?:\.\.\/)+src\//.test(source) ? resolve(dirname(importer), source.replace('src/', 'dist/')) : undefined,
};

const common = {
  server: { deps: { external: [/\/dist\//] } },
  // These only end a hang, so they leave room for a busy machine.
  testTimeout: 240_000,
  hookTimeout: 240_000,
  // Loading the server again for each file would take longer than most files' tests.
  isolate: false,
  restoreMocks: true,
  // With Node's small default, the collector takes a tenth of the time.
  execArgv: ['--max-semi-space-size=64'],
};

const sqlite = {
  ...common,
  name: 'sqlite',
  globalSetup: 'test/support/sqlite-setup.ts',
  include: ['test/**/*.test.ts'],
  exclude: ['**/*.postgres.test.ts', 'test/interop/*'],
};

/** The tests that lean on the store's SQL and locking, and one pass over the HTTP API, run on PostgreSQL too. */
const postgres = {
  ...common,
  name: 'postgres',
  globalSetup: 'test/support/postgres-setup.ts',
  include: [
    'test/{http,ingest,access,cluster}/*.test.ts',
    'test/*/*.postgres.test.ts',
    'test/alerts/outcomes.test.ts',
    'test/warning/{watches,campaigns}.test.ts',
    'test/dashboard/{accounts,console,billing}.test.ts',
    'test/faults/{kill,restore}.test.ts',
    'test/feeds/{changes,schedule}.test.ts',
    'test/resolver/{accounts,server}.test.ts',
    'test/release/{upgrade,store,answers,programs,profiles-and-alerts}.test.ts',
    'test/sharing/{misp,taxii}.test.ts',
    'test/webhooks/{access,delivery}.test.ts',
  ],
  exclude: ['**/*.sqlite.test.ts'],
};

/** The longest files start first, or one of them would still be running alone at the end. */
class SlowFirst extends BaseSequencer {
  async sort(files) {
    const isSlow = ({ moduleId }) =>
      /pages|operator-day|examples|release\/store|feeds\/(?:commands|interrupted)|outage|resolvers|set-ups/.test(
        moduleId,
      );
    const sorted = await super.sort(files);
    const rank = (file) => 2 * sorted.findIndex(({ project }) => project === file.project) + Number(!isSlow(file));
    return sorted.toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  // Many tests wait for a timer, a disk or another program, so there are more workers than cores.
  test: {
    maxWorkers: 2 * availableParallelism(),
    sequence: { sequencer: SlowFirst },
    projects: [sqlite, ...(lacksProgram('initdb') ? [] : [postgres])].map((test) => ({ test, plugins: [built] })),
  },
});
