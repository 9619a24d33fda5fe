import { isOver, latestVersions, type Report } from '../core/claim.js';
import { groupBy } from '../core/collections.js';
import { type Evidence, evidenceFrom, mergeEvidence, type SourceFacts } from '../core/evidence.js';
import type { Policy } from '../core/policy.js';
import type { Tlp } from '../core/tlp.js';
import { narrows } from '../core/tlp.js';

/** Everything that one source says about one subject in one batch of reports. */
export interface Statement {
  subject: string;
  /** The reports that are still valid, and their evidence: at most one public piece and one internal piece. */
  reports: readonly Report[];
  evidence: Evidence[];
  /** The reports that were revoked or have passed their end date. */
  endings: readonly Report[];
}

const NONE: readonly Report[] = [];

export function collate(
  { now, policy }: { now: number; policy: Policy },
  source: SourceFacts,
  given: readonly Report[],
): Statement[] {
  const statements: Statement[] = [];
  for (const [subject, own] of groupBy(given, (report) => report.subject)) {
    const latest = own.length > 1 ? latestVersions(own) : own;
    const endings = latest.some((report) => isOver(report, now))
      ? latest.filter((report) => isOver(report, now))
      : NONE;
    const reports = endings.length > 0 ? latest.filter((report) => !isOver(report, now)) : latest;
    const evidence: Evidence[] = [];
    for (const report of reports) {
      const newer = evidenceFrom(report, source, now, policy);
      const at = evidence.findIndex((older) => older.internal === newer.internal);
      if (at < 0) evidence.push(newer);
      else evidence[at] = mergeEvidence(evidence[at] as Evidence, newer, policy);
    }
    statements.push({ subject, reports, evidence, endings });
  }
  return statements;
}

/**
 * Returns the report, if any, that ends a piece of its source's stored evidence. Nothing ends while the source still
 * has a valid report, as when one of a host's URLs has ended and another has not. A report that is marked as internal
 * can't end public evidence, unless its marking is TLP:RED.
 */
export function endingOf({ evidence, endings }: Statement, stored: Pick<Evidence, 'internal'>): Report | undefined {
  if (endings.length === 0 || evidence.some((item) => item.internal === stored.internal)) return undefined;
  const fitting = endings.filter((report) => stored.internal || !narrows(report.tlp) || report.tlp === 'red');
  return fitting.find((report) => report.revoked) ?? fitting[0];
}

/** If a source's new reports put a stricter TLP marking on a piece of its stored evidence, returns that marking. */
export function narrowingOf(statement: Statement, stored: Pick<Evidence, 'internal'>): Tlp | undefined {
  const { evidence, endings } = statement;
  if (evidence.some((item) => item.internal === stored.internal)) return undefined;
  if (endings.some(({ tlp }) => tlp === 'red')) return 'red';
  return stored.internal ? undefined : evidence[0]?.details?.tlp;
}
