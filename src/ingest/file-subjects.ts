import { batchesOf } from '../core/collections.js';
import { giveWay } from '../core/pages.js';
import { readState } from '../store/state.js';
import type { Session } from '../store/store.js';
import { copyToSubjects, countUnfiled, dropUnfiledUpTo, unfiledIdsByName } from '../store/unfiled-subjects.js';
import type { Ingest } from './ingest.js';

/**
 * Names are moved once this many are waiting. A larger number rewrites fewer database pages for each name, but takes
 * more memory in each process that writes.
 */
const RUN = 100_000;
const AT_ONCE = 10_000;

export async function isFilingDue(session: Session): Promise<boolean> {
  const { lastSubjectId, filedUpTo } = await readState(session);
  return lastSubjectId - filedUpTo >= RUN && (await countUnfiled(session)) >= RUN;
}

/**
 * Moves sensors' new names into the table that is indexed by name (see store/unfiled-subjects.ts). If the work is
 * interrupted, the next run starts it again.
 */
export async function fileSubjects({ store, transactions }: Ingest, signal?: AbortSignal): Promise<void> {
  const { lastSubjectId } = await readState(store);
  for (const ids of batchesOf(await unfiledIdsByName(store, lastSubjectId), AT_ONCE)) {
    await store.write((session) => copyToSubjects(session, ids));
    await giveWay(signal);
  }
  await transactions.run(async ({ session, state }) => {
    await dropUnfiledUpTo(session, lastSubjectId);
    state.filedUpTo = lastSubjectId;
  });
}
