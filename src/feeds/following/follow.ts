import { hash } from 'node:crypto';
import type { Entry } from '../../core/entry.js';
import type { Ingest } from '../../ingest/ingest.js';
import { hasObjects } from '../../store/feed-objects.js';
import type { SubscribedFeed } from '../../store/feeds.js';
import type { Feed } from '../../store/tables/feeds.js';
import { type Applied, type ApplyOptions, applyReading } from '../apply.js';
import { HEALTHY } from '../schedule.js';
import { urlOf } from '../subscriptions.js';
import { Copy } from './copy.js';
import { mispFeed } from './misp.js';
import { numberedFiles } from './numbered-files.js';
import type { Protocol, Visited } from './protocol.js';
import { taxiiCollection } from './taxii.js';

/** Returns the protocol for a feed that takes many requests, or undefined for a feed that is one file. */
export function protocolOf(feed: SubscribedFeed): Protocol | undefined {
  const { pathname } = new URL(urlOf(feed));
  return feed.protects
    ? undefined
    : [taxiiCollection, mispFeed, numberedFiles].find(({ isAt }) => isAt(pathname, feed));
}

/** Fetches all of a feed's changes before it writes any. Returns the feed's fields to save after the pull. */
export async function follow(
  ingest: Ingest,
  feed: SubscribedFeed,
  protocol: Protocol,
  options: ApplyOptions & { timeout: number },
): Promise<Partial<Feed> & { applied?: Applied }> {
  const { store, clock } = ingest;
  const url = new URL(urlOf(feed));
  // The stored copy is valid only for the settings that it was made with. It may also be missing, as backups omit it.
  const digest = hash(
    'sha256',
    `${url} ${feed.header} ${feed.ignoreTlp} ${feed.maxAge ?? protocol.usualMaxAge ?? ''}`.trim(),
  );
  const isWhole = Boolean(options.force) || feed.digest !== digest || !(await hasObjects(store, feed.sourceId));
  const copy = new Copy(ingest, feed, isWhole, options.signal);
  try {
    const notes = new Set<string>();
    const requests = { ...options, header: feed.header, known: undefined, clock, beganAt: clock() };
    const visited = await protocol.fetchChanges({ ...options, url, feed, copy, requests, notes });
    if (!copy.isWhole && copy.fetched.isEmpty) return visited.record;

    const reading = { format: protocol.format, unit: 'record', entries: entriesIn(copy, visited), notes } as const;
    const applied = await applyReading(
      ingest,
      feed,
      reading,
      { ...HEALTHY, lastGoodAt: clock() },
      { ...options, mayBeEmpty: true, usualMaxAge: protocol.usualMaxAge },
    );
    await copy.save(visited.keptOfContext ?? String);
    return { ...visited.record, digest, applied };
  } finally {
    copy.fetched.close();
  }
}

async function* entriesIn(
  copy: Copy,
  { entriesOf = ({ content }) => JSON.parse(content) }: Visited,
): AsyncGenerator<Entry[]> {
  for await (const page of copy.objects('entries')) yield page.flatMap(entriesOf);
}
