import { Failure } from '../core/failure.js';
import type { Oversight } from '../core/progress.js';
import type { Ingest } from '../ingest/ingest.js';
import { settleSource } from '../ingest/sources.js';
import { updateFeed } from '../store/feeds.js';
import { unsettleSource } from '../store/sources.js';
import type { Feed } from '../store/tables/feeds.js';
import type { Source } from '../store/tables/threats.js';
import { confidenceOf } from './catalogue.js';
import { entryOf, existingFeed, ownerCopying, refuseInternalLabels, type Subscription } from './subscriptions.js';

/** A confidence of null resets the feed to the catalogue's confidence, or else to the policy's default. */
export type FeedChanges = Partial<Omit<Subscription, 'name' | 'entry' | 'protects' | 'label' | 'confidence'>> & {
  confidence?: number | null;
};

function given<Fields extends object>(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;
}

const READING = ['url', 'type', 'header', 'encoding', 'columnName', 'recentOnly', 'ignoreTlp', 'maxAge'] as const;

/** Whether two states of a feed differ in how it is fetched or read. */
export function isReadOtherwise(before: Feed, after: Feed): boolean {
  return READING.some((field) => before[field] !== after[field]);
}

/** Changes a feed's settings and keeps its evidence. A change to how it is fetched or read makes a pull due at once. */
export async function changeFeed(
  ingest: Ingest,
  name: string,
  changes: FeedChanges,
  oversight: Oversight,
): Promise<void> {
  const { url, type, header, encoding, column, recentOnly, ignoreTlp, interval, confidence, copies, restricted } =
    changes;
  const sourceId = await ingest.transactions.run(async ({ session, now }) => {
    const feed = await existingFeed(session, name);
    const isRestricted = restricted || feed.restricted === 1;
    if (isRestricted && changes.audience === 'public')
      throw new Failure(`${name} may not be republished, so it is always internal.`);
    refuseInternalLabels(feed, isRestricted ? 'internal' : changes.audience);
    const entry = entryOf(feed);
    if (copies && entry) throw new Failure(`The catalogue says which feeds ${name} copies.`);

    const reading = given<Partial<Feed>>({
      url,
      type,
      header,
      encoding,
      columnName: column,
      recentOnly,
      maxAge: changes.maxAge,
      ignoreTlp: ignoreTlp === undefined ? undefined : ignoreTlp ? 1 : 0,
    });
    const isRead = isReadOtherwise(feed, { ...feed, ...reading });
    const nextPullAt = isRead ? now : Math.min(feed.nextPullAt, now + (interval ?? feed.interval));
    await updateFeed(session, feed.sourceId, {
      ...reading,
      ...given({ interval, confidence }),
      ...(isRead && { digest: null }),
      // A certificate log's position means nothing at another address.
      ...(feed.protects === 'candidates' && url && url !== feed.url && { position: null }),
      nextPullAt,
    });

    const judging = given<Partial<Source>>({
      audience: isRestricted ? 'internal' : changes.audience,
      restricted: isRestricted ? 1 : 0,
      feedConfidence: confidence === null && entry ? confidenceOf(entry) : confidence,
      owner: copies && (await ownerCopying(session, `source:${feed.sourceId}`, copies)),
    });
    if (Object.entries(judging).some(([field, value]) => feed[field as keyof Source] !== value))
      await unsettleSource(session, feed.sourceId, judging);
    return feed.sourceId;
  });
  await settleSource(ingest, sourceId, oversight);
}
