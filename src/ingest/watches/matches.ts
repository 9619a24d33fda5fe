import { isFor } from '../../core/audience.js';
import { distinct, groupBy } from '../../core/collections.js';
import { isWithin, siteOf } from '../../core/domain.js';
import { kindOf } from '../../core/kinds/index.js';
import { partsOfUrl } from '../../core/url.js';
import type { Imitation, ImitationFinder } from '../../core/watches/imitations.js';
import type { Session } from '../../store/store.js';
import type { MatchedUrl, WatchMatch } from '../../store/tables/watches.js';
import { activeThreats } from '../../store/threats.js';
import { deleteMatches, deleteUrls, matchesNamed, takeMatchIds, urlsOfMatches } from '../../store/watch-matches.js';
import { imitationFinder, watchesWith } from '../../store/watches.js';
import { isTraceFor, tracesOf } from './traces.js';

/** The most URLs that are kept for one matched host. A takedown needs a few, and a host can have a hundred thousand. */
const MOST_URLS = 100;

/**
 * A stored value that imitates a watched domain. `name` is the value's host, or the whole URL if the brand appears only
 * in the URL's path.
 */
export interface Suspect extends Imitation {
  value: string;
  name: string;
}

export function suspectsIn(finder: ImitationFinder, value: string): Suspect[] {
  const kind = kindOf(value);
  const host = kind.nameOf(value);
  const byHost = host ? finder.inName(host).map((found) => ({ ...found, value, name: host })) : [];
  if (kind.name !== 'url') return byHost;
  const byPath = finder
    .inPath(partsOfUrl(value).path)
    .filter(
      ({ watched }) => !(host && isWithin(host, siteOf(watched))) && !byHost.some((own) => own.watched === watched),
    );
  return [...byHost, ...byPath.map((found) => ({ ...found, value, name: value }))];
}

/** Records a match for each of these stored values that imitates a watched domain, if the watch's owner may see it. */
export async function noteMatches(session: Session, values: readonly string[], now: number): Promise<void> {
  const finder = values.length > 0 ? await imitationFinder(session) : undefined;
  if (finder)
    await saveMatches(
      session,
      values.flatMap((value) => suspectsIn(finder, value)),
      now,
    );
}

/**
 * A watch has one match for each name, however often the name is reported. When a matched name is first listed, its
 * match is replaced with a new one, because the owner can then ask for a takedown.
 */
export async function saveMatches(session: Session, suspects: readonly Suspect[], now: number): Promise<void> {
  if (suspects.length === 0) return;
  const names = distinct(suspects.map(({ name }) => name));
  await saveUrls(session, names, suspects);
  const watches = groupBy(
    await watchesWith(session, { domains: distinct(suspects.map(({ watched }) => watched)) }),
    ({ domain }) => domain,
  );
  const keyOf = (owner: string, watched: string, name: string): string => `${owner} ${watched} ${name}`;
  const stored = new Map(
    (await matchesNamed(session, names)).map((match) => [keyOf(match.owner, match.watched, match.name), match]),
  );
  const known = new Set([...stored].flatMap(([key, { wasListed }]) => (wasListed ? key : [])));
  const wanted = suspects.flatMap((suspect) =>
    (watches.get(suspect.watched) ?? []).flatMap((watch) =>
      known.size < known.add(keyOf(watch.owner, watch.domain, suspect.name)).size ? { watch, suspect } : [],
    ),
  );
  if (wanted.length === 0) return;

  const traces = await tracesOf(session, distinct(wanted.map(({ suspect }) => suspect.name)));
  const found = wanted.flatMap(({ watch, suspect: { watched, name, reason } }): Omit<WatchMatch, 'id'>[] => {
    const seen = traces.get(name)?.filter((trace) => isTraceFor(watch, trace)) ?? [];
    const listings = seen.filter(({ kind }) => kind === 'listed');
    const news = stored.has(keyOf(watch.owner, watched, name)) ? listings : seen;
    if (news.length === 0) return [];
    const isQuiet = (listings.length > 0 ? listings : seen).every((trace) => trace.isAfter(watch)) ? 0 : 1;
    const wasListed = listings.length > 0 ? 1 : 0;
    return [{ owner: watch.owner, watched, name, reason, isQuiet, wasListed, createdAt: now }];
  });
  if (found.length === 0) return;
  const outdated = found.flatMap(({ owner, watched, name }) => stored.get(keyOf(owner, watched, name)) ?? []);
  if (outdated.length > 0) await deleteMatches(session, outdated);
  const first = await takeMatchIds(session, found.length, now);
  await session.insert(
    'watchMatches',
    found.map((match, at) => ({ id: first + at, ...match })),
  );
}

async function saveUrls(session: Session, names: readonly string[], suspects: readonly Suspect[]): Promise<void> {
  const urls = suspects.flatMap(({ name, value }): MatchedUrl[] => (value === name ? [] : [{ name, url: value }]));
  if (urls.length === 0) return;
  const stored = await urlsOfMatches(session, names);
  const known = new Set(stored.map(({ url }) => url));
  const fresh = urls.filter(({ url }) => known.size < known.add(url).size);
  const byName = [...groupBy([...stored, ...fresh], ({ name }) => name).values()];
  // If a host has too many URLs, the publicly listed URLs are kept first. Otherwise internal and ended URLs could crowd
  // out the public ones.
  const crowded = byName.filter((own) => own.length > MOST_URLS);
  const listings = await activeThreats(
    session,
    crowded.flatMap((own) => own.map(({ url }) => url)),
  );
  const shared = new Set(listings.flatMap(({ value, audiences }) => (isFor(audiences, 'public') ? value : [])));
  const surplus = new Set(
    crowded.flatMap((own) =>
      own.sort((a, b) => Number(shared.has(b.url)) - Number(shared.has(a.url))).slice(MOST_URLS),
    ),
  );
  await deleteUrls(
    session,
    stored.filter((row) => surplus.has(row)),
  );
  await session.insert(
    'matchedUrls',
    fresh.filter((row) => !surplus.has(row)),
  );
}
