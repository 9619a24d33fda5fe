import { plural } from '../core/text.js';
import { lapseFeeds } from '../feeds/lapse.js';
import type { Pulled } from '../feeds/pull.js';
import { pullFeeds } from '../feeds/pull.js';
import type { Ingest } from '../ingest/ingest.js';
import type { SubscribedFeed } from '../store/feeds.js';
import type { FeedTask } from './feed-scheduler.js';
import type { TaskOversight } from './tasks.js';

export interface RoundOrder {
  task: FeedTask;
  timeout: number;
  feeds: SubscribedFeed[];
}

/** Pulls some feeds, or expires the evidence of feeds that have been failing for too long, and logs each outcome. */
export function runRound(
  ingest: Ingest,
  { task, timeout, feeds }: RoundOrder,
  { signal, log }: TaskOversight,
): Promise<void> {
  if (task === 'lapse')
    return lapseFeeds(ingest, feeds, signal, (feed) =>
      log('warn', { feed }, `The feed ${feed} has been failing for too long, and its entries have expired.`),
    );
  return pullFeeds(ingest, feeds, { timeout, onlyIfDue: true, signal }, (pulled) => logPull(pulled, log));
}

function logPull(pulled: Pulled, log: TaskOversight['log']): void {
  const { name: feed } = pulled;
  if ('error' in pulled) log('warn', { feed }, `The feed ${feed} was not updated. ${pulled.error}`);
  else if (pulled.changed + pulled.dropped === 0) log('debug', { feed }, `The feed ${feed} has not changed.`);
  else {
    const change = `${pulled.changed} new or changed, ${pulled.dropped} dropped`;
    log('info', { feed }, `The feed ${feed} has ${plural(pulled.entries, 'entry', 'entries')}: ${change}.`);
  }
}
