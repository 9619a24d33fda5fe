import type { Report } from '../core/claim.js';
import { Failure } from '../core/failure.js';
import { canBeReleased } from '../core/hold.js';
import { isLive } from '../core/score.js';
import type { Ingest } from '../ingest/ingest.js';
import { createSource } from '../ingest/sources.js';
import { submit } from '../ingest/submit.js';
import { evidenceAbout } from '../store/evidence.js';
import { guardFor } from '../store/guard-rules.js';
import { findSource, VISITORS_SOURCE } from '../store/sources.js';
import { threatsOver } from '../store/threats.js';

/**
 * Puts a visitor's report into the operator's review queue. It returns nothing, so that a visitor can't use it to learn
 * which names are listed internally.
 */
export function reportAsVisitor(ingest: Ingest, report: Pick<Report, 'subject' | 'type' | 'reason'>): Promise<void> {
  return ingest.transactions.run(async (transaction) => {
    const { session, now, policy } = transaction;
    // The source is restricted, which makes it internal and stops anyone from making it public.
    const source =
      (await findSource(session, VISITORS_SOURCE)) ??
      (await createSource(transaction, { name: VISITORS_SOURCE, kind: 'import', restricted: 1 }));
    if (!source.restricted || source.standing === 'withdrawn')
      throw new Failure('Reports are not being taken just now; try again later.');
    if ((await threatsOver(session, report.subject, 'internal')).length > 0) return;
    // A visitor can draw attention to a protected name that a source has reported, but can't accuse one alone.
    const hold = (await guardFor(session, [report.subject])).check(report.subject);
    if (hold) {
      const evidence = await evidenceAbout(session, report.subject);
      const isReported = evidence.some((item) => item.sourceId !== source.id && isLive(item, now, policy));
      if (!isReported || !canBeReleased(hold)) return;
    }
    // The confidence is 0, because even a small confidence could push a score over the threshold.
    await submit(transaction, source, [{ ...report, confidence: 0 }]);
  });
}
