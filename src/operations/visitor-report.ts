import type { Report } from '../core/claim.js';
import { Failure } from '../core/failure.js';
import type { Ingest } from '../ingest/ingest.js';
import { createSource } from '../ingest/sources.js';
import { submit } from '../ingest/submit.js';
import { guardFor } from '../store/guard-rules.js';
import { findSource, VISITORS_SOURCE } from '../store/sources.js';
import { threatsOver } from '../store/threats.js';

/** Puts a name before the operator as a hint. It gives nothing back, so it can't tell what is listed internally. */
export function reportAsVisitor(ingest: Ingest, report: Pick<Report, 'subject' | 'type' | 'reason'>): Promise<void> {
  return ingest.transactions.run(async (transaction) => {
    const { session } = transaction;
    // Restricted, so that it is internal and can't be made public.
    const source =
      (await findSource(session, VISITORS_SOURCE)) ??
      (await createSource(transaction, { name: VISITORS_SOURCE, kind: 'import', restricted: 1 }));
    if (!source.restricted || source.standing === 'withdrawn')
      throw new Failure('Reports are not being taken just now; try again later.');
    if ((await threatsOver(session, report.subject, 'internal')).length > 0) return;
    // It would be held, and so be put ahead of the hints, among names that have real evidence.
    if ((await guardFor(session, [report.subject])).check(report.subject)) return;
    // Even a doubtful claim could tip a score that is just short of the threshold, so this one weighs nothing.
    await submit(transaction, source, [{ ...report, confidence: 0 }]);
  });
}
