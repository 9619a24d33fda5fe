import type { FileHandle } from 'node:fs/promises';
import type { Reading } from '../core/entry.js';
import { Failure } from '../core/failure.js';
import type { Protection } from '../core/guard.js';
import type { Oversight } from '../core/progress.js';
import { plural } from '../core/text.js';
import { readNetworkRows } from '../formats/networks.js';
import { readProtection } from '../formats/protection.js';
import { readList } from '../formats/read.js';
import { currentFeed } from '../ingest/feed.js';
import { FeedBody } from '../ingest/feed-body.js';
import { differenceOf, stepsOf } from '../ingest/feed-difference.js';
import { beginPull, commitPull, finishPull, saveSteps } from '../ingest/feed-steps.js';
import type { Ingest } from '../ingest/ingest.js';
import { feedList, ruleChanges, saveRuleChanges } from '../ingest/protect.js';
import { stage } from '../ingest/stage.js';
import type { Summary } from '../ingest/summary.js';
import { sweepGuard } from '../ingest/sweep.js';
import { type SubscribedFeed, updateFeed } from '../store/feeds.js';
import { rulesOfList } from '../store/guard-rules.js';
import { networksWriter } from '../store/networks.js';
import { Staging } from '../store/staging.js';
import { readState } from '../store/state.js';
import type { Feed } from '../store/tables/feeds.js';
import { applyCandidates } from './candidates.js';
import { SHRUNK } from './schedule.js';
import { entryOf, urlOf } from './subscriptions.js';

/** The guard against a shrinking feed starts at this many entries. A smaller feed can lose most of them normally. */
const ESTABLISHED = 10;

export interface Applied {
  entries: number;
  skipped: number;
  /** `changed` counts the entries that are new or different. `dropped` counts those that left the feed. */
  changed: number;
  dropped: number;
  /** For a feed of threats, a summary of the changed entries. */
  summary?: Summary;
  /** The pull stopped early, so the next one is due at once. */
  hasMore?: boolean;
}

export interface ApplyOptions extends Oversight {
  force?: boolean;
  /** Accepts a feed with no entries. An empty file is a fault, but an empty TAXII collection or MISP feed is not. */
  mayBeEmpty?: boolean;
  usualMaxAge?: number;
}

/**
 * Updates the store to match a feed's downloaded body. Every check that can refuse the body runs before the first
 * write. `record` holds the feed's fields to save with the pull, by whichever process finishes it.
 */
export async function applyBody(
  ingest: Ingest,
  feed: SubscribedFeed,
  file: FileHandle,
  record: Partial<Feed>,
  options: ApplyOptions,
): Promise<Applied> {
  if (feed.protects === 'candidates') return applyCandidates(ingest, feed, file, options);
  if (feed.protects === 'network') return applyNetworks(ingest, feed, file, options);
  if (feed.protects) return applyProtection(ingest, feed, feed.protects, file, options);
  const entry = entryOf(feed);
  const reading = await readList(file, {
    encoding: feed.encoding ?? undefined,
    path: urlOf(feed),
    column: feed.columnName ?? undefined,
    usualFormat: entry?.format,
    columns: entry?.columns,
    isList: true,
  });
  return applyReading(ingest, feed, reading, record, options);
}

/** Finishes a pull that was interrupted, without downloading the feed again. */
export async function resume(ingest: Ingest, feed: SubscribedFeed, oversight: Oversight): Promise<void> {
  if (feed.protects) {
    // An interrupted pull may have stored only some of a protection feed's rules, so the stored rules are counted.
    const entries = (await rulesOfList(ingest.store, feedList(feed.name))).length;
    await ingest.store.write((session) => updateFeed(session, feed.sourceId, { entries, unfinished: null }));
    await sweepGuard(ingest, oversight.signal);
  } else await finishPull(ingest, feed, oversight);
}

function brake(feed: SubscribedFeed, before: number, dropped: number, force: boolean | undefined): void {
  if (force || feed.recentOnly || before < ESTABLISHED || dropped * 2 <= before) return;
  const [removed, left] = [dropped, before - dropped].map((count) => count.toLocaleString('en-US'));
  const loss = `This pull would remove ${removed} of its ${plural(before, 'entry', 'entries')}, ${SHRUNK}, and leave ${left}`;
  throw new Failure(`${loss}; if that is right, accept it in the console, or pull with --force.`);
}

/** Like `applyBody`, for the entries of a threat feed, whether they came from one file or from many requests. */
export async function applyReading(
  ingest: Ingest,
  feed: SubscribedFeed,
  reading: Reading,
  record: Partial<Feed>,
  options: ApplyOptions,
): Promise<Applied> {
  const { pullId, before, dropped, read } = await planThreats(ingest, feed, reading, options);
  const skipped = read.skipped.total;
  if (!pullId) return { entries: before, skipped, changed: 0, dropped: 0 };
  await commitPull(ingest, feed, pullId, before, { ...record, skipped });
  const { entries, changed, outcomes } = await finishPull(ingest, feed, options);
  return { entries, skipped, changed, dropped, summary: changed + dropped > 0 ? { ...read, outcomes } : undefined };
}

/**
 * Reads the body and stores the planned writes. This is a separate function so that the body's memory is freed before
 * the writes run.
 */
async function planThreats(
  ingest: Ingest,
  feed: SubscribedFeed,
  reading: Reading,
  options: ApplyOptions,
): Promise<{ pullId: string | undefined; before: number; dropped: number; read: Omit<Summary, 'outcomes'> }> {
  const entry = entryOf(feed);
  const now = ingest.clock();
  const body = new FeedBody({ now, policy: await ingest.transactions.policy() });
  const staging = new Staging();
  try {
    const { reports, endings, narrowed, skipped } = await stage(reading, body, {
      ...options,
      now,
      serviceId: (await readState(ingest.store)).serviceId,
      ignoreTlp: feed.ignoreTlp === 1,
      type: feed.type ?? (entry ? 'skip' : undefined),
      maxAge: feed.maxAge ?? entry?.maxAge ?? options.usualMaxAge,
    });
    if (reports + endings === 0 && !options.mayBeEmpty)
      throw new Failure(
        `It has no usable entries${skipped.total > 0 ? ` (${[...skipped.groups.keys()].join(', ')})` : ''}.`,
      );

    const difference = await differenceOf(ingest, feed, body, options);
    const { before } = difference;
    const dropped = difference.dropped.length;
    brake(feed, before, entry?.turnsOver ? before - body.table.size : dropped, options.force);
    const pullId = await saveSteps(ingest, feed, stepsOf(ingest, feed, body, difference, staging, options), options);
    return { pullId, before, dropped, read: { reading, skipped, narrowed } };
  } finally {
    body.close();
    staging.close();
  }
}

async function applyNetworks(
  { store }: Ingest,
  feed: SubscribedFeed,
  file: FileHandle,
  options: ApplyOptions,
): Promise<Applied> {
  const { rows, skipped } = await readNetworkRows(file, feed.encoding ?? undefined);
  const dropped = Math.max(0, feed.entries - rows.length);
  brake(feed, feed.entries, dropped, options.force);
  const replace = networksWriter(feed.sourceId, rows);
  await store.write(async (session) => {
    await currentFeed(session, feed);
    await replace(session);
  });
  return { entries: rows.length, skipped, changed: rows.length, dropped };
}

async function applyProtection(
  ingest: Ingest,
  feed: SubscribedFeed,
  as: Protection,
  file: FileHandle,
  options: ApplyOptions,
): Promise<Applied> {
  const { rules, skipped } = await readProtection(file, feed.name, {
    as,
    label: feed.label ?? undefined,
    encoding: feed.encoding ?? undefined,
  });
  const changes = await ruleChanges(ingest, feedList(feed.name), rules, options.signal);
  const changed = changes.added.length;
  // A rule that only changed its kind is both gone and added, and doesn't count as dropped.
  const added = new Set(changes.gone.length > 0 ? changes.added.map(({ value }) => value) : []);
  const dropped = changes.gone.filter(({ value }) => !added.has(value)).length;
  brake(feed, changes.before, dropped, options.force);
  if (changed + dropped > 0) {
    await commitPull(ingest, feed, await beginPull(ingest.store, feed), changes.before, {});
    await saveRuleChanges(ingest, changes);
    const done = { entries: rules.length, unfinished: null };
    await ingest.store.write((session) => updateFeed(session, feed.sourceId, done));
    await sweepGuard(ingest, options.signal);
  }
  return { entries: rules.length, skipped, changed, dropped };
}
