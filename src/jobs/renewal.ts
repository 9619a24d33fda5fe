import { pages } from '../core/pages.js';
import { RENEWAL_AGE } from '../core/sharing.js';
import type { Ingest } from '../ingest/ingest.js';
import { ThreatWriter } from '../ingest/threat-writer.js';
import { JOB_BATCH_SIZE } from '../ingest/transaction.js';
import { unchangedSince } from '../store/versions.js';
import { certainTime } from './certain-time.js';

/** Gives a new version to each active threat whose STIX indicator would otherwise pass its `valid_until` date. */
export async function renewVersions(ingest: Ingest, signal?: AbortSignal): Promise<void> {
  const since = (await certainTime(ingest)) - RENEWAL_AGE;
  for await (const _due of pages(() => unchangedSince(ingest.store, since, 1), signal))
    await ingest.transactions.run(async (transaction) => {
      const writer = new ThreatWriter(transaction);
      for (const threat of await unchangedSince(transaction.session, since, JOB_BATCH_SIZE)) writer.renew(threat);
      await writer.save();
    });
}
