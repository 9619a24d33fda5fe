import { distinct } from '../core/collections.js';
import { pages } from '../core/pages.js';
import { HISTORY_KEPT } from '../core/threat.js';
import { DAY, MINUTE } from '../core/time.js';
import type { Ingest } from '../ingest/ingest.js';
import { RECEIPTS_KEPT } from '../ingest/intake.js';
import { removeLinks } from '../ingest/links.js';
import { JOB_BATCH_SIZE } from '../ingest/transaction.js';
import { tracesOf } from '../ingest/watches/traces.js';
import { dropOldActivity } from '../store/activity.js';
import { alertsBefore, deleteAlerts, dropSensorDaysBefore } from '../store/alerts.js';
import { dropBlocksBefore } from '../store/blocks.js';
import { dropBouncersBefore } from '../store/bouncers.js';
import { candidatesAfter, deleteCandidates } from '../store/candidates.js';
import { dropChangesUpTo, lastChangeOutside } from '../store/changes.js';
import { dropDoubtsBefore } from '../store/doubts.js';
import { dropEditionsOutside } from '../store/editions.js';
import { dropJournalOlderThan } from '../store/journal.js';
import { deleteLapsed, lapsedEndedBy } from '../store/lapsed.js';
import { linksEndedBefore } from '../store/links.js';
import { dropMarksBefore } from '../store/marks.js';
import { dropEmptyEvents } from '../store/misp-events.js';
import { dropProfileHistory } from '../store/profiles.js';
import { dropReceiptsBefore } from '../store/sensors.js';
import type { Store } from '../store/store.js';
import type { WatchMatch } from '../store/tables/watches.js';
import { dropTalliesBefore } from '../store/tallies.js';
import { deleteThreats, endedBefore } from '../store/threats.js';
import { deleteMatches, dropUnmatchedUrls, matchesMadeBefore } from '../store/watch-matches.js';
import { certainTime } from './certain-time.js';

const CHANGES_KEPT: number = 30 * DAY;
/** This is long enough for a year of monthly summaries, and for the month before them. */
const SENSOR_DAYS_KEPT: number = 400 * DAY;
const JOURNAL_KEPT: number = 10 * MINUTE;
const LONGEST_PERIOD: number = 30 * DAY;

/** Deletes data that no answer depends on any more, so that the store stops growing under a steady load. */
export async function dropHistory(
  ingest: Ingest,
  signal?: AbortSignal,
  changesKept: number = CHANGES_KEPT,
  historyKept: number = HISTORY_KEPT,
): Promise<void> {
  const { store } = ingest;
  const now = await certainTime(ingest);

  // A change that is dated far ahead came from a wrong clock. The log is trimmed from its start, so keeping such a
  // change would also keep every later one.
  const kept = [now - changesKept, ingest.clock() + changesKept] as const;
  const oldChanges = async (): Promise<number[]> => {
    const seq = await lastChangeOutside(store, kept, JOB_BATCH_SIZE);
    return seq === undefined ? [] : [seq];
  };
  for await (const [seq = 0] of pages(oldChanges, signal)) {
    await ingest.transactions.run(async ({ session, state }) => {
      await dropChangesUpTo(session, seq);
      state.floor = Math.max(state.floor, seq);
    });
  }

  for await (const page of pages(() => endedBefore(store, now - historyKept, JOB_BATCH_SIZE), signal))
    await store.write((session) => deleteThreats(session, page).then(() => dropEmptyEvents(session, page)));

  for await (const page of pages(() => alertsBefore(store, now - historyKept, JOB_BATCH_SIZE), signal))
    await store.write((session) => deleteAlerts(session, page));

  for await (const page of pages(() => lapsedEndedBy(store, now, JOB_BATCH_SIZE), signal))
    await store.write((session) => deleteLapsed(session, page));

  await dropOldMatches(store, now - historyKept, signal);
  // An ended link still counts in the statistics of the period in which its threat was listed.
  const linksEnd = now - LONGEST_PERIOD - DAY;
  for await (const _due of pages(() => linksEndedBefore(store, linksEnd, 1), signal)) {
    await ingest.transactions.run(async (transaction) =>
      removeLinks(transaction, await linksEndedBefore(transaction.session, linksEnd, JOB_BATCH_SIZE)),
    );
  }
  // Counters are kept for two periods, because a trend compares a period with the one before it.
  const talliesEnd = now - 2 * LONGEST_PERIOD - DAY;
  await ingest.transactions.run(async ({ session, state }) => {
    await dropJournalOlderThan(session, now - JOURNAL_KEPT, state.journalEnd);
    await dropTalliesBefore(session, talliesEnd);
    await dropBlocksBefore(session, talliesEnd);
    await dropEditionsOutside(session, kept);
    await dropProfileHistory(session, state.floor, now - changesKept);
    await dropOldActivity(session, now);
    await dropMarksBefore(session, state.floor);
    await dropBouncersBefore(session, now - changesKept);
    await dropReceiptsBefore(session, now - RECEIPTS_KEPT);
    await dropSensorDaysBefore(session, now - SENSOR_DAYS_KEPT);
    await dropDoubtsBefore(session, now - historyKept);
  });
}

/** Deletes old candidates, and then the old watch matches for whose names the store has no other record. */
async function dropOldMatches(store: Store, before: number, signal: AbortSignal | undefined): Promise<void> {
  for await (const page of pages(
    (last?: { domain: string; firstSeen: number }) => candidatesAfter(store, last?.domain ?? '', JOB_BATCH_SIZE),
    signal,
  )) {
    const old = page.flatMap(({ domain, firstSeen }) => (firstSeen < before ? domain : []));
    if (old.length > 0) await store.write((session) => deleteCandidates(session, old, { before }));
  }
  for await (const page of pages(
    (last?: WatchMatch) => matchesMadeBefore(store, before, last?.id ?? 0, JOB_BATCH_SIZE),
    signal,
  )) {
    const traces = await tracesOf(store, distinct(page.map(({ name }) => name)));
    const spent = page.filter(({ name }) => !traces.get(name)?.length);
    if (spent.length > 0) await store.write((session) => deleteMatches(session, spent));
  }
  await store.write(dropUnmatchedUrls);
}
