import { statSync } from 'node:fs';
import { join } from 'node:path';
import { DAY, HOUR, MINUTE } from '../../src/core/time.js';
import { pullFeed } from '../../src/feeds/pull.js';
import { publishPending } from '../../src/ingest/editions.js';
import { fileSubjects } from '../../src/ingest/file-subjects.js';
import { createIngest } from '../../src/ingest/ingest.js';
import { takeBatch } from '../../src/ingest/intake.js';
import { noteRunningTime } from '../../src/jobs/certain-time.js';
import { runMaintenance } from '../../src/jobs/maintenance.js';
import { dropHistory } from '../../src/jobs/retention.js';
import { History } from '../../src/sensor/history/history.js';
import { openStore } from '../../src/store/open.js';
import { newDirectory } from '../harness.js';
import { addressAt, nameAt } from '../names.js';
import { Reefbell } from '../reefbell.js';
import { ChurningFeeds, FEEDS } from './feeds.js';
import { type Judge, levelsOff } from './trend.js';

const DAYS = 360;
const REPORTS_A_DAY = 100;
const LOOKUPS_A_DAY = 5000;
/** The defaults of `--history` and `--history-limit`. */
const HISTORY = { age: 14 * DAY, size: 500 * 2 ** 20 };
/** The share by which a file may still grow in the last quarter. */
const SLACK = 0.02;

/**
 * Rows are kept for weeks or months, so no real hour can show that the databases stop growing. This gives the
 * service's own jobs and a sensor's history a year of steady work, a day at a time, and measures their files.
 */
export async function year(judge: Judge): Promise<void> {
  const [service, feeds, state] = [await Reefbell.empty(), new ChurningFeeds(0.1), newDirectory()];
  const url = await feeds.listen();
  for (const name of Object.keys(FEEDS))
    await service.command('feeds', 'add', name, `${url}/${name}`, '--type', 'malware');
  const { id } = await service.command<{ id: string }>('sensors', 'add', 'site');
  let now = Date.now();
  const store = await openStore(service.location);
  const ingest = createIngest(store, () => now, {});
  const history = new History(state, HISTORY, () => now);

  const sizes = { store: [] as number[], history: [] as number[] };
  for (let day = 0; day < DAYS; day++) {
    feeds.turn();
    for (const name of Object.keys(FEEDS)) await pullFeed(ingest, name, { timeout: MINUTE });
    const reports = Array.from({ length: REPORTS_A_DAY }, (_, at) => ({
      subject: nameAt(day * REPORTS_A_DAY + at, 'alert'),
      type: 'malware' as const,
      addresses: [addressAt(100_000 + day * REPORTS_A_DAY + at)],
    }));
    const blocks = reports.slice(0, 10).map(({ subject }) => ({ domain: subject, count: 3, seenAt: now }));
    await takeBatch(ingest, { id, audience: 'internal' }, `${day}`, { reports, blocks, answers: [], hits: [] }, '{}');
    await fileSubjects(ingest);
    await publishPending(store, ingest.clock);
    for (let quarter = 0; quarter < 4; quarter++) {
      history.commit(() => {
        for (let at = quarter; at < LOOKUPS_A_DAY; at += 4)
          history.lookups.add(nameAt(day * LOOKUPS_A_DAY + at, 'ordinary'), `192.168.1.${at % 50}`, now, 'asked');
      });
      history.tidy();
      now += 6 * HOUR;
    }
    await noteRunningTime(ingest, DAY);
    await runMaintenance(ingest);
    await dropHistory(ingest);
    sizes.store.push(await service.megabytes());
    sizes.history.push(statSync(join(state, 'history.db')).size / 2 ** 20);
  }
  history.close();
  await store.close();
  feeds.close();
  judge("the server's database, MB", levelsOff(sizes.store, SLACK * Math.max(...sizes.store)));
  judge("a sensor's history, MB", levelsOff(sizes.history, SLACK * Math.max(...sizes.history)));
}
