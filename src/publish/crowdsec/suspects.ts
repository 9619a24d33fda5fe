import { setImmediate as nextTurn } from 'node:timers/promises';
import { groupBy } from '../../core/collections.js';
import { passesFilter } from '../../core/decide.js';
import { pages } from '../../core/pages.js';
import { listedIn, partsOf } from '../../replica/index/parts.js';
import { lostListingsAfter } from '../../store/bouncers.js';
import { changesBetween } from '../../store/changes.js';
import type { Change, Threat } from '../../store/tables/threats.js';
import { addedAfter } from '../../store/versions.js';
import { concealmentAmong } from '../concealment.js';
import type { Scope } from '../scope.js';
import { BAN_PERIOD } from './decisions.js';
import type { BouncerPlace, BouncerView } from './places.js';
import { isSameView } from './places.js';

const PAGE = 1000;

/** The addresses and ranges whose bans may be out of date at a bouncer. */
export interface Suspects {
  values: Set<string>;
  /** False if the change log can't account for every difference. The bouncer then also needs the whole list. */
  areAll: boolean;
}

/**
 * Finds the values that may differ between what bouncers got at `places` and what `view` gives at the position `head`.
 */
export async function suspectsSince(
  scope: Scope,
  places: readonly BouncerPlace[],
  view: BouncerView,
  head: number,
  now: number,
): Promise<Suspects> {
  const { session, replica } = scope;
  const values = new Set<string>();
  let isLost = places.length === 0;
  for (const [audience, own] of groupBy(places, (place) => place.view.audience)) {
    const [first, last] = [own[0], own.at(-1)] as [BouncerPlace, BouncerPlace];
    // If a bouncer's audience has changed, it may be told only about those threats of the old audience that it already
    // had.
    const wasKnown = ({ id }: { id: number }): boolean => audience === view.audience || id <= last.cursor.seq;
    const isStale = await replica.isStale(first.cursor, 0);
    isLost ||= isStale;
    const read = (before?: Change): Promise<Change[]> =>
      changesBetween(session, { kinds: ['address'], audience }, before?.seq ?? first.cursor.seq, head, PAGE);
    if (!isStale)
      for await (const changes of pages(read)) for (const { value } of changes.filter(wasKnown)) values.add(value);

    const filterOf = (other: BouncerView): string => `${other.audience} ${other.types} ${other.minConfidence}`;
    const others = own.map((place) => place.view).filter((other) => filterOf(other) !== filterOf(view));
    for (const part of others.length > 0 ? partsOf(replica.index.threats.address, audience) : []) {
      for (const listed of listedIn(part))
        if (wasKnown(listed) && others.some((other) => passesFilter(other, listed))) values.add(listed.value);
      await nextTurn();
    }

    if (audience === view.audience && first.view.generation !== view.generation)
      for await (const lost of pages((after?: string) =>
        lostListingsAfter(session, audience, first.at, after ?? '', PAGE),
      ))
        for (const value of lost) values.add(value);
  }
  if (isLost)
    for await (const ended of endedSince(scope, now - BAN_PERIOD)) for (const value of ended) values.add(value);
  return { values, areAll: !isLost && places.every((place) => isSameView(place.view, view)) };
}

/**
 * Yields the addresses whose listings have ended since `time`. Concealed listings (see concealment.ts) are left out,
 * because nothing shows that this bouncer got them while they were public.
 */
async function* endedSince(scope: Scope, time: number): AsyncGenerator<string[]> {
  const read = (last?: Threat): Promise<Threat[]> =>
    addedAfter(scope.session, 'address', scope.audience, last?.dateAdded ?? time * 1000, PAGE);
  for await (const threats of pages(read)) {
    const ended = threats.filter(({ status }) => status !== 'active');
    const isConcealed = await concealmentAmong(scope, ended);
    yield ended.filter((threat) => !isConcealed(threat)).map(({ value }) => value);
  }
}
