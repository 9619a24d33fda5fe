import { groupBy } from '../core/collections.js';
import { DAY } from '../core/time.js';
import { dropBlocksBefore } from '../store/blocks.js';
import { dropChangesUpTo, lastChangeBefore } from '../store/changes.js';
import { deleteEvidence, endedEvidence } from '../store/evidence.js';
import { endedAllowRules } from '../store/guard-rules.js';
import { linksEndedBefore } from '../store/links.js';
import { dropReceiptsBefore } from '../store/sensors.js';
import { unsettledSources } from '../store/sources.js';
import { dropTalliesBefore } from '../store/tallies.js';
import { removeAllow } from '../ingest/allow.js';
import { RECEIPTS_KEPT } from '../ingest/intake.js';
import { judgeAgain } from '../ingest/judge.js';
import { CHORE_SIZE, type Ledger } from '../ingest/transaction.js';
import { removeLinks } from '../ingest/links.js';
import { pages } from '../ingest/pages.js';
import { settleSource } from '../ingest/sources.js';
import { sweepGuard, sweepPolicy } from '../ingest/sweep.js';

export const CHANGES_KEPT: number = 30 * DAY;
const LONGEST_PERIOD: number = 30 * DAY;

/** What passing time does, and whatever a killed command left half done. Writes nothing when nothing is due. */
export async function upkeep(ledger: Ledger, signal?: AbortSignal): Promise<void> {
  await expireEvidence(ledger, signal);
  for (const rule of await endedAllowRules(ledger.store, ledger.clock())) await removeAllow(ledger, rule.value);
  for (const source of await unsettledSources(ledger.store)) await settleSource(ledger, source, signal);
  await sweepGuard(ledger, signal);
  await sweepPolicy(ledger, signal);
}

export async function expireEvidence(ledger: Ledger, signal?: AbortSignal): Promise<void> {
  for await (const _due of pages(() => endedEvidence(ledger.store, ledger.clock(), 1), signal)) {
    await ledger.write(async (step) => {
      // Read again under the lock, since a report may just have renewed it.
      const ended = await endedEvidence(step.session, step.now, CHORE_SIZE);
      for (const [sourceId, evidence] of groupBy(ended, (item) => item.sourceId)) {
        await deleteEvidence(
          step.session,
          sourceId,
          evidence.map((item) => item.subject),
        );
      }
      await judgeAgain(
        step,
        ended.map((item) => item.subject),
        'expired',
      );
    });
  }
}

/** Drops what no answer depends on any more, so that the store stops growing under a steady load. */
export async function dropHistory(ledger: Ledger, changesKept: number, signal?: AbortSignal): Promise<void> {
  const { store } = ledger;
  const now = ledger.clock();

  const oldChanges = async (): Promise<number[]> => {
    const seq = await lastChangeBefore(store, now - changesKept, CHORE_SIZE);
    return seq === undefined ? [] : [seq];
  };
  for await (const [seq = 0] of pages(oldChanges, signal)) {
    await ledger.write(async ({ session, state }) => {
      await dropChangesUpTo(session, seq);
      state.floor = Math.max(state.floor, seq);
    });
  }

  // An ended link still counts in the statistics of the period in which its threat was listed.
  const linksEnd = now - LONGEST_PERIOD - DAY;
  for await (const _due of pages(() => linksEndedBefore(store, linksEnd, 1), signal)) {
    await ledger.write(async (step) => removeLinks(step, await linksEndedBefore(step.session, linksEnd, CHORE_SIZE)));
  }
  // A trend looks one more period back.
  const talliesEnd = now - 2 * LONGEST_PERIOD - DAY;
  await store.write(async (session) => {
    await dropTalliesBefore(session, talliesEnd);
    await dropBlocksBefore(session, talliesEnd);
    await dropReceiptsBefore(session, now - RECEIPTS_KEPT);
  });
}
