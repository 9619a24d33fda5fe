import { distinct } from '../core/collections.js';
import { giveWay } from '../core/pages.js';
import { endEvidence } from '../ingest/expiry.js';
import type { Ingest } from '../ingest/ingest.js';
import { owning, type Work } from '../ingest/own-work.js';
import { settleSource } from '../ingest/sources.js';
import { isGuardSwept, isPolicySwept, sweepBelow, sweepGuard, sweepPolicy } from '../ingest/sweep.js';
import { JOB_BATCH_SIZE } from '../ingest/transaction.js';
import { expireAllow } from '../operations/allow.js';
import { unsweptAllows } from '../store/allow-sweeps.js';
import { subjectsWithEndedEvidence } from '../store/evidence.js';
import { endedAllowRules } from '../store/guard-rules.js';
import { isLeased } from '../store/leases.js';
import { unsettledSources } from '../store/sources.js';
import { readState } from '../store/state.js';
import { isRevivalDue, revive } from './certain-time.js';

/** Up to this many subjects are expired on the main thread, because a worker thread would cost more than the work. */
const FEW = 200;

type Step = (signal?: AbortSignal) => Promise<unknown>;

/** Each entry runs as a separate job, so that a long pass over the store doesn't delay expiry. */
export const MAINTENANCE = {
  expiry: { isDue: (ingest: Ingest) => expireSome(ingest, FEW), run: expireEvidence },
  'undoing what a wrong clock ended': { isDue: isRevivalDue, run: revive },
  'ending allows': jobOf(endedAllows),
  'finishing interrupted work': jobOf(unfinishedWork),
};

export type MaintenanceJob = keyof typeof MAINTENANCE;

/** Runs every maintenance job once: expiry, and the work that a killed command left half done. */
export async function runMaintenance(ingest: Ingest): Promise<void> {
  for (const { run } of Object.values(MAINTENANCE)) await run(ingest);
}

function jobOf(dueSteps: (ingest: Ingest) => Promise<Step[]>) {
  return {
    isDue: async (ingest: Ingest): Promise<boolean> => (await dueSteps(ingest)).length > 0,
    /** A step that fails doesn't keep the later ones from running. */
    async run(ingest: Ingest, signal?: AbortSignal): Promise<void> {
      const errors: unknown[] = [];
      for (const step of await dueSteps(ingest)) {
        signal?.throwIfAborted();
        await step(signal).catch((error: unknown) => errors.push(error));
      }
      if (errors.length > 0) throw errors[0];
    },
  };
}

async function endedAllows(ingest: Ingest): Promise<Step[]> {
  const rules = await endedAllowRules(ingest.store, ingest.clock());
  return rules.map(
    ({ value }) =>
      (signal) =>
        expireAllow(ingest, value, { signal }),
  );
}

async function unfinishedWork(ingest: Ingest): Promise<Step[]> {
  const { store, clock } = ingest;
  const state = await readState(store);
  const due: Step[] = [];
  const unlessOwned = async (work: Work, run: Step): Promise<void> => {
    if (!(await isLeased(store, work, clock()))) due.push(run);
  };
  for (const domain of await unsweptAllows(store))
    await unlessOwned(`allow ${domain}`, (signal) =>
      owning(ingest, `allow ${domain}`, signal, () => sweepBelow(ingest, domain, { signal })),
    );
  for (const { id } of await unsettledSources(store))
    await unlessOwned(`source ${id}`, (signal) => settleSource(ingest, id, { signal }));
  // A store that has never had a source has no verdicts to check against the guard.
  if (!isGuardSwept(state) && state.lastSourceId > 0)
    await unlessOwned('guard', (signal) => sweepGuard(ingest, signal));
  if (!isPolicySwept(state)) due.push((signal) => sweepPolicy(ingest, { signal }));
  return due;
}

export async function expireEvidence(ingest: Ingest, signal?: AbortSignal): Promise<void> {
  while (await expireSome(ingest, JOB_BATCH_SIZE)) await giveWay(signal);
}

/** Expires the ended evidence of up to `most` subjects. Returns whether more may be waiting. */
async function expireSome({ store, transactions, clock }: Ingest, most: number): Promise<boolean> {
  if ((await subjectsWithEndedEvidence(store, clock(), 1)).length === 0) return false;
  return transactions.run(async (transaction) => {
    // The subjects are read again under the lock, because a report may just have renewed their evidence.
    const { session, now } = transaction;
    const ids = await subjectsWithEndedEvidence(session, now, most);
    await endEvidence(transaction, distinct(ids));
    return ids.length === most;
  });
}
