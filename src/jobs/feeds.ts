import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { Logger } from 'pino';
import type { Policy } from '../core/policy.js';
import { plural } from '../core/text.js';
import { MINUTE, SECOND } from '../core/time.js';
import { Enricher } from './enricher.js';
import type { Pulled } from '../feeds/pull.js';
import { Scheduler } from '../feeds/scheduler.js';
import type { Ledger } from '../ingest/transaction.js';
import type { SubscribedFeed } from '../store/feeds.js';
import type { Leadership } from './leadership.js';
import type { StoreLocation } from '../store/open.js';
import type { Surroundings } from '../service/watch.js';

export interface FeedSettings extends StoreLocation {
  feedTimeout: number;
  resolver?: string;
  resolverRate: number;
}

export interface RoundOrder extends StoreLocation {
  policy: Policy;
  timeout: number;
  feeds: SubscribedFeed[];
}

/** Keeps feeds pulled and, if a resolver is set, listed names resolved. */
export function runFeeds(
  ledger: Ledger,
  leadership: Leadership,
  settings: FeedSettings,
  { chores, log }: Surroundings,
): Scheduler {
  const order = {
    data: settings.data,
    databaseUrl: settings.databaseUrl,
    policy: ledger.policy,
    timeout: settings.feedTimeout,
  };
  const scheduler = new Scheduler(ledger, (feeds, signal) =>
    runRound({ ...order, feeds }, signal, log).catch((error: unknown) =>
      log.error({ err: error }, 'pulling feeds failed'),
    ),
  );
  const lead = chores.when(() => leadership.hold());
  lead(SECOND / 2, 'the feed schedule', (signal) => scheduler.tick(signal));
  if (settings.resolver) {
    const enricher = new Enricher(ledger, settings.resolver, settings.resolverRate);
    lead(SECOND, 'resolving listed names', () => enricher.turn());
  }
  return scheduler;
}

/** A thread for each round, so that its memory goes back to the system between pulls. */
async function runRound(order: RoundOrder, signal: AbortSignal, log: Logger): Promise<void> {
  const worker = new Worker(new URL('../service/feed-worker.js', import.meta.url), { workerData: order });
  const stop = (): void => worker.postMessage('stop');
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  worker.on('message', (pulled: Pulled) => logPull(pulled, log));
  worker.on('error', (error) => log.error({ err: error }, 'pulling feeds failed'));
  const code = await new Promise((resolve) => worker.once('exit', resolve));
  signal.removeEventListener('abort', stop);
  // A crash records no next pull, so without a pause it would be repeated at once.
  if (code !== 0) await sleep(MINUTE, undefined, { signal }).catch(() => undefined);
}

function logPull(pulled: Pulled, log: Logger): void {
  const { name: feed } = pulled;
  if ('error' in pulled) log.warn({ feed }, `The feed ${feed} was not updated. ${pulled.error}`);
  else if (pulled.changed + pulled.dropped === 0) log.debug({ feed }, `The feed ${feed} has not changed.`);
  else
    log.info(
      { feed },
      `The feed ${feed} has ${plural(pulled.entries, 'entry', 'entries')}: ${pulled.changed} new or changed, ${pulled.dropped} dropped.`,
    );
}
