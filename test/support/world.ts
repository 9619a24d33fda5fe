import { expect, onTestFinished } from 'vitest';
import type { Audience } from '../../src/core/audience.js';
import { spool } from '../../src/formats/input/file.js';
import { readList } from '../../src/formats/read.js';
import { createIngest } from '../../src/ingest/ingest.js';
import { importList } from '../../src/operations/import.js';
import { migrate } from '../../src/store/migrate.js';
import { openStore } from '../../src/store/open.js';
import { rowsFor } from '../../src/store/threats.js';
import { databaseFor } from './postgres.js';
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

/** A real store with a clock that moves only when told. */
export async function world(policy = {}) {
  const dir = tempDir();
  const databaseUrl = databaseFor(dir);
  const store = await openStore({ data: dir, databaseUrl });
  onTestFinished(() => store.close());
  let now = START;
  const clock = () => now;
  await migrate(store, { upgrade: false, now });
  const ingest = createIngest(store, clock, policy);
  const threats = (audience: Audience = 'internal') =>
    store.query.selectFrom('threats').selectAll().where('audiences', 'in', rowsFor(audience)).orderBy('id').execute();

  return {
    dir,
    databaseUrl,
    store,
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
    async listed(audience: Audience = 'internal') {
      const active = (await threats(audience)).filter((threat) => threat.status === 'active');
      return active.map((threat) => threat.domain).sort();
    },
  };
}

/** Waits for something that another process or a timer brings about. The limit only keeps a failure from hanging. */
export function eventually(read) {
  return expect.poll(read, { timeout: 60_000, interval: 25 });
}
