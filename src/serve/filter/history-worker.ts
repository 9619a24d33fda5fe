// The thread that keeps the history of the lookups that a node resolves. node-filter.ts starts it and talks to it.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import type { Audience } from '../../core/audience.js';
import { AUDIENCES, perAudience } from '../../core/audience.js';
import type { Campaign } from '../../core/campaigns/campaigns.js';
import { Campaigns } from '../../core/campaigns/campaigns.js';
import { messageOf } from '../../core/failure.js';
import { MirroredListings, unpackChanges } from '../../core/listings.js';
import type { Remote } from '../../core/thread-link.js';
import { linkThreads } from '../../core/thread-link.js';
import { lowerThreadPriority } from '../../core/thread-priority.js';
import { SECOND } from '../../core/time.js';
import type { ListingsFollower, LookupTaker } from '../../dns/resolver/resolver-thread.js';
import { BloomFilter } from '../../replica/index/bloom-filter.js';
import { bucketOf } from '../../sensor/history/pairs.js';
import { localSite } from '../../sensor/site.js';
import type { NewBlockedLookup } from '../../store/activity.js';
import type { SiteIntake } from './server-site.js';
import { ServerSite } from './server-site.js';
import type { SharedListings, SiteRules } from './server-site-list.js';
import type { UnlistedFollower } from './unlisted-feed.js';

export interface HistoryWorkerData {
  directory: string;
  homeNets: readonly string[];
  lookupsPort: MessagePort;
}

export interface HistoryFunctions extends ListingsFollower, UnlistedFollower {
  changeSites(changed: SiteRules[], removed: string[], cursor: string): void;
  setCampaigns(audience: Audience, campaigns: readonly Campaign[]): void;
  close(): Promise<void>;
}

export interface HistoryOwner {
  say(message: string): void;
  /**
   * Does nothing. Calls arrive in order, so awaiting this one waits for everything that the serving thread sent
   * earlier.
   */
  roundTrip(): void;
}

const ACTIVITY_INTERVAL = 500;
/** In each interval, the histories are searched for unlisted names for about this many milliseconds. */
const SEARCH_TURN = 50;

/**
 * How long a shutdown waits for a profile's agent to read its queued lookups. With a full disk, it would never finish.
 */
const LONGEST_DRAIN: number = 10 * SECOND;

lowerThreadPriority();

const { directory, homeNets, lookupsPort } = workerData as HistoryWorkerData;
const shared: SharedListings = {
  listings: new MirroredListings(AUDIENCES.length),
  cursor: '',
  campaigns: perAudience(() => Campaigns.NONE),
};
const site = localSite(homeNets, Date.now, (message) => void owner.say(message));
const room = { used: 0 };
const rulesById = new Map<string, SiteRules>();
const sites = new Map<string, ServerSite>();
let unlistedNames = new BloomFilter();
let checkName: 'not asked' | 'asked' | 'saved' = 'not asked';
const siteParts = {
  ...{ shared, site, room },
  mayBeUnlisted: (name: string): boolean => unlistedNames.mayHave(name),
  onCheckName(): void {
    if (checkName === 'not asked') checkName = 'asked';
  },
};

/** A profile's agent starts with its first lookups, so that profiles that never use the resolver cost nothing. */
function siteFor(id: string): ServerSite | undefined {
  const rules = rulesById.get(id);
  if (rules && !sites.has(id))
    sites.set(id, new ServerSite(rules, { ...siteParts, directory: join(directory, id), intake: owner }));
  return sites.get(id);
}

async function saveActivity(): Promise<void> {
  const blocked = [...sites].map(([id, own]): [string, NewBlockedLookup[]] => [id, own.takeBlocked()]);
  const some = blocked.filter(([, lookups]) => lookups.length > 0);
  // A failure is ignored, because this only feeds the Activity page. The alerts for these blocks are safe in the spool.
  if (some.length > 0) await owner.saveActivity(some).catch(() => undefined);
  for (const [id, own] of [...sites]) await own.unlisted.saveWith((lookups) => owner.saveAsked(id, lookups));
  if (checkName === 'asked')
    checkName = await owner.saveCheckNameBlocked().then(
      () => 'saved' as const,
      () => 'asked' as const,
    );
}

function searchHistories(): void {
  const until = site.monotonic() + SEARCH_TURN;
  for (const { unlisted } of sites.values()) {
    try {
      while (site.monotonic() < until && unlisted.searchSome());
    } catch (error) {
      site.warn(`A history can't be searched for held names: ${messageOf(error)}`);
    }
  }
}

const functions: HistoryFunctions = {
  clearUnlisted(): void {
    unlistedNames = new BloomFilter();
  },
  addUnlisted(names): void {
    unlistedNames.addAll(names);
    const [added, buckets] = [new Set(names), new Set(names.map(bucketOf))];
    for (const { unlisted } of sites.values()) unlisted.searchFor(added, buckets);
  },
  beginListings: () => shared.listings.begin(),
  changeListings(packed): void {
    const changes = unpackChanges(packed);
    shared.listings.apply(changes);
    // The history is searched a whole bucket at a time, so one name for each bucket is enough. That keeps a large
    // import cheap for each profile.
    const listed = new Map(changes.filter(({ grade }) => grade > 0).map(({ value }) => [bucketOf(value), value]));
    for (const { list } of sites.values()) for (const name of listed.values()) list.onListed(name);
  },
  endListings(): void {
    shared.listings.end();
    for (const { list } of sites.values()) list.onListed();
  },
  changeSites(changed, removed, cursor): void {
    shared.cursor = cursor;
    for (const id of removed) {
      sites
        .get(id)
        ?.remove()
        .catch((error: unknown) => site.warn(messageOf(error)));
      for (const known of [sites, rulesById]) known.delete(id);
    }
    for (const rules of changed) {
      rulesById.set(rules.id, rules);
      if (rules.isHome || existsSync(join(directory, rules.id))) siteFor(rules.id);
      sites.get(rules.id)?.follow(rules);
    }
  },
  setCampaigns(audience, campaigns): void {
    shared.campaigns[audience] = new Campaigns(campaigns);
  },
  async close(): Promise<void> {
    await Promise.all([...sites.values()].map((own) => own.lookups.emptied(LONGEST_DRAIN).then(() => own.stop())));
    await saveActivity();
  },
};

const owner: Remote<SiteIntake & HistoryOwner> = linkThreads(parentPort as MessagePort, functions);
linkThreads(lookupsPort, {
  async takeLookups(lines): Promise<void> {
    // Lookups and profiles arrive on different message ports, so a new profile's lookups can arrive before the profile.
    if (lines.some(([id]) => !rulesById.has(id))) await owner.roundTrip();
    for (const [id, text] of lines) siteFor(id)?.lookups.add(text);
  },
} satisfies LookupTaker);

function saveActivitySoon(): void {
  setTimeout(() => {
    searchHistories();
    void saveActivity().then(saveActivitySoon);
  }, ACTIVITY_INTERVAL);
}
saveActivitySoon();
