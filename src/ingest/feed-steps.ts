// A feed pull stores all its planned writes, called steps, before it applies any of them. If the pull is interrupted,
// any process can then finish it without downloading the feed again.
import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { Failure } from '../core/failure.js';
import type { Oversight } from '../core/progress.js';
import { deleteStep, dropSteps, firstStep, type SubscribedFeed, saveStep, updateFeed } from '../store/feeds.js';
import { batchesBySubject } from '../store/staging.js';
import type { Session } from '../store/store.js';
import type { Feed } from '../store/tables/feeds.js';
import { currentFeed, type FeedStep, takeStep } from './feed.js';
import type { Ingest } from './ingest.js';
import { Pace } from './pace.js';
import { packReports, unpackReports } from './report-text.js';
import { Outcomes } from './summary.js';

export interface Finished {
  entries: number;
  changed: number;
  outcomes: Outcomes;
}

/** Stores a pull's steps, which have no effect before `commitPull`. Returns the pull's id if there were any steps. */
export async function saveSteps(
  { store }: Ingest,
  feed: SubscribedFeed,
  steps: AsyncIterable<FeedStep>,
  { signal }: Oversight,
): Promise<string | undefined> {
  let pullId: string | undefined;
  let count = 0;
  for await (const step of steps) {
    pullId ??= await beginPull(store, feed);
    const content = encode(step);
    await store.write(async (session) => {
      await ownFeed(session, feed, pullId);
      await saveStep(session, feed.sourceId, count++, content);
    });
    await nextTurn(undefined, { signal });
  }
  return pullId;
}

/** Gives the feed a new pull id, and deletes the steps of any earlier pull that stopped before it was committed. */
export function beginPull(store: Ingest['store'], feed: SubscribedFeed): Promise<string> {
  return store.write(async (session) => {
    if ((await currentFeed(session, feed)).unfinished) throw overtaken();
    const pullId = randomUUID();
    await dropSteps(session, feed.sourceId);
    await updateFeed(session, feed.sourceId, { pullId });
    return pullId;
  });
}

/**
 * Commits a pull's stored steps. The feed then stays due until some process has applied them all. After the last step,
 * the fields in `record` are saved in the feed's row.
 */
export function commitPull(
  { store, clock }: Ingest,
  feed: SubscribedFeed,
  pullId: string,
  entries: number,
  record: Partial<Feed>,
): Promise<void> {
  return store.write(async (session) => {
    await ownFeed(session, feed, pullId);
    const due = { nextPullAt: clock(), scheduledAt: clock() };
    await updateFeed(session, feed.sourceId, { ...due, entries, digest: null, unfinished: JSON.stringify(record) });
  });
}

/**
 * Applies a pull's remaining steps. The transaction that applies a step, or a part of one, also deletes the applied
 * writes from the stored steps, so nothing is applied twice.
 */
export async function finishPull(
  { transactions, clock }: Ingest,
  subscribed: SubscribedFeed,
  { signal, onProgress }: Oversight,
): Promise<Finished> {
  const finished: Finished = { entries: 0, changed: 0, outcomes: new Outcomes() };
  const pace = new Pace();
  for (let isDone = false; !isDone; onProgress?.('Storing', finished.changed)) {
    await nextTurn(undefined, { signal });
    let reports = 0;
    isDone = await transactions.run(async (transaction) => {
      pace.begin();
      const { session } = transaction;
      const feed = await currentFeed(session, subscribed);
      finished.entries = feed.entries;
      if (!feed.unfinished) return true;
      const stored = await firstStep(session, feed.sourceId);
      if (!stored) return updateFeed(session, feed.sourceId, { ...JSON.parse(feed.unfinished), unfinished: null });

      const [step, rest] = cut(decode(stored.content), pace.size);
      const { changed, judgements } = await takeStep(transaction, feed, step);
      await deleteStep(session, feed.sourceId, stored.step);
      if (rest) await saveStep(session, feed.sourceId, stored.step, encode(rest));
      finished.changed += changed;
      if ('reports' in step) {
        finished.outcomes.count(step.reports, judgements, clock());
        reports = step.reports.length;
      }
      return false;
    });
    if (reports > 0) pace.end(reports);
  }
  return finished;
}

/**
 * Cuts a step into a first part of about `most` reports or fewer, and the rest. A report about a value that is already
 * stored takes ten times as long as a new one, so a whole step could hold the write lock for too long.
 */
function cut(step: FeedStep, most: number): [first: FeedStep, rest?: FeedStep] {
  if (!('reports' in step)) return [step];
  const { reports } = step;
  // The step is divided evenly. A tiny last part would spend most of its time on the commit, and `Pace` would then
  // shrink the following batches for no reason.
  const [first = []] = batchesBySubject([reports], { size: reports.length / Math.ceil(reports.length / most) });
  return first.length < reports.length ? [{ reports: first }, { reports: reports.slice(first.length) }] : [step];
}

/** Fails if another pull of this feed has begun. The lease alone can't prevent that, because the clock may jump. */
async function ownFeed(session: Session, feed: SubscribedFeed, pullId: string | undefined): Promise<void> {
  if ((await currentFeed(session, feed)).pullId !== pullId) throw overtaken();
}

function overtaken(): Failure {
  return new Failure('Another process pulled it meanwhile.');
}

function encode(step: FeedStep): string {
  const text = 'reports' in step ? packReports(step.reports) : JSON.stringify(step.dropped);
  return deflateRawSync(text, { level: 1 }).toString('base64');
}

function decode(content: string): FeedStep {
  const text = inflateRawSync(Buffer.from(content, 'base64')).toString();
  return text.startsWith('[') ? { dropped: JSON.parse(text) } : { reports: unpackReports(text) };
}
