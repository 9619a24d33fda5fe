import { Failure, messageOf } from '../core/failure.js';
import type { Ingest } from '../ingest/ingest.js';
import { heldBySource, recount } from '../store/feed-worth.js';
import { countKept, findFeed, type SubscribedFeed, updateFeed } from '../store/feeds.js';
import { withLease } from '../store/leases.js';
import { bumpVersion } from '../store/state.js';
import type { Feed } from '../store/tables/feeds.js';
import { type Applied, type ApplyOptions, applyBody, resume } from './apply.js';
import { pullCertificateLog } from './candidates.js';
import { isReadOtherwise } from './change.js';
import { download } from './download.js';
import { GIVE_COLLECTION, isTaxii20, SPEAKS_TAXII_20, StatusFailure, withMispHint } from './fetch-fault.js';
import { follow, protocolOf } from './following/follow.js';
import { feedLease, HEALTHY, isDue, nextWait, wasSetBack } from './schedule.js';
import { existingFeed, followCatalogue, urlOf } from './subscriptions.js';

const AT_ONCE = 4;

export interface PullOptions extends ApplyOptions {
  timeout: number;
  /** For the scheduler: skips the feed if another process has pulled it in the meantime. */
  onlyIfDue?: boolean;
}

export type Pulled = { name: string } & (Applied | { error: string });

/** Pulls one feed, never at the same time as another process does, and records how it went. */
export async function pullFeed(ingest: Ingest, name: string, options: PullOptions): Promise<Applied> {
  const { store, clock } = ingest;
  return withLease(store, feedLease(await existingFeed(store, name)), clock, options.signal, async () => {
    let feed = await existingFeed(store, name);
    if (options.onlyIfDue && !isDue(feed, clock()))
      return { entries: feed.entries, skipped: feed.skipped, changed: 0, dropped: 0 };
    const save = (changes: Partial<Feed>, failures: number, retryAfter: number): Promise<unknown> => {
      const scheduledAt = clock();
      const nextPullAt = scheduledAt + nextWait(feed.interval, failures, retryAfter, Math.random());
      return store.write(async (session) => {
        const latest = await findFeed(session, name);
        // If the feed's settings changed during the pull, they have not been applied yet, so another pull is due at
        // once.
        const again = latest && isReadOtherwise(feed, latest) && { digest: null, nextPullAt: scheduledAt };
        // An address that a feed still has counts as seen at this pull, so the nodes must learn the time of the pull.
        if (failures === 0) await bumpVersion(session, 'sourcesVersion');
        return updateFeed(session, feed.sourceId, { failures, scheduledAt, nextPullAt, ...changes, ...again });
      });
    };

    try {
      feed = await recover(ingest, feed, options);
      const { applied: given, ...validators } = await fetchAndApply(ingest, feed, options).catch((error: unknown) => {
        throw withMispHint(error, urlOf(feed));
      });
      const applied = given ?? (await unchanged(ingest, feed));
      const { entries, skipped } = applied;
      await save(
        {
          ...validators,
          ...HEALTHY,
          entries,
          skipped,
          lastGoodAt: clock(),
          ...(applied.hasMore && { nextPullAt: clock() }),
        },
        0,
        0,
      );
      return applied;
    } catch (error) {
      const retryAfter = (error instanceof StatusFailure && error.retryAfter) || 0;
      if (!options.signal?.aborted) await save({ lastError: messageOf(error) }, feed.failures + 1, retryAfter);
      throw error;
    } finally {
      // The count is only for display, so a failure to update it must not fail the pull.
      if (!options.signal?.aborted) await recount(store, heldBySource).catch(() => undefined);
    }
  });
}

/** Repairs what a killed process or a wrong clock left behind. This runs even if the feed can't be reached. */
async function recover(ingest: Ingest, feed: SubscribedFeed, options: PullOptions): Promise<SubscribedFeed> {
  const { store, clock } = ingest;
  const isSetBack = wasSetBack(feed, clock());
  if (feed.unfinished) await resume(ingest, feed, options);
  await followCatalogue(ingest, feed, options);
  const latest = await existingFeed(store, feed.name);
  if (!isSetBack) return latest;
  // Entries with an end date may have expired early, so even the same body has to be read again.
  const changes = { digest: null, lastGoodAt: latest.lastGoodAt && Math.min(latest.lastGoodAt, clock()) };
  await store.write((session) => updateFeed(session, feed.sourceId, changes));
  return { ...latest, ...changes };
}

/**
 * The result for a feed that hasn't changed. Entries are counted again, because some may have reached their end date.
 */
async function unchanged({ store }: Ingest, feed: SubscribedFeed): Promise<Applied> {
  // A snapshot has no time limit, which matters because a feed may have millions of entries.
  const entries = feed.protects ? feed.entries : await store.snapshot((session) => countKept(session, feed.sourceId));
  return { entries, skipped: feed.skipped, changed: 0, dropped: 0 };
}

async function fetchAndApply(
  ingest: Ingest,
  feed: SubscribedFeed,
  options: PullOptions,
): Promise<Partial<Feed> & { applied?: Applied }> {
  const applied = feed.protects === 'candidates' ? await pullCertificateLog(ingest, feed, options) : undefined;
  if (applied) return { applied };
  const protocol = protocolOf(feed);
  if (protocol) return follow(ingest, feed, protocol, options);
  // Without a digest the store may not match the last body, so the request must not be conditional.
  const known = feed.digest && !options.force ? feed : undefined;
  const body = await download(urlOf(feed), { ...options, header: feed.header, known, clock: ingest.clock });
  if (!body) return {};
  const { file, header, digest, etag, lastModified } = body;
  const validators = { digest, etag, lastModified };
  try {
    if (header('content-type')?.includes('taxii+json') && !/\/objects\b/.test(urlOf(feed)))
      throw new Failure(
        `This is a TAXII server; ${isTaxii20(header('content-type')) ? SPEAKS_TAXII_20 : GIVE_COLLECTION}.`,
      );
    if (body.digest === known?.digest) return validators;
    const record = { ...validators, ...HEALTHY, lastGoodAt: ingest.clock() };
    return { ...validators, applied: await applyBody(ingest, feed, file, record, options) };
  } finally {
    await file.close();
  }
}

/**
 * Pulls several feeds. Protection feeds go first, so that protected names are never listed. A failure stops no other.
 */
export async function pullFeeds(
  ingest: Ingest,
  feeds: readonly Pick<SubscribedFeed, 'name' | 'protects'>[],
  options: PullOptions,
  onPulled: (pulled: Pulled) => void,
): Promise<void> {
  // Feeds of candidates come last, because the threat feeds may bring new campaigns to match the candidates against.
  const turnOf = ({ protects }: (typeof feeds)[number]): number => (protects === 'candidates' ? 2 : protects ? 0 : 1);
  for (const queue of [0, 1, 2].map((turn) => feeds.filter((feed) => turnOf(feed) === turn))) {
    const work = async (): Promise<void> => {
      for (let feed = queue.shift(); feed && !options.signal?.aborted; feed = queue.shift()) {
        const outcome = await pullFeed(ingest, feed.name, options).catch((error: unknown) => ({
          error: error instanceof Failure ? error.message : `An unexpected fault: ${messageOf(error)}`,
        }));
        if (!options.signal?.aborted) onPulled({ name: feed.name, ...outcome });
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  }
}
