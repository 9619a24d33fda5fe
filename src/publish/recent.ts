import type { AnyThreat } from '../contract/common.js';
import type { RecentPage } from '../contract/recent.js';
import type { Audience } from '../core/audience.js';
import { perAudience } from '../core/audience.js';
import { USUAL_KINDS } from '../core/kinds/names.js';
import type { ThreatType } from '../core/threat.js';
import { THREAT_TYPES } from '../core/threat.js';
import { DAY, SECOND } from '../core/time.js';
import type { Index } from '../replica/index/index.js';
import type { Segment } from '../replica/index/segment.js';
import type { Indexed, ThreatIndex } from '../replica/index/threat-index.js';
import type { NamedKinds } from './threat-record.js';
import { recordFor } from './threat-record.js';

export interface RecentWanted {
  limit: number;
  offset: number;
  type?: ThreatType;
  kinds?: NamedKinds;
}

/** The wanted threats in one segment of the index. */
interface Run {
  threats: ThreatIndex;
  segment: Segment;
  count: number;
  /** The times, in seconds, at which the segment's first and last threats were listed. */
  first: number;
  last: number;
}

export function recentPage(index: Index, audience: Audience, wanted: RecentWanted, now: number): RecentPage<AnyThreat> {
  const { threats, total } = newestThreats(index, audience, now - DAY, wanted);
  return {
    data: threats.map(recordFor(wanted.kinds)),
    pagination: { limit: wanted.limit, offset: wanted.offset, total },
  };
}

/**
 * Returns a page of threats, most recently listed first. A feed's first pull lists old and new entries together, so
 * threats that were listed in the same second are ordered by when they were first seen, latest first. Segments that lie
 * wholly before or after the page are skipped by using their totals.
 */
export function newestThreats(
  index: Index,
  audience: Audience,
  since: number,
  { limit, offset, type, kinds = USUAL_KINDS }: RecentWanted,
): { threats: Indexed[]; total: number } {
  const wanted = type && THREAT_TYPES.indexOf(type);
  const fits = (segment: Segment, place: number): boolean =>
    segment.has(place, audience) &&
    (segment.listedAt[place] as number) >= since &&
    (wanted === undefined || segment.types[place] === wanted);

  function countIn(segment: Segment): number {
    const counts = segment.counts[audience];
    if (segment.earliest >= since)
      return wanted === undefined ? counts.reduce((sum, each) => sum + each) : (counts[wanted] as number);
    let count = 0;
    for (let place = 0; segment.latest >= since && place < segment.size; place++) if (fits(segment, place)) count++;
    return count;
  }

  const runs = kinds
    .map((kind) => index.threats[kind])
    .flatMap((threats) =>
      threats.segments.map(
        (segment): Run => ({
          threats,
          segment,
          count: countIn(segment),
          first: secondOf(segment.earliest),
          last: secondOf(segment.latest),
        }),
      ),
    )
    .filter(({ count }) => count > 0);
  const countWhere = (isCounted: (run: Run) => boolean): number =>
    runs.reduce((sum, run) => sum + (isCounted(run) ? run.count : 0), 0);

  let toPass = offset;
  const readers = runs.flatMap((run) => {
    if (countWhere(({ first }) => first > run.last) >= offset + limit) return [];
    if (countWhere(({ last }) => last >= run.first) > offset)
      return [{ ...run, order: orderOf(run.segment, audience), at: 0 }];
    toPass -= run.count;
    return [];
  });

  const threats: Indexed[] = [];
  while (threats.length < limit) {
    let next: (typeof readers)[number] | undefined;
    for (const reader of readers) {
      const { segment, order } = reader;
      while (reader.at < order.length && !fits(segment, order[reader.at] as number)) reader.at++;
      if (reader.at === order.length) continue;
      if (
        !next ||
        compare(audience, segment, order[reader.at] as number, next.segment, next.order[next.at] as number) < 0
      )
        next = reader;
    }
    if (!next) break;
    const place = next.order[next.at++] as number;
    if (toPass-- <= 0) threats.push(next.threats.read([next.segment, place], audience));
  }
  return { threats, total: countWhere(() => true) };
}

function secondOf(time: number): number {
  return Math.floor(time / SECOND);
}

/** Less than 0 if the first of two threats is shown before the second. */
function compare(audience: Audience, a: Segment, atA: number, b: Segment, atB: number): number {
  return (
    secondOf(b.listedAt[atB] as number) - secondOf(a.listedAt[atA] as number) ||
    (b.values[audience].firstSeen[atB] as number) - (a.values[audience].firstSeen[atA] as number) ||
    b.idAt(atB) - a.idAt(atA)
  );
}

const orders = perAudience(() => new WeakMap<Segment, { version: number; order: Uint16Array }>());

/** Returns the positions of a segment's threats, in the order in which the threats are shown. */
function orderOf(segment: Segment, audience: Audience): Uint16Array {
  const known = orders[audience].get(segment);
  if (known?.version === segment.version) return known.order;
  const places: number[] = [];
  for (let place = segment.size - 1; place >= 0; place--) places.push(place);
  const order = Uint16Array.from(places.sort((a, b) => compare(audience, segment, a, segment, b)));
  orders[audience].set(segment, { version: segment.version, order });
  return order;
}
