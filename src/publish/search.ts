import { setImmediate as nextTurn } from 'node:timers/promises';
import type { AnyThreat } from '../contract/common.js';
import type { ThreatWithContext } from '../contract/search.js';
import { contextOf } from '../core/basis.js';
import { isSameFamily, tagKey } from '../core/context.js';
import { Abandoned } from '../core/failure.js';
import { KINDS } from '../core/kinds/index.js';
import type { Kind } from '../core/kinds/kind.js';
import type { KindName } from '../core/kinds/names.js';
import { USUAL_KINDS } from '../core/kinds/names.js';
import { THREAT_TYPES, type ThreatType } from '../core/threat.js';
import type { Labels } from '../replica/index/descriptions.js';
import type { Indexed } from '../replica/index/threat-index.js';
import { placeFilter } from './place-filter.js';
import { type Scope, shownBasis } from './scope.js';
import type { NamedKinds } from './threat-record.js';
import { recordFor } from './threat-record.js';

/** How many rows a search reads before it lets other requests run. */
const AT_ONCE = 200;

export interface Search {
  kinds?: NamedKinds;
  /** Only threats at the addresses in this range, or in this autonomous system. */
  range?: string;
  asn?: number;
  text?: string;
  family?: string;
  tag?: string;
  /** A campaign's id or pattern. */
  campaign?: string;
  type?: ThreatType;
  since?: number;
  /** The `next` value of the previous page. */
  before?: number;
  limit: number;
}

export interface Found {
  data: ThreatWithContext<AnyThreat>[];
  next: number | null;
}

/** Turns typed text into the text to search for. A pasted URL is kept whole if the search includes URLs. */
export function searchText(typed: string = '', kinds: readonly KindName[] = USUAL_KINDS): string {
  return kinds
    .map((kind) => KINDS[kind].searchText(typed))
    .reduce((longest, text) => (text.length > longest.length ? text : longest));
}

type Match = [id: number, record: ThreatWithContext<AnyThreat>];

/** One page of matching threats, newest first. It stops early once its caller has gone. */
export async function searchThreats(
  scope: Scope,
  given: Search & { now: number },
  isWanted: () => boolean,
): Promise<Found> {
  const { limit, kinds = USUAL_KINDS, before = Number.MAX_SAFE_INTEGER } = given;
  const found: Match[] = [];
  for (const kind of kinds)
    found.push(
      ...(await matchesOf(scope, KINDS[kind], { ...given, text: searchText(given.text, [kind]), before }, isWanted)),
    );
  found.sort(([a], [b]) => b - a);
  return {
    data: found.slice(0, limit).map(([, record]) => record),
    next: found.length > limit ? (found[limit - 1]?.[0] ?? null) : null,
  };
}

/** Finds the matches of one kind. It looks for one more than the limit, which shows whether another page follows. */
async function matchesOf(scope: Scope, kind: Kind, search: Scan, isWanted: () => boolean): Promise<Match[]> {
  const place = placeFilter(scope, kind, search);
  const campaign =
    search.campaign === undefined ? undefined : scope.replica.known.campaigns[scope.audience].only(search.campaign);
  if (campaign && (kind.name !== 'domain' || campaign.all.length === 0)) return [];
  const text = search.text || (campaign?.commonText ?? '');
  const mayFit = campaign
    ? (value: string): boolean => campaign.find(value) !== undefined && (place?.mayFit(value) ?? true)
    : place?.mayFit;
  const found: Match[] = [];
  for await (const candidates of inIndex(scope, kind, { ...search, text }, mayFit)) {
    for (const threat of (await place?.among(candidates)) ?? candidates) {
      const context = contextOf((await shownBasis(scope, threat)).basis);
      if (
        fits(context, search) &&
        found.push([threat.id, { ...recordFor(search.kinds)(threat), context }]) > search.limit
      )
        return found;
    }
    await nextTurn();
    if (!isWanted()) throw new Abandoned();
  }
  return found;
}

type Scan = Search & { text: string; before: number; now: number };

/**
 * Yields candidates from the index, one segment at a time. The caller must check families and tags again, because the
 * index's labels may come from a source that this audience can't see.
 */
async function* inIndex(
  { replica, audience }: Scope,
  kind: Kind,
  search: Scan,
  mayHaveValue: ((value: string) => boolean) | undefined,
): AsyncGenerator<Indexed[]> {
  const threats = replica.index.threats[kind.name];
  const { text, since = 0, family, tag } = search;
  const type = search.type && THREAT_TYPES.indexOf(search.type);
  const verdicts: boolean[] = [];
  const mayFit = (number: number): boolean => {
    const labels = threats.descriptions.all[number]?.labels;
    verdicts[number] ??= !labels || fits(labels, search);
    return verdicts[number];
  };
  for (
    let { before } = search, segment = threats.segmentBefore(before);
    segment;
    segment = threats.segmentBefore(before)
  ) {
    const candidates: Indexed[] = [];
    const { descriptions } = segment.values[audience];
    const names = text && segment.names.toString('latin1', 0, segment.nameStart(segment.size)).toLowerCase();
    let place = segment.latest >= since && names.includes(text) ? segment.placeOf(before) : 0;
    while (place > 0 && candidates.length < AT_ONCE) {
      place--;
      if (
        !segment.has(place, audience) ||
        (type !== undefined && segment.types[place] !== type) ||
        (segment.listedAt[place] as number) < since
      )
        continue;
      if ((family || tag) && !mayFit(descriptions[place] as number)) continue;
      if (text && !names.slice(segment.nameStart(place), segment.nameStart(place + 1) - 1).includes(text)) continue;
      if (!mayHaveValue || mayHaveValue(segment.nameAt(place)))
        candidates.push(threats.read([segment, place], audience));
    }
    before = place > 0 ? segment.idAt(place) : segment.firstId;
    yield candidates;
  }
}

export function fits({ families, tags }: Labels, { family, tag }: Pick<Search, 'family' | 'tag'>): boolean {
  return (
    (!family || families.some((own) => isSameFamily(own, family))) && (!tag || tags.map(tagKey).includes(tagKey(tag)))
  );
}
