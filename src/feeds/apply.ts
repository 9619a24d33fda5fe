import { createHash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import { Failure } from '../core/failure.js';
import type { Oversight } from '../core/progress.js';
import { plural } from '../core/text.js';
import { readProtection } from '../formats/protection.js';
import { readList } from '../formats/read.js';
import { countChanges, followFeed } from '../ingest/feed.js';
import type { Ledger } from '../ingest/transaction.js';
import { feedList, protect } from '../ingest/protect.js';
import { stage } from '../ingest/stage.js';
import type { Summary } from '../ingest/summary.js';
import { sweepGuard } from '../ingest/sweep.js';
import { countKept, type SubscribedFeed } from '../store/feeds.js';
import { rulesOfList } from '../store/guard-rules.js';
import { Staging } from '../store/staging.js';
import { entryOf } from './subscriptions.js';

/** A smaller feed can lose most of its entries in the normal run of things. */
const ESTABLISHED = 10;

export interface Applied {
  entries: number;
  skipped: number;
  /** Entries that are new or say something else now, and entries that left. */
  changed: number;
  dropped: number;
  reportsDigest?: string;
  /** Of the changed entries, for a feed of threats. */
  summary?: Summary;
}

export type ApplyOptions = Oversight & { force?: boolean };

/** Makes the store agree with a feed's body. Whatever refuses the body does so before the first write. */
export function applyBody(
  ledger: Ledger,
  feed: SubscribedFeed,
  file: FileHandle,
  options: ApplyOptions,
): Promise<Applied> {
  return (feed.protects ? applyProtection : applyThreats)(ledger, feed, file, options);
}

function brake(feed: SubscribedFeed, before: number, dropped: number, force: boolean | undefined): void {
  if (force || feed.recentOnly || before < ESTABLISHED || dropped * 2 <= before) return;
  const loss = `This pull would remove ${dropped.toLocaleString('en-US')} of its ${plural(before, 'entry', 'entries')}`;
  throw new Failure(
    `${loss}, which is more than half; if that is right, run "reefbell feeds pull ${feed.name} --force".`,
  );
}

async function applyThreats(
  ledger: Ledger,
  feed: SubscribedFeed,
  file: FileHandle,
  options: ApplyOptions,
): Promise<Applied> {
  const entry = entryOf(feed);
  const now = ledger.clock();
  const reading = await readList(file);
  const staging = new Staging();
  try {
    const hash = createHash('sha256');
    const { reports, skipped } = await stage(reading, staging, {
      hash,
      ...options,
      now,
      type: feed.type ?? (entry ? 'skip' : undefined),
      notBefore: entry?.oldestEntry && now - entry.oldestEntry,
    });
    if (reports === 0)
      throw new Failure(
        `It has no usable entries${skipped.total > 0 ? ` (${[...skipped.groups.keys()].join(', ')})` : ''}.`,
      );

    const reportsDigest = hash.digest('hex');
    const read = { skipped: skipped.total, reportsDigest };
    const unchanged = { ...read, entries: feed.entries, changed: 0, dropped: 0 };
    if (feed.digest && feed.reportsDigest === reportsDigest && !options.force) return unchanged;

    const before = await countKept(ledger.store, feed.sourceId);
    const due = before > 0 ? await countChanges(ledger, feed, staging, options) : undefined;
    brake(feed, before, due?.dropped ?? 0, options.force);
    if (due && due.changed + due.dropped === 0) return { ...unchanged, entries: before };

    const { outcomes, changed, dropped } = await followFeed(ledger, feed, staging, options);
    const entries = await countKept(ledger.store, feed.sourceId);
    return { ...read, entries, changed, dropped, summary: { reading, outcomes, skipped } };
  } finally {
    staging.close();
  }
}

async function applyProtection(
  ledger: Ledger,
  feed: SubscribedFeed,
  file: FileHandle,
  options: ApplyOptions,
): Promise<Applied> {
  const { rules, skipped } = await readProtection(file, feed.name, feed.protects ?? undefined);
  const before = new Set((await rulesOfList(ledger.store, feedList(feed.name))).map((rule) => rule.value));
  const changed = rules.filter((rule) => !before.has(rule.value)).length;
  const dropped = before.size - (rules.length - changed);
  brake(feed, before.size, dropped, options.force);
  if (changed + dropped > 0) {
    await protect(ledger, feedList(feed.name), rules, 'replace');
    await sweepGuard(ledger, options.signal);
  }
  return { entries: rules.length, skipped, changed, dropped };
}
