import { distinct, groupBy } from '../core/collections.js';
import { isSoft } from '../core/hold.js';
import { DAY, floorTo } from '../core/time.js';
import { hasHintsPast, saveHints } from '../store/campaign-hints.js';
import { candidatesNamed, countCandidates } from '../store/candidates.js';
import { guardFor } from '../store/guard-rules.js';
import { findSensor } from '../store/sensors.js';
import type { Session } from '../store/store.js';
import type { Candidate } from '../store/tables/campaigns.js';
import type { Source } from '../store/tables/threats.js';
import { takeMatchIds } from '../store/watch-matches.js';
import { imitationFinder, updateWatch, watchesWith } from '../store/watches.js';
import { hintsFor } from './campaigns/hints.js';
import { type Suspect, saveMatches, suspectsIn } from './watches/matches.js';
import { watchOwnerOf } from './watches/owners.js';
import { audiencesOf, isTraceFor } from './watches/traces.js';

/** The limit is for each watch. A watch of an everyday word matches many new names, and must not fill the store. */
export const MOST_CANDIDATES_A_DAY: number = 10_000;

/** While the review queue has this many campaign hints, a name that only fits a campaign is not stored. */
const MOST_HINTS = 100_000;
/** A sensor could invent names that fit a campaign, and must not fill the review queue that the feeds also need. */
const MOST_HINTS_OF_A_SENSOR = 1000;

export type NewCandidate = Pick<Candidate, 'domain' | 'internal'>;

export interface KeptCandidates {
  /** `stored` counts this source's new names. The next two fields count those that match a watch or fit a campaign. */
  stored: number;
  watches: number;
  campaigns: number;
}

/**
 * Stores only the names that match a watch or a campaign. `crowdedOut` has the names that fit a campaign but were not
 * stored, because the review queue was full.
 */
export async function keepCandidates(
  session: Session,
  source: Source,
  given: readonly NewCandidate[],
  now: number,
): Promise<KeptCandidates & { crowdedOut: string[] }> {
  const names = distinct(given.map(({ domain }) => domain));
  const guard = await guardFor(session, names);
  const stored = (await candidatesNamed(session, names)).filter(({ sourceId }) => sourceId === source.id);
  const marked = new Set(given.flatMap(({ domain, internal }) => (internal ? domain : [])));
  await session.upsert(
    'candidates',
    stored.flatMap((row) => (!row.internal && marked.has(row.domain) ? { ...row, internal: 1 as const } : [])),
  );
  const known = new Set(stored.map(({ domain }) => domain));
  const fresh = given.filter(({ domain }) => {
    // A protected name is probably one of the brand's own domains, and not an imitation. A name with only a soft hold,
    // such as a less popular site, is kept, because the site may have been broken into.
    const hold = guard.check(domain);
    return (!hold || isSoft(hold)) && known.size < known.add(domain).size;
  });
  const fitting = await hintsFor(
    session,
    fresh.map(({ domain }) => ({ domain, since: now })),
  );
  const hints = fitting.length > 0 ? fitting.slice(0, await roomForHints(session, source)) : [];
  const suspects = await suspectsWithRoom(session, source, fresh, now);
  const watched = new Set(suspects.map(({ name }) => name));
  const wanted = new Set([...watched, ...hints.map(({ domain }) => domain)]);
  if (wanted.size > 0) {
    const number = await takeMatchIds(session, 1, now);
    const rows = fresh.flatMap(({ domain }): Candidate[] =>
      wanted.has(domain)
        ? [{ domain, sourceId: source.id, number, internal: marked.has(domain) ? 1 : 0, firstSeen: now }]
        : [],
    );
    await session.insert('candidates', rows);
    await saveHints(session, hints);
    await saveMatches(session, suspects, now);
  }
  const crowdedOut = fitting.flatMap(({ domain }) => (wanted.has(domain) ? [] : domain));
  return { stored: wanted.size, watches: watched.size, campaigns: hints.length, crowdedOut };
}

async function roomForHints(session: Session, source: Source): Promise<number> {
  if (await hasHintsPast(session, MOST_HINTS)) return 0;
  return source.kind === 'sensor'
    ? Math.max(0, MOST_HINTS_OF_A_SENSOR - (await countCandidates(session, source.id)))
    : MOST_HINTS;
}

/** Returns the candidates that imitate a watched domain, if the watch may see them and is within its daily limit. */
async function suspectsWithRoom(
  session: Session,
  source: Source,
  candidates: readonly NewCandidate[],
  now: number,
): Promise<Suspect[]> {
  const finder = await imitationFinder(session);
  const suspects = candidates.flatMap(({ domain, internal }) =>
    finder ? suspectsIn(finder, domain).map((suspect) => ({ ...suspect, internal })) : [],
  );
  if (suspects.length === 0) return [];
  const byWatched = groupBy(suspects, ({ watched }) => watched);
  const finderId = (await findSensor(session, 'sourceId', source.id))?.accountId ?? null;
  const [day, kept] = [floorTo(now, DAY), new Set<Suspect>()];
  for (const watch of await watchesWith(session, { domains: [...byWatched.keys()] })) {
    const seen = (byWatched.get(watch.domain) ?? []).filter(({ internal }) =>
      isTraceFor(watch, { kind: 'seen', source, finderId, audiences: audiencesOf(source, internal) }),
    );
    if (seen.length === 0 || !(await watchOwnerOf(session, watch.owner))) continue;
    const before = watch.day === day ? watch.dayCount : 0;
    for (const suspect of seen.slice(0, Math.max(0, MOST_CANDIDATES_A_DAY - before))) kept.add(suspect);
    await updateWatch(session, watch, { day, dayCount: before + seen.length });
  }
  return [...kept];
}
