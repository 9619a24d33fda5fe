import { setImmediate as nextTurn } from 'node:timers/promises';
import { distinct } from '../core/collections.js';
import { lifetimeOf } from '../core/evidence.js';
import { Failure } from '../core/failure.js';
import type { Oversight } from '../core/progress.js';
import { NEVER } from '../core/time.js';
import { deleteEvidence, evidenceAbout, saveEvidence } from '../store/evidence.js';
import { type SubscribedFeed, updateFeed } from '../store/feeds.js';
import { linksOfDomains } from '../store/links.js';
import type { StagedReport, Staging } from '../store/staging.js';
import { feedChanges } from './feed-changes.js';
import { type Judgement, judgeAgain } from './judge.js';
import { BATCH_SIZE, type Ledger, type Step } from './transaction.js';
import { collate, gather, record, sightingsIn } from './submit.js';
import { Outcomes } from './summary.js';

export interface ChangeCounts {
  changed: number;
  dropped: number;
}

export async function countChanges(
  ledger: Ledger,
  feed: SubscribedFeed,
  staging: Staging,
  { signal }: Oversight,
): Promise<ChangeCounts> {
  const counts = { changed: 0, dropped: 0 };
  for await (const { changed, dropped } of feedChanges(ledger, feed, staging.batches(BATCH_SIZE), { signal })) {
    counts.changed += changed.length;
    counts.dropped += dropped.length;
  }
  return counts;
}

/** Makes a feed's evidence what the feed now says. What it still has is not written. */
export async function followFeed(
  ledger: Ledger,
  feed: SubscribedFeed,
  staging: Pick<Staging, 'batches'>,
  oversight: Oversight,
): Promise<ChangeCounts & { outcomes: Outcomes }> {
  const result = { changed: 0, dropped: 0, outcomes: new Outcomes() };
  for await (const { changed, dropped } of feedChanges(ledger, feed, staging.batches(BATCH_SIZE), oversight)) {
    const judgements = await ledger.write(async (step) => {
      // Until the pull is recorded, the store matches no body, so a pull that is killed is done again in full.
      if (!(await updateFeed(step.session, feed.sourceId, { digest: null })))
        throw new Failure('It was removed meanwhile.');
      await drop(step, feed, dropped);
      return replace(step, feed, changed);
    });
    result.outcomes.count(changed, judgements);
    result.changed += distinct(changed.map((report) => report.subject)).length;
    result.dropped += dropped.length;
    await nextTurn();
  }
  return result;
}

/** Ends the evidence of a feed that has had no good pull for too long. */
export async function lapseFeed(ledger: Ledger, feed: SubscribedFeed, signal: AbortSignal): Promise<void> {
  await followFeed(ledger, feed, { batches: function* () {} }, { signal });
  await ledger.store.write((session) => updateFeed(session, feed.sourceId, { entries: 0 }));
}

/** Unlike a report, a feed may lower what it said: it is the whole of its source's opinion. */
async function replace(step: Step, feed: SubscribedFeed, reports: StagedReport[]): Promise<Judgement[]> {
  if (reports.length === 0) return [];
  const fresh = collate(step, feed, reports);
  const evidence = await gather(step, fresh.keys());
  const known: string[] = [];
  for (const item of fresh.values()) {
    const older = evidence.get(item.subject)?.find((other) => other.sourceId === feed.id);
    if (older) known.push(item.subject);
    item.firstSeen = Math.min(item.firstSeen, older?.firstSeen ?? NEVER);
    item.expiresAt = NEVER;
  }
  await endLinks(step, feed, known, step.now);
  const sightings = sightingsIn(step, feed, reports).map((sighting) => ({ ...sighting, expiresAt: NEVER }));
  return record(step, evidence, [...fresh.values()], sightings);
}

/** What leaves a full list has been cleared. What leaves a list of recent entries only starts to age. */
async function drop(step: Step, feed: SubscribedFeed, subjects: string[]): Promise<void> {
  if (subjects.length === 0) return;
  const { session, now, policy } = step;
  if (!feed.recentOnly) {
    await deleteEvidence(session, feed.id, subjects);
    await judgeAgain(step, subjects, 'expired');
    return endLinks(step, feed, subjects, now);
  }
  const lastSeen = feed.lastGoodAt ?? now;
  const own = (await evidenceAbout(session, subjects)).filter((item) => item.sourceId === feed.id);
  await saveEvidence(
    session,
    own.map((item) => ({ ...item, lastSeen, expiresAt: lastSeen + lifetimeOf(item, policy) })),
  );
  await endLinks(step, feed, subjects, lastSeen + policy.lifetime.link);
}

async function endLinks({ session }: Step, feed: SubscribedFeed, domains: string[], expiresAt: number): Promise<void> {
  const links = (await linksOfDomains(session, domains)).filter(
    (link) => link.sourceId === feed.id && link.expiresAt === NEVER,
  );
  await session.upsert(
    'links',
    links.map((link) => ({ ...link, expiresAt })),
  );
}
