import { giveWay } from '../core/pages.js';
import type { Ingest } from '../ingest/ingest.js';
import { JOB_BATCH_SIZE } from '../ingest/transaction.js';
import { noteMatches } from '../ingest/watches/matches.js';
import { WATCH_CURSORS } from '../operations/watch.js';
import { OPERATOR } from '../store/alerts.js';
import { cursorOfConsumer } from '../store/consumers.js';
import { subjectNamesBetween } from '../store/evidence.js';
import { readState } from '../store/state.js';
import type { Session } from '../store/store.js';
import { hasWatch } from '../store/watches.js';
import { consume, type LogConsumer } from './consumer.js';

/** Matches the watches against everything that has been listed or reported since the last call. */
export async function followWatches({ store, clock }: Ingest, signal?: AbortSignal): Promise<void> {
  if (!(await hasWatch(store))) return;
  const listings: LogConsumer = {
    name: WATCH_CURSORS.changes,
    kinds: ['domain', 'url'],
    takeListed: (session, threats) =>
      noteMatches(
        session,
        threats.map(({ value }) => value),
        clock(),
      ),
    takeChanges: (session, changes) =>
      noteMatches(
        session,
        changes.flatMap(({ action, value }) => (action === 'added' ? value : [])),
        clock(),
      ),
  };
  await consume(store, listings, signal);
  if (!(await hasWatch(store, OPERATOR))) return;

  // The operator's watches also cover names that are held or too weak to list. Those names have no row in the log, so
  // they are found by their subject ids, which rise with each new name.
  const placesIn = async (session: Session): Promise<[after: number, last: number]> => [
    (await cursorOfConsumer(session, WATCH_CURSORS.reports))?.seq ?? 0,
    (await readState(session)).lastSubjectId,
  ];
  const isBehind = ([after, last]: [number, number]): boolean => after < last;
  while (isBehind(await placesIn(store))) {
    await store.write(async (session) => {
      const [after, last] = await placesIn(session);
      const upTo = Math.min(last, after + JOB_BATCH_SIZE);
      await noteMatches(session, await subjectNamesBetween(session, after, upTo), clock());
      await session.upsert('consumers', [{ name: WATCH_CURSORS.reports, seq: upTo, shownUpTo: null }]);
    });
    await giveWay(signal);
  }
}
