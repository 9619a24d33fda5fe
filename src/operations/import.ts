import type { Audience } from '../core/audience.js';
import type { Context } from '../core/context.js';
import type { Reading } from '../core/entry.js';
import { Failure } from '../core/failure.js';
import { giveWay } from '../core/pages.js';
import type { Oversight } from '../core/progress.js';
import type { ThreatType } from '../core/threat.js';
import { storeReports } from '../ingest/alike.js';
import type { Ingest } from '../ingest/ingest.js';
import type { Judgement } from '../ingest/judge.js';
import { Pace } from '../ingest/pace.js';
import { Preview } from '../ingest/preview.js';
import { Screening } from '../ingest/screening.js';
import { importSource, settleSource } from '../ingest/sources.js';
import { stage } from '../ingest/stage.js';
import { submit } from '../ingest/submit.js';
import { NothingUsable, Outcomes, type Summary } from '../ingest/summary.js';
import type { Transaction } from '../ingest/transaction.js';
import { findSource } from '../store/sources.js';
import { Staging } from '../store/staging.js';
import { readState } from '../store/state.js';

export interface ImportOptions extends Oversight {
  source: string;
  type?: ThreatType;
  /** If this is left out, a new source is public, and an existing source keeps its audience. */
  audience?: Audience;
  /** Families and tags to add to the context of every entry. */
  context?: Context;
  validUntil?: number;
  ignoreTlp?: boolean;
  dryRun?: boolean;
}

/** Adds and renews evidence from a file. Each batch commits alone, so running a killed import again finishes it. */
export async function importList(
  ingest: Ingest,
  reading: Reading,
  { source, type, audience, context, validUntil, ignoreTlp, dryRun, signal, onProgress }: ImportOptions,
): Promise<Summary> {
  const staging = new Staging();
  try {
    const now = ingest.clock();
    const { reports, endings, narrowed, skipped } = await stage(reading, staging, {
      type,
      context,
      validUntil,
      ignoreTlp,
      now,
      serviceId: (await readState(ingest.store)).serviceId,
      signal,
      onProgress,
    });
    if (reports + skipped.total === 0)
      throw new Failure(
        ['There are no entries in it, only comments, headings or text with no names.', ...reading.notes].join(' '),
      );

    const preview = dryRun ? new Preview() : undefined;
    const outcomes = new Outcomes(preview);
    // An entry marked TLP:RED is never stored, and only withdraws what the same source reported earlier. Such entries
    // can do nothing for a new source.
    const isAllRed =
      endings === skipped.groups.get('marked TLP:RED')?.count && !(await findSource(ingest.store, source));
    if (reports === 0 && (endings === 0 || isAllRed)) throw new NothingUsable({ reading, outcomes, skipped, narrowed });
    let done = 0;
    const pace = new Pace();
    for (const batch of staging.batches(pace)) {
      const work = async (transaction: Transaction): Promise<Judgement[]> => {
        pace.begin();
        const own = await importSource(transaction, source, audience);
        return (await storeReports(transaction, own, batch, (reports) => submit(transaction, own, reports))).judgements;
      };
      const judgements = await (dryRun ? ingest.transactions.dryRun(work) : ingest.transactions.run(work));
      pace.end(batch.length);
      outcomes.count(batch, judgements, now);
      done += batch.length;
      onProgress?.('Storing', done, reports + endings);
      await giveWay(signal);
    }
    const stored = dryRun ? undefined : await findSource(ingest.store, source);
    // The import may have made the source internal, in which case its earlier evidence must be judged again.
    if (stored) await settleSource(ingest, stored.id, { signal, onProgress });
    return { reading, outcomes, skipped, narrowed, preview };
  } finally {
    staging.close();
  }
}

/** Checks a file of unreported names against the watches and campaigns. A source is created only if a name matches. */
export async function importCandidates(ingest: Ingest, reading: Reading, options: ImportOptions): Promise<Summary> {
  const { source, audience, dryRun } = options;
  const screening = await Screening.begin(ingest, {
    ...options,
    sourceIn: (transaction) => importSource(transaction, source, audience),
  });
  await screening.takeAll(reading);
  const stored = dryRun ? undefined : await findSource(ingest.store, source);
  if (stored) await settleSource(ingest, stored.id, options);
  return screening.summaryOf(reading);
}
