import { batchesOf, distinct } from '../../core/collections.js';
import { giveWay, pages } from '../../core/pages.js';
import type { Oversight } from '../../core/progress.js';
import { ImitationFinder } from '../../core/watches/imitations.js';
import { candidatesAfter } from '../../store/candidates.js';
import { subjectNamesBetween } from '../../store/evidence.js';
import { withLease } from '../../store/leases.js';
import { readState } from '../../store/state.js';
import type { Session } from '../../store/store.js';
import type { Watch } from '../../store/tables/watches.js';
import { unscannedWatches, updateWatch } from '../../store/watches.js';
import type { Ingest } from '../ingest.js';
import { JOB_BATCH_SIZE } from '../transaction.js';
import { saveMatches, suspectsIn } from './matches.js';

const READ_AT_ONCE = 20_000;

/**
 * Returns the current positions in the log, the subjects and the candidates. A watch that begins now announces only the
 * names that come after these positions.
 */
export async function startOfWatch(session: Session): Promise<Pick<Watch, 'fromSeq' | 'fromSubject' | 'fromNumber'>> {
  const { head, lastSubjectId, lastMatchId } = await readState(session);
  return { fromSeq: head, fromSubject: lastSubjectId, fromNumber: lastMatchId };
}

/**
 * Searches all stored names for the watches that are new, or whose owner's audience has changed. An interrupted search
 * is repeated by the next call.
 */
export function scanForWatches({ store, clock }: Ingest, { signal, onProgress }: Oversight = {}): Promise<void> {
  return withLease(store, 'watch scan', clock, signal, async () => {
    const watches = await unscannedWatches(store);
    if (watches.length === 0) return;
    // Old names that a new audience makes visible are not announced either, because they would flood the owner.
    await store.write(async (session) => {
      for (const watch of watches) if (watch.scannedFor) await updateWatch(session, watch, await startOfWatch(session));
    });
    const finder = new ImitationFinder(distinct(watches.map(({ domain }) => domain)));
    async function search(values: readonly string[]): Promise<void> {
      for (const suspects of batchesOf(
        values.flatMap((value) => suspectsIn(finder, value)),
        JOB_BATCH_SIZE,
      ))
        await store.write((session) => saveMatches(session, suspects, clock()));
      await giveWay(signal);
    }

    const { lastSubjectId } = await readState(store);
    for (let after = 0; after < lastSubjectId; after += READ_AT_ONCE) {
      await search(await subjectNamesBetween(store, after, after + READ_AT_ONCE));
      onProgress?.('Searching the known names', after, lastSubjectId);
    }
    for await (const page of pages(
      (last?: { domain: string }) => candidatesAfter(store, last?.domain ?? '', READ_AT_ONCE),
      signal,
    ))
      await search(page.map(({ domain }) => domain));
    await store.write(async (session) => {
      for (const watch of watches) await updateWatch(session, watch, { scannedFor: watch.audience });
    });
  });
}
