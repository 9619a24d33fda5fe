import { expect, onTestFinished } from 'vitest';
import type { Audience } from '../../src/core/audience.js';
import type { KindName } from '../../src/core/kinds/names.js';
import { spool } from '../../src/formats/input/file.js';
import { readList } from '../../src/formats/read.js';
import { createIngest } from '../../src/ingest/ingest.js';
import { importList } from '../../src/operations/import.js';
import type { RunningServer } from '../../src/serve/server.js';
import type { Store } from '../../src/store/store.js';
import { rowsFor } from '../../src/store/threats.js';
import { blankStore } from './blank-store.js';
import { tempDir } from './temp.js';

export const START = Date.parse('2030-03-04T12:00:10Z');

export async function withList(content, use, format = undefined) {
  const file = await spool([Buffer.from(content)]);
  try {
    return await use(await readList(file, { format }));
  } finally {
    await file.close();
  }
}

const nodesAt = new Map();

/** Settles once the servers that this process runs on a data directory show all that was written there. */
export function showWrites(dir) {
  return Promise.all([...(nodesAt.get(dir) ?? [])].map((node) => node.showWrites()));
}

/** A real store with a clock that moves only when told. */
export async function world(policy = {}) {
  const dir = tempDir();
  const { store: bareStore, databaseUrl } = await blankStore(dir, START);
  onTestFinished(() => bareStore.close());
  // A test writes as a command does: from outside the server, and it goes on once the server shows the write.
  const nodes = new Set<Pick<RunningServer, 'showWrites'>>();
  nodesAt.set(dir, nodes);
  onTestFinished(() => void nodesAt.delete(dir));
  const store: Store = { ...bareStore, write: (work) => bareStore.write(work).finally(() => showWrites(dir)) };
  let now = START;
  const clock = () => now;

  const ingest = createIngest(store, clock, policy);
  const threats = (audience: Audience = 'internal', kind: KindName = 'domain') =>
    store.query
      .selectFrom('threats')
      .selectAll()
      .where('audiences', 'in', rowsFor(audience))
      .where('kind', '=', kind)
      .orderBy('id')
      .execute();

  return {
    dir,
    databaseUrl,
    store,
    bareStore,
    nodes,
    ingest,
    clock,
    threats,
    pass(time) {
      now += time;
    },
    add(lines, options = {}) {
      const content = Array.isArray(lines) ? lines.join('\n') : lines;
      return withList(content, (reading) =>
        importList(ingest, reading, { source: 'list', type: 'malware', ...options }),
      );
    },
    async listed(audience: Audience = 'internal', kind: KindName = 'domain') {
      const active = (await threats(audience, kind)).filter((threat) => threat.status === 'active');
      return active.map((threat) => threat.value).sort();
    },
  };
}

/** Waits for something that another process or a timer brings about. The limit only keeps a failure from hanging. */
export function eventually(read) {
  return expect.poll(read, { timeout: 60_000, interval: 25 });
}
