// Most entries of a long list are new, make the same claim as their neighbours, and match no rule of the guard. Judging
// each of them would give the same rows every time. So one entry, the model, is judged in the usual way, and its rows
// are copied for the rest.
import { isDeepStrictEqual } from 'node:util';
import type { Report } from '../core/claim.js';
import { groupBy } from '../core/collections.js';
import { kindOf } from '../core/kinds/index.js';
import { copyEvidence } from '../store/evidence.js';
import { guardFor } from '../store/guard-rules.js';
import { linksOfDomains } from '../store/links.js';
import { storedNamesAmong, subjectTableFor } from '../store/subjects.js';
import type { Source } from '../store/tables/threats.js';

import type { Judgement } from './judge.js';
import { listCopies } from './threat-copies.js';
import type { Transaction } from './transaction.js';

/**
 * Copying needs extra queries, so it saves time only with at least this many names. Queries cost more on PostgreSQL.
 */
const FEWEST_COPIES = { sqlite: 50, postgres: 300 };

/**
 * Stores one source's reports. `judgeEach` is the usual way to store reports, and the result is the same as if
 * `judgeEach` had been given all of them. A feed also passes `fingerprintOf`, because each copy of its evidence needs
 * its own fingerprint.
 */
export async function storeReports<Own extends Report>(
  transaction: Transaction,
  source: Source,
  reports: readonly Own[],
  judgeEach: (reports: readonly Own[]) => Promise<Judgement[]>,
  fingerprintOf?: (report: Own) => number,
): Promise<{ judgements: Judgement[]; copied: number }> {
  const { session, state } = transaction;
  const fewest = FEWEST_COPIES[session.database];
  const alike = await newAndAlike(transaction, reports, fewest);
  const [model, others] = [alike[0], alike.slice(1)];
  if (!model || others.length < fewest) return { judgements: await judgeEach(reports), copied: 0 };

  const judged = await judgeEach(without(reports, others));
  const outcome = judged.find(({ value }) => value === model.subject);

  const verdict = outcome?.verdicts.internal;
  const [evidence] = verdict?.outcome === 'listed' ? verdict.score.counted : [];
  // If the model was too weak to be listed, it got rows in other tables, which this code doesn't copy.
  if (!outcome?.newThreat || !evidence) return { judgements: judged.concat(await judgeEach(others)), copied: 0 };

  const values = others.map(({ subject }) => subject);
  const firstSubjectId = state.lastSubjectId + 1;
  state.lastSubjectId += values.length;
  await session.insertSeries(subjectTableFor(source), { id: firstSubjectId }, { id: 1 }, { name: values });
  await copyEvidence(session, evidence, firstSubjectId, values, fingerprintOf && others.map(fingerprintOf));
  await listCopies(transaction, outcome.newThreat, firstSubjectId, values);

  const { verdicts, added } = outcome;
  const copies = values.map((value): Judgement => ({ value, verdicts, added, removed: 0 }));
  return { judgements: judged.concat(copies), copied: copies.length };
}

/**
 * Finds the reports whose rows can be copied. They make the same claim as the report in the middle of the batch, and
 * each is about a value that has no stored evidence and that the guard neither holds nor has a release for.
 */
async function newAndAlike<Own extends Report>(
  { session }: Transaction,
  reports: readonly Own[],
  fewest: number,
): Promise<Own[]> {
  const usual = reports[reports.length >> 1];
  const kind = usual && kindOf(usual.subject);
  // A report with addresses needs rows for its links, which aren't copied. A report about an address can't be copied
  // either, because its evidence goes into the index and its verdict depends on the range that it is in.
  if (reports.length <= fewest || !usual || !kind || kind.hasIndexedEvidence || usual.addresses?.length) return [];
  const alike = withoutRepeats(reports).filter(
    (report) => saysTheSame(report, usual) && kindOf(report.subject) === kind,
  );
  if (alike.length <= fewest) return [];
  const values = alike.map(({ subject }) => subject);
  const stored = await storedNamesAmong(session, values);
  // A link can outlive its name's evidence, and a new report may have to end the link or to count it.
  for (const { domain } of await linksOfDomains(session, values)) stored.add(domain);
  const fresh = stored.size > 0 ? alike.filter(({ subject }) => !stored.has(subject)) : alike;
  const guard = await guardFor(
    session,
    fresh.map(({ subject }) => subject),
  );
  const usualProviso = guard.rule(fresh[fresh.length >> 1]?.subject ?? usual.subject).proviso;
  return fresh.filter(({ subject }) => {
    const { hold, proviso } = guard.rule(subject);
    return !hold && proviso === usualProviso && !guard.isReleased(subject);
  });
}

/** Leaves out every report whose subject has another report too. Sorted reports are checked without building a map. */
function withoutRepeats<Own extends Report>(reports: readonly Own[]): readonly Own[] {
  if (reports.every((report, at) => at === 0 || (reports[at - 1] as Own).subject < report.subject)) return reports;
  const bySubject = groupBy(reports, ({ subject }) => subject);
  return reports.filter(({ subject }) => bySubject.get(subject)?.length === 1);
}

function saysTheSame(one: Report, other: Report): boolean {
  return hasClaimOf(one, other) && hasClaimOf(other, one);
}

function hasClaimOf(one: Report, other: Report): boolean {
  for (const key in other) {
    if (key === 'subject' || key === 'line') continue;
    const field = key as keyof Report;
    if (one[field] !== other[field] && !isDeepStrictEqual(one[field], other[field])) return false;
  }
  return true;
}

/** Returns `all` without the items of `some`, which must be in the same order as they are in `all`. */
function without<Item>(all: readonly Item[], some: readonly Item[]): Item[] {
  let next = 0;
  return all.filter((item) => {
    if (item !== some[next]) return true;
    next++;
    return false;
  });
}
