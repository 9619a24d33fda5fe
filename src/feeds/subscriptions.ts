import type { Audience } from '../core/audience.js';
import { distinct } from '../core/collections.js';
import { Failure, Missing } from '../core/failure.js';
import type { Oversight } from '../core/progress.js';
import { excerpt } from '../core/text.js';
import type { Ingest } from '../ingest/ingest.js';
import { createSource, settleSource, type Withdrawn, withdrawSource } from '../ingest/sources.js';
import { sweepGuard } from '../ingest/sweep.js';
import type { Transaction } from '../ingest/transaction.js';
import { findFeed, type SubscribedFeed, updateFeed } from '../store/feeds.js';
import { findSource, unsettleSource, updateSource } from '../store/sources.js';
import type { Session } from '../store/store.js';
import type { Feed } from '../store/tables/feeds.js';
import {
  BUNDLES,
  CATALOGUE,
  type CatalogueFeed,
  catalogueFeed,
  confidenceOf,
  isRestrictedUrl,
  ownerOf,
} from './catalogue.js';
import { HEALTHY } from './schedule.js';

export const KEY_PLACE = '/KEY/';

export interface Subscription
  extends Pick<Feed, 'url' | 'type' | 'interval' | 'header' | 'protects' | 'label' | 'recentOnly'> {
  name: string;
  /** The feed may not be republished, so its audience is always internal. */
  restricted: boolean;
  audience?: Audience;
  encoding?: string;
  column?: string;
  confidence?: number;
  /** The names of the feeds that this feed copies names from. */
  copies?: readonly string[];
  ignoreTlp?: boolean;
  maxAge?: number;
  entry?: CatalogueFeed;
}

/** Some feeds may not be republished, and their terms have not been accepted. */
export class TermsNeeded extends Failure {
  readonly terms: string[];

  constructor(feeds: readonly Pick<Subscription, 'name' | 'entry'>[]) {
    super(
      `The terms of ${feeds.map(({ name }) => name).join(', ')} were not accepted; it needs --accept-terms (accept_terms).`,
    );
    this.terms = feeds.map(
      ({ name, entry }) => `The terms of ${name}: ${entry?.terms ?? "its publisher's own, which forbid republishing"}`,
    );
  }
}

export interface SubscribeOptions {
  /** How long the server should leave the first pull to the caller. */
  delay?: number;
}

/** Returns the catalogue's feed with this name, or the feeds of the bundle with this name. Protection comes first. */
export function chooseFromCatalogue(name: string): CatalogueFeed[] {
  const chosen = CATALOGUE.filter(
    (feed) => feed.name === name || (Object.hasOwn(BUNDLES, name) && BUNDLES[name]?.(feed)),
  );
  if (chosen.length > 0) return chosen;
  throw new Missing(`The catalogue has no feed "${excerpt(name)}"; "reefbell feeds catalogue" shows what it has.`);
}

/** Only a mirror's URL is stored. Otherwise the catalogue's URL is used, so an upgrade can follow a feed that moved. */
export function subscriptionTo(entry: CatalogueFeed, mirror: string | undefined): Subscription {
  const { name, interval, type = null, protects = null, label = null } = entry;
  const url = mirror ? `${mirror}/${name}` : null;
  return {
    name,
    url,
    type,
    interval,
    protects,
    label,
    header: null,
    recentOnly: entry.recentOnly ? 1 : 0,
    restricted: entry.use === 'restricted',
    entry,
  };
}

/** Checks the name and address of a feed that isn't in the catalogue. */
export function ownFeed(name: string, address: string): Pick<Subscription, 'name' | 'url' | 'restricted'> {
  if (!/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u.test(name) || name === 'recommended') {
    throw new Failure(
      'A feed\'s name is up to 64 letters, digits, dots, hyphens and underscores, and not "recommended".',
    );
  }
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new Failure('A feed\'s address starts with http:// or https://; for a file, use "reefbell import".');
  }
  return { name, url: url.href, restricted: isRestrictedUrl(url.href) };
}

export function entryOf(feed: SubscribedFeed): CatalogueFeed | undefined {
  return feed.publicName === 'operator' ? undefined : catalogueFeed(feed.publicName);
}

export function urlOf(feed: SubscribedFeed): string {
  const url = feed.url ?? entryOf(feed)?.url;
  if (url && (feed.url || !url.includes(KEY_PLACE))) return url;
  if (url) {
    const key = /^auth-key: ?(.+)/i.exec(feed.header ?? '')?.[1];
    if (key) return url.replace(KEY_PLACE, `/${encodeURIComponent(key)}/`);
    throw new Failure(`It needs its publisher's key; give one with "reefbell feeds set ${feed.name} --key KEY".`);
  }
  throw new Failure(`It is no longer in the catalogue; remove it with "reefbell feeds remove ${feed.name}".`);
}

/** Adds feeds in one transaction, so that the scheduler never sees threat feeds without their protection feeds. */
export async function subscribe(
  ingest: Ingest,
  subscriptions: readonly Subscription[],
  options: SubscribeOptions = {},
): Promise<void> {
  if (subscriptions.length === 0) return;
  await ingest.transactions.run(async (transaction) => {
    for (const subscription of subscriptions) await addFeed(transaction, subscription, options);
  });
}

/** Adds one feed. If a catalogue feed is already subscribed, only its URL and header are updated. */
async function addFeed(
  transaction: Transaction,
  {
    name,
    restricted,
    entry,
    audience,
    encoding,
    column,
    confidence,
    copies,
    ignoreTlp,
    maxAge,
    ...settings
  }: Subscription,
  options: SubscribeOptions,
): Promise<void> {
  const { session, now } = transaction;
  if (restricted && audience === 'public')
    throw new Failure(`${name} may not be republished, so it is always internal; leave out --audience.`);

  refuseInternalLabels(settings, restricted ? 'internal' : audience);
  const existing = await findFeed(session, name);
  if (existing && entry && entryOf(existing)) {
    await updateFeed(session, existing.sourceId, {
      url: settings.url ?? existing.url,
      header: settings.header ?? existing.header,
    });
    return;
  }
  if (await findSource(session, name)) {
    throw new Failure(`A source named "${excerpt(name)}" exists already; choose another name, or remove it first.`);
  }
  const publicName = entry ? name : 'operator';
  const standing = entry?.open ? 'member' : 'operator';
  const { id } = await createSource(transaction, {
    ...(entry && { owner: ownerOf(entry) }),
    feedConfidence: confidence ?? (entry ? confidenceOf(entry) : null),
    name,
    kind: 'feed',
    publicName,
    standing,
    audience,
    restricted: restricted ? 1 : 0,
  });
  if (copies) await updateSource(session, id, { owner: await ownerCopying(session, `source:${id}`, copies) });
  const reading = {
    encoding: encoding ?? null,
    columnName: column ?? null,
    confidence: confidence ?? null,
    ignoreTlp: ignoreTlp ? 1 : 0,
    maxAge: maxAge ?? null,
  } as const;
  const validators = { etag: null, lastModified: null, digest: null, position: null };
  const history = {
    lastGoodAt: null,
    ...HEALTHY,
    entries: 0,
    held: 0,
    allowed: 0,
    uniqueNames: 0,
    isCounted: 0 as const,
    blocks: 0,
    skipped: 0,
  };
  const work = { nextPullAt: now + (options.delay ?? 0), scheduledAt: now, pullId: null, unfinished: null };
  await session.upsert('feeds', [{ sourceId: id, ...settings, ...reading, ...validators, ...history, ...work }]);
}

export function refuseInternalLabels(
  feed: Pick<Feed, 'label' | 'protects'> | undefined,
  audience: Audience | undefined,
): void {
  if (audience === 'internal' && (feed?.label || feed?.protects === 'network'))
    throw new Failure(
      "Every caller sees an address's labels and network, so a feed that gives those can't be internal.",
    );
}

/**
 * Joins a feed's own owner with the owners of the feeds that it copies, so that they don't count as separate sources.
 */
export async function ownerCopying(session: Session, own: string, copies: readonly string[]): Promise<string> {
  const owners = [own];
  for (const name of copies) {
    const entry = catalogueFeed(name);
    const owner = (await findSource(session, name))?.owner ?? (entry && ownerOf(entry));
    if (!owner)
      throw new Missing(`There is no source "${excerpt(name)}" to copy from; "reefbell sources list" shows them.`);
    owners.push(...owner.split(' '));
  }
  return distinct(owners).join(' ');
}

/** Gives a catalogue feed the confidence and the owners that this release knows for it. */
export async function followCatalogue(ingest: Ingest, feed: SubscribedFeed, oversight: Oversight): Promise<void> {
  const entry = entryOf(feed);
  if (!entry || feed.protects) return;
  const known = { owner: ownerOf(entry), feedConfidence: feed.confidence ?? confidenceOf(entry) };
  if (feed.owner === known.owner && feed.feedConfidence === known.feedConfidence) return;
  await ingest.store.write((session) => unsettleSource(session, feed.sourceId, known));
  await settleSource(ingest, feed.sourceId, oversight);
}

export async function existingFeed(session: Session, name: string): Promise<SubscribedFeed> {
  const feed = await findFeed(session, name);
  if (feed) return feed;
  throw new Missing(`There is no feed "${excerpt(name)}"; "reefbell feeds list" shows them.`);
}

export async function unsubscribe(ingest: Ingest, name: string, oversight: Oversight = {}): Promise<Withdrawn> {
  const feed = await existingFeed(ingest.store, name);
  const withdrawn = await withdrawSource(ingest, feed, oversight);
  if (feed.protects) await sweepGuard(ingest);
  return withdrawn;
}
