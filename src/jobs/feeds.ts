import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { Logger } from 'pino';
import { plural } from '../core/text.js';
import { MINUTE, SECOND } from '../core/time.js';
import type { Pulled } from '../feeds/pull.js';
import type { Ingest } from '../ingest/ingest.js';
import type { SubscribedFeed } from '../store/feeds.js';
import type { StoreLocation } from '../store/open.js';
import type { Dependencies } from './dependencies.js';
import { Enricher } from './enricher.js';
import { FeedScheduler, type FeedTask } from './feed-scheduler.js';
import type { Leadership } from './leadership.js';

export interface FeedSettings extends StoreLocation {
  feedTimeout: number;
  resolver?: string;
  resolverRate: number;
}

export interface RoundOrder extends StoreLocation {
  task: FeedTask;
  timeout: number;
  feeds: SubscribedFeed[];
}

export type RoundNews = Pulled | { name: string; hasLapsed: true };

/** Keeps feeds pulled and, if a resolver is set, listed names resolved. */
export function runFeeds(
  ingest: Ingest,
  leadership: Leadership,
  settings: FeedSettings,
  { jobs, log }: Dependencies,
): FeedScheduler {
  const order = {
    data: settings.data,
    databaseUrl: settings.databaseUrl,
    timeout: settings.feedTimeout,
  };
  const scheduler = new FeedScheduler(
    ingest,
    (task, feeds, signal) =>
      runRound({ ...order, task, feeds }, signal, log).catch((error: unknown) =>
        log.error({ err: error }, 'pulling feeds failed'),
      ),
    log,
  );
  const lead = jobs.when(() => leadership.hold());
  lead(SECOND / 2, 'the feed schedule', (signal) => scheduler.tick(signal));
  if (settings.resolver) {
    const enricher = new Enricher(ingest, settings.resolver, settings.resolverRate);
    lead(SECOND, 'resolving listed names', () => enricher.turn());
  }
  return scheduler;
}

/** A thread for each round, so that its memory goes back to the system between pulls. */
async function runRound(order: RoundOrder, signal: AbortSignal, log: Logger): Promise<void> {
  const worker = new Worker(new URL('./feed-worker.js', import.meta.url), { workerData: order });
  const stop = (): void => worker.postMessage('stop');
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  worker.on('message', (news: RoundNews) => logNews(news, log));
  worker.on('error', (error) => log.error({ err: error }, 'pulling feeds failed'));
  const code = await new Promise((resolve) => worker.once('exit', resolve));
  signal.removeEventListener('abort', stop);
  // A crash records no next pull, so without a pause it would be repeated at once.
  if (code !== 0) await sleep(MINUTE, undefined, { signal }).catch(() => undefined);
}

function logNews(news: RoundNews, log: Logger): void {
  const { name: feed } = news;
  if ('hasLapsed' in news)
    log.warn({ feed }, `The feed ${feed} has been failing for too long, and its entries have expired.`);
  else if ('error' in news) log.warn({ feed }, `The feed ${feed} was not updated. ${news.error}`);
  else if (news.changed + news.dropped === 0) log.debug({ feed }, `The feed ${feed} has not changed.`);
  else
    log.info(
      { feed },
      `The feed ${feed} has ${plural(news.entries, 'entry', 'entries')}: ${news.changed} new or changed, ${news.dropped} dropped.`,
    );
}
