import { Failure } from '../core/failure.js';
import type { Oversight } from '../core/progress.js';
import { excerpt } from '../core/text.js';
import type { Ledger, Step } from '../ingest/transaction.js';
import { createSource, type Withdrawn, withdrawSource } from '../ingest/sources.js';
import { sweepGuard } from '../ingest/sweep.js';
import { findFeed, restrictedSources, type SubscribedFeed, updateFeed } from '../store/feeds.js';
import { isLeased } from '../store/leases.js';
import { findSource } from '../store/sources.js';
import type { Session } from '../store/store.js';
import type { Feed, State } from '../store/tables.js';
import { CATALOGUE, type CatalogueFeed, catalogueFeed, isRestrictedUrl } from './catalogue.js';

/** Held by every server that is not private, for as long as it runs. */
export const PUBLIC_SERVER_LEASE = 'public server';

export interface Subscription extends Pick<Feed, 'url' | 'type' | 'interval' | 'header' | 'protects' | 'recentOnly'> {
  name: string;
  /** May not be republished. */
  restricted: boolean;
  entry?: CatalogueFeed;
}

export interface SubscribeOptions {
  /** The operator says that the service runs with --private. */
  private?: boolean;
  /** How long the server should leave the first pull to the caller. */
  delay?: number;
}

/** The catalogue's feeds for one of their names, or for `recommended`. Protection comes first. */
export function chooseFromCatalogue(name: string): CatalogueFeed[] {
  const chosen = CATALOGUE.filter((feed) => feed.name === name || (name === 'recommended' && feed.use === name));
  if (chosen.length > 0) return chosen;
  throw new Failure(`The catalogue has no feed "${excerpt(name)}"; "reefbell feeds catalogue" shows what it has.`);
}

/** Its address is kept only if it is a mirror's, so that an upgrade can follow a feed that has moved. */
export function subscriptionTo(entry: CatalogueFeed, mirror: string | undefined): Subscription {
  const { name, interval, type = null, protects = null } = entry;
  const url = mirror ? `${mirror}/${name}` : null;
  return {
    name,
    url,
    type,
    interval,
    protects,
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
  if (url) return url;
  throw new Failure(`It is no longer in the catalogue; remove it with "reefbell feeds remove ${feed.name}".`);
}

/** Adds feeds all at once, so that the scheduler never sees threats without their protection. */
export async function subscribe(
  ledger: Ledger,
  subscriptions: readonly Subscription[],
  options: SubscribeOptions = {},
): Promise<void> {
  if (subscriptions.length === 0) return;
  await ledger.write(async (step) => {
    for (const subscription of subscriptions) await addFeed(step, subscription, options);
  });
}

/** A catalogue feed that is already on only takes a new address or header. */
async function addFeed(
  step: Step,
  { name, restricted, entry, ...settings }: Subscription,
  options: SubscribeOptions,
): Promise<void> {
  const { session, now } = step;
  if (restricted) await requirePrivate(session, step.state, name, Boolean(options.private), now);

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
  const { id } = await createSource(step, { name, kind: 'feed', publicName, standing, restricted: restricted ? 1 : 0 });
  const validators = { etag: null, lastModified: null, digest: null, reportsDigest: null };
  const history = { lastGoodAt: null, lastError: null, failures: 0, entries: 0, skipped: 0 };
  await session.upsert('feeds', [
    { sourceId: id, ...settings, ...validators, ...history, nextPullAt: now + (options.delay ?? 0) },
  ]);
}

export async function existingFeed(session: Session, name: string): Promise<SubscribedFeed> {
  const feed = await findFeed(session, name);
  if (feed) return feed;
  throw new Failure(`There is no feed "${excerpt(name)}"; "reefbell feeds list" shows them.`);
}

export async function unsubscribe(ledger: Ledger, name: string, oversight: Oversight = {}): Promise<Withdrawn> {
  const feed = await existingFeed(ledger.store, name);
  const withdrawn = await withdrawSource(ledger, feed, oversight);
  if (feed.protects) await sweepGuard(ledger);
  return withdrawn;
}

/** Makes a feed due, for the scheduler's next turn. */
export async function pullSoon({ store, clock }: Ledger, name: string): Promise<void> {
  const { sourceId } = await existingFeed(store, name);
  await store.write((session) => updateFeed(session, sourceId, { nextPullAt: clock() }));
}

async function requirePrivate(
  session: Session,
  state: State,
  name: string,
  declared: boolean,
  now: number,
): Promise<void> {
  if (await isLeased(session, PUBLIC_SERVER_LEASE, now)) {
    throw new Failure(
      `${name} may not be republished, and a public server is running; restart it with --private first.`,
    );
  }
  if (!declared && !state.servedPrivately) {
    throw new Failure(
      `${name} may not be republished, so it needs private mode; add --private, here and to "reefbell serve".`,
    );
  }
}

/** A public service would republish them. */
export async function refuseIfRestricted(session: Session): Promise<void> {
  const names = await restrictedSources(session);
  if (names.length === 0) return;
  const remedy = `serve with --private, or run "reefbell feeds remove ${names[0]}"`;
  throw new Failure(`The service can't be public, because ${names.join(' and ')} may not be republished; ${remedy}.`);
}
