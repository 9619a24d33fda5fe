import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { addressAt, nameAt, urlAt } from '../names.js';

interface Shape {
  size: number;
  /** Entries that each pull finds replaced. */
  churn: number;
  entry: (index: number) => string;
}

export const FEEDS = {
  names: { size: 50_000, churn: 200, entry: (index) => nameAt(index, 'feed') },
  urls: { size: 5000, churn: 50, entry: urlAt },
  addresses: { size: 5000, churn: 50, entry: addressAt },
} satisfies Record<string, Shape>;

export type FeedName = keyof typeof FEEDS;

/** Serves feeds of constant size on loopback. At each `turn`, their oldest entries give way to new ones. */
export class ChurningFeeds {
  private turns = 0;
  /** Making a whole feed for each pull would hold up the soak's own DNS queries until they time out. */
  private readonly current = new Map<FeedName, string[]>();
  private readonly server = createServer((request, response) =>
    response.end(`${this.entries(request.url?.slice(1) as FeedName).join('\n')}\n`),
  );

  /** `share` shrinks the feeds, but not their churn. */
  constructor(share: number = 1) {
    for (const [feed, { size, entry }] of Object.entries(FEEDS))
      this.current.set(
        feed as FeedName,
        Array.from({ length: size * share }, (_, index) => entry(index)),
      );
  }

  async listen(): Promise<string> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  turn(): void {
    for (const [feed, entries] of this.current) {
      const { churn, entry } = FEEDS[feed];
      const next = this.turns * churn + entries.length;
      entries.splice(0, churn);
      entries.push(...Array.from({ length: churn }, (_, offset) => entry(next + offset)));
    }
    this.turns++;
  }

  entries(feed: FeedName): readonly string[] {
    return this.current.get(feed) ?? [];
  }

  dropped(feed: FeedName): string[] {
    const { churn, entry } = FEEDS[feed];
    return Array.from({ length: this.turns * churn }, (_, index) => entry(index));
  }

  /** One of 200 entries from the middle of the feed, which no pull in progress can be adding or dropping. */
  listed(feed: FeedName): string {
    const { size, churn, entry } = FEEDS[feed];
    return entry(this.turns * churn + size / 2 + Math.floor(Math.random() * 200));
  }

  close(): void {
    this.server.close().closeAllConnections();
  }
}
