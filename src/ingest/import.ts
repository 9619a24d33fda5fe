import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Reading } from '../core/entry.js';
import { Failure } from '../core/failure.js';
import type { Progress } from '../core/progress.js';
import type { ThreatType } from '../core/threat.js';
import { Staging } from '../store/staging.js';
import type { Judgement } from './judge.js';
import { BATCH_SIZE, type Ledger, type Step } from './transaction.js';
import { importSource } from './sources.js';
import { stage } from './stage.js';
import { submit } from './submit.js';
import { Outcomes, type Summary } from './summary.js';

export interface ImportOptions {
  source: string;
  type?: ThreatType;
  dryRun?: boolean;
  onProgress?: Progress;
}

/** Adds and renews evidence from a file. Each batch commits alone, so running a killed import again finishes it. */
export async function importList(
  ledger: Ledger,
  reading: Reading,
  { source, type, dryRun, onProgress }: ImportOptions,
): Promise<Summary> {
  const staging = new Staging();
  try {
    const { reports, skipped } = await stage(reading, staging, { type, now: ledger.clock(), onProgress });
    if (reports + skipped.total === 0) throw new Failure('There are no entries in it, only comments or headings.');

    const outcomes = new Outcomes();
    let done = 0;
    for (const batch of staging.batches(BATCH_SIZE)) {
      const work = async (step: Step): Promise<Judgement[]> => submit(step, await importSource(step, source), batch);
      outcomes.count(batch, await (dryRun ? ledger.rehearse(work) : ledger.write(work)));
      done += batch.length;
      onProgress?.('Storing', done, reports);
      await nextTurn();
    }
    return { reading, outcomes, skipped };
  } finally {
    staging.close();
  }
}
