import { setTimeout as sleep } from 'node:timers/promises';
import { consume } from '../consumers/consumer.js';
import { ENRICHMENT, Enricher } from '../consumers/enricher.js';
import { MINUTE, SECOND } from '../core/time.js';
import type { Ingest } from '../ingest/ingest.js';
import type { StoreLocation } from '../store/open.js';
import type { BackgroundTasks } from './background.js';
import type { Dependencies } from './dependencies.js';
import type { Round } from './feed-scheduler.js';
import { FeedScheduler } from './feed-scheduler.js';
import type { Leadership } from './leadership.js';

export interface FeedSettings extends StoreLocation {
  feedTimeout: number;
  resolver?: string;
  resolverRate: number;
}

/** Schedules the feeds' pulls. With `--resolver`, also schedules the resolving of listed names. */
export function runFeeds(
  ingest: Ingest,
  leadership: Leadership,
  background: BackgroundTasks,
  settings: FeedSettings,
  { jobs, log }: Dependencies,
): FeedScheduler {
  const round: Round = (task, feeds, signal) =>
    background.run('feedRound', { task, feeds, timeout: settings.feedTimeout }).catch(async (error: unknown) => {
      if (signal.aborted) return;
      log.error({ err: error }, 'pulling feeds failed');
      // A round that crashes doesn't schedule the next pull, so without this pause the round would be repeated at once.
      await sleep(MINUTE, undefined, { signal }).catch(() => undefined);
    });
  const scheduler = new FeedScheduler(ingest, round, log);
  const lead = jobs.when(() => leadership.hold());
  lead(SECOND / 2, 'the feed schedule', (signal) => scheduler.tick(signal));
  if (settings.resolver) {
    const enricher = new Enricher(ingest, settings.resolver, settings.resolverRate);
    lead(SECOND, 'queueing names to resolve', (signal) => consume(ingest.store, ENRICHMENT, signal));
    lead(SECOND, 'resolving listed names', () => enricher.turn());
  }
  return scheduler;
}
