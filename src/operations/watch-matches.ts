import type { MatchRecord } from '../contract/admin/watches.js';
import { distinct } from '../core/collections.js';
import { lineageOf } from '../core/domain.js';
import { kindOf } from '../core/kinds/index.js';
import { isoTime } from '../core/time.js';
import { listedAmong } from '../ingest/campaigns/hints.js';
import { isTraceFor, type Trace, tracesOf } from '../ingest/watches/traces.js';
import { OPERATOR } from '../store/alerts.js';
import type { Session } from '../store/store.js';
import type { WatchMatch } from '../store/tables/watches.js';
import { type MatchFilter, matchesFrom } from '../store/watch-matches.js';
import { ownNamesOf, type WatchOwner, watchesWith } from '../store/watches.js';

// Reads a watch's matches as their owner may see them now. The API, the dashboard, mail and webhooks all use this file.

const READ_AT_ONCE = 100;
/** Hidden matches are skipped. To bound the work, one page makes at most this many extra reads to get past them. */
const SPARE_READS = 5;

export interface ShownMatch extends WatchMatch {
  traces: Trace[];
  isListed: boolean;
  /** The owner has marked the name, or a parent of the name, as its own. */
  isOwn: boolean;
}

/**
 * Leaves out a match if the owner may no longer see any of its evidence, or if it is under a domain that the owner
 * watches.
 */
export async function shownAmong(
  session: Session,
  watcher: WatchOwner,
  matches: readonly WatchMatch[],
): Promise<ShownMatch[]> {
  if (matches.length === 0) return [];
  const names = distinct(matches.map(({ name }) => name));
  const hostsOf = (name: string): string[] => lineageOf(kindOf(name).nameOf(name) ?? '');
  const traces = await tracesOf(session, names);
  const listed = await listedAmong(
    session,
    names.filter((name) => kindOf(name).name === 'domain'),
    watcher.audience,
  );
  const marked = new Set(await ownNamesOf(session, watcher.owner));
  const watched = new Set(
    (await watchesWith(session, { owner: watcher.owner, domains: distinct(names.flatMap(hostsOf)) })).map(
      ({ domain }) => domain,
    ),
  );
  return matches.flatMap((match) => {
    const own = traces.get(match.name)?.filter((trace) => isTraceFor(watcher, trace)) ?? [];
    const hosts = hostsOf(match.name);
    if (own.length === 0 || hosts.some((host) => watched.has(host))) return [];
    const isListed = listed.has(match.name) || own.some(({ kind }) => kind === 'listed');
    return { ...match, traces: own, isListed, isOwn: hosts.some((host) => marked.has(host)) };
  });
}

/** `upTo` is the id of the last match that was looked at, which is where the next page starts. */
export async function pageOfMatches(
  session: Session,
  watcher: WatchOwner,
  filter: Omit<MatchFilter, 'owner'>,
  limit: number,
): Promise<{ matches: ShownMatch[]; upTo: number; more: boolean }> {
  const matches: ShownMatch[] = [];
  let upTo = filter.from;
  for (let reads = 0; reads < limit / READ_AT_ONCE + SPARE_READS; reads++) {
    const rows = await matchesFrom(session, { ...filter, owner: watcher.owner, from: upTo }, READ_AT_ONCE);
    for (const match of await shownAmong(session, watcher, rows)) {
      if (match.isOwn) continue;
      if (matches.length === limit) return { matches, upTo: matches.at(-1)?.id ?? upTo, more: true };
      matches.push(match);
    }
    upTo = rows.at(-1)?.id ?? upTo;
    if (rows.length < READ_AT_ONCE) return { matches, upTo, more: false };
  }
  return { matches, upTo, more: true };
}

/** A customer knows a source by its public name, unless the source is one of the customer's own sensors. */
export function sourceNameFor({ owner }: WatchOwner, { source, finderId }: Trace): string {
  return owner === OPERATOR || finderId === owner ? source.name : source.publicName;
}

export function matchRecord(watcher: WatchOwner, { name, watched, reason, isListed, traces }: ShownMatch): MatchRecord {
  const [first] = traces as [Trace];
  const kind = kindOf(name);
  return {
    domain: kind.nameOf(name) ?? kind.addressOf(name) ?? name,
    ...(kind.name === 'url' && { url: name }),
    watched,
    reason,
    listed: isListed,
    source: sourceNameFor(watcher, first),
    first_seen: isoTime(first.firstSeen),
  };
}

/** One line about a match, for mail and chat. The caller defangs the line. */
export function describeMatch({ name, watched, reason, isListed }: ShownMatch): string {
  return `${name} looks like ${watched}: it has ${reason}. It is ${isListed ? 'listed' : 'not listed'}.`;
}
