import { expect, test } from 'vitest';
import { DAY, HOUR, isoTime, MINUTE } from '../../src/core/time.js';
import { lapseFeeds } from '../../src/feeds/lapse.js';
import { pullFeeds } from '../../src/feeds/pull.js';
import { FeedScheduler } from '../../src/jobs/feed-scheduler.js';
import { runMaintenance } from '../../src/jobs/maintenance.js';
import { reefbell } from '../support/command.js';
import { call } from '../support/service.js';
import { names } from '../support/temp.js';
import { web } from '../support/web.js';
import { eventually, START } from '../support/world.js';
import { DOWN, subscribed } from './subscribed.js';

const YEAR = 365 * DAY;

/** A feed that lapses after two hours. `start` gives a new server's way to run for some minutes. */
async function scheduled(first, settings = {}) {
  const base = await subscribed(first, { interval: 10 * MINUTE, ...settings }, { 'lifetime-feed': 2 * HOUR });
  const { ingest, pass } = base;
  const warnings = [];
  const ignore = () => undefined;
  const round = (task, feeds, signal) =>
    task === 'lapse'
      ? lapseFeeds(ingest, feeds, signal, ignore)
      : pullFeeds(ingest, feeds, { timeout: MINUTE, onlyIfDue: true, signal }, ignore);
  function start() {
    const scheduler = new FeedScheduler(ingest, round, { warn: (_, message) => warnings.push(message) });
    return async (minutes) => {
      for (let minute = 0; minute < minutes; minute++) {
        await scheduler.tick(new AbortController().signal);
        await scheduler.settled();
        await runMaintenance(ingest);
        pass(MINUTE);
      }
    };
  }
  return { ...base, warnings, start };
}

test('time spent stopped is not counted against a feed, and its expiry is announced', async () => {
  const { site, start, pass, listed, record, warnings, clock, pull } = await scheduled(names(3));
  expect(await record()).toMatchObject({ expires_at: null });
  site.pages['/f'] = DOWN;
  pass(20 * DAY);
  await start()(62);
  expect(await record()).toMatchObject({ stale: true, entries: 3, expires_at: isoTime(clock() + HOUR) });
  expect(warnings).toEqual([expect.stringMatching(/f is failing.*3 entries will expire at 2030-03-24T14:0/)]);

  pass(20 * DAY);
  const run = start();
  await run(58);
  expect(await listed()).toHaveLength(3);
  expect(warnings).toHaveLength(2);
  await run(6);
  expect(await listed()).toEqual([]);
  expect(await record()).toMatchObject({ entries: 0, expires_at: null });

  await pull(names(3));
  await pull(DOWN).catch(() => undefined);
  expect(await listed()).toHaveLength(3);
  expect(await record()).toMatchObject({ expires_at: isoTime(clock() + 2 * HOUR) });
});

test.each([
  ['protection', { protects: 'site' }],
  ['a feed that is pulled rarely', { interval: 30 * DAY }],
])('%s does not lapse', async (_, settings) => {
  const { site, start, record, warnings } = await scheduled(names(3), settings);
  site.pages['/f'] = DOWN;
  await start()(130);
  expect(await record()).toMatchObject({ entries: 3, expires_at: null });
  expect(warnings).toEqual([]);
});

test('a jump ahead lapses nothing, and pulls go on once the clock is corrected', async () => {
  const { site, start, pass, listed, record, clock } = await scheduled(names(3));
  const run = start();
  site.pages['/f'] = DOWN;
  await run(15);
  pass(YEAR);
  await run(5);
  expect(await listed()).toHaveLength(3);
  pass(-YEAR);
  expect(await record()).toMatchObject({ next_pull: isoTime(clock()) });
  site.pages['/f'] = names(4).join('\n');
  await run(1);
  expect(await listed()).toHaveLength(4);
});

test('entries that a wrong clock ended come back from the same body', async () => {
  const { start, pass, listed, record, clock } = await scheduled(
    `domain,valid_until\na.bad.test,${isoTime(START + DAY)}`,
  );
  const run = start();
  pass(YEAR);
  await run(1);
  expect(await record()).toMatchObject({ last_error: null });
  expect(await listed()).toEqual([]);
  pass(-YEAR);
  const corrected = isoTime(clock());
  await run(1);
  expect(await listed()).toEqual(['a.bad.test']);
  expect(await record()).toMatchObject({ entries: 1, last_good_pull: corrected });
});

test('a server warns of a dead feed, shows the date, and then has its worker end it', async () => {
  const site = await web({ '/f': 'a.bad.test' });
  const { json, serve, run } = reefbell();
  await json('feeds', 'add', 'f', `${site.url}/f`, '--type', 'malware', '--interval', '1s');
  await json('feeds', 'pull', 'f');
  site.pages['/f'] = DOWN;
  const first = await serve();
  await eventually(() => first.stderr).toMatch(/its 1 entry will expire at/);
  await first.stop();
  expect((await run(['feeds', 'list'])).stdout).toMatch(/EXPIRES.*\n.*Z +\d{4}-\d\d-\d\dT/);

  const second = await serve(['--lifetime-feed', '2s']);
  await eventually(() => second.stderr).toMatch(/will expire at.*entries have expired/s);
  await eventually(async () => (await call(`${second.url}/blocklist.txt`, second.key ?? first.key)).text).toBe('');
  expect(await json('feeds', 'list')).toMatchObject([{ entries: 0, expires_at: null }]);
});
