import { setImmediate as nextTurn } from 'node:timers/promises';
import { AddressRanges, splitBy, without } from '../../core/address.js';
import { batchesOf } from '../../core/collections.js';
import { headOf } from '../../core/cursor.js';
import { passesFilter } from '../../core/decide.js';
import type { Clock } from '../../core/time.js';
import { MINUTE } from '../../core/time.js';
import type { Part } from '../../replica/index/parts.js';
import { listedIn, partsOf } from '../../replica/index/parts.js';
import type { Store } from '../../store/store.js';
import type { Scope } from '../scope.js';
import type { Banned, BouncerDecision } from './decisions.js';
import { bansEndedBy, bansOf, removalOf } from './decisions.js';
import type { BouncerPlace, BouncerView } from './places.js';
import { notePlace, placesOf } from './places.js';
import { suspectsSince } from './suspects.js';

const AT_ONCE = 2000;
/** A ban expires at the bouncer slightly later than here, so its renewal is repeated for this long after its end. */
const RENEWAL_MARGIN: number = MINUTE;
/** If nothing has changed for a bouncer, its position is saved to the store only this often. */
const SAVE_EVERY: number = MINUTE;

export type BouncerFilter = Pick<BouncerView, 'types' | 'minConfidence'>;

/** Gives one audience's listed addresses to CrowdSec's bouncers. */
export class Bouncers {
  constructor(
    private readonly scope: Scope,
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  /** Returns the bans that cover an address or a whole range. */
  decisionsOver(range: string, filter: BouncerFilter): BouncerDecision[] {
    const { index, ranges } = this.scope.replica;
    return index.prefixes
      .subjectsFor(range)
      .flatMap((value) => this.bannedAs(value, filter) ?? [])
      .flatMap((banned) => bansOf(banned, ranges.current.shared, this.clock()))
      .filter(({ value }) => new AddressRanges([value]).covers(range));
  }

  /** Every ban, as the pieces of a JSON list. */
  allDecisions(filter: BouncerFilter): AsyncGenerator<string> {
    const { replica, audience } = this.scope;
    return jsonList(this.bansIn(partsOf(replica.index.threats.address, audience), filter, () => true));
  }

  /**
   * Returns the bans that a bouncer must add and remove, as pieces of a JSON object. Several bouncers may share an id.
   */
  async stream(id: string, isStartup: boolean, filter: BouncerFilter): Promise<AsyncGenerator<string>> {
    const { replica, audience } = this.scope;
    const places = await placesOf(this.store, id);
    const { parts, state } = await replica.takeView(({ index, known }) => ({
      parts: partsOf(index.threats.address, audience),
      state: known.state,
    }));
    const { shared, sharedKey } = replica.ranges.current;
    const view: BouncerView = { audience, ...filter, generation: `${state.epoch} ${state.leastSerial}`, sharedKey };
    const now = this.clock();
    const { values, areAll } = isStartup
      ? { values: new Set<string>(), areAll: false }
      : await suspectsSince(this.scope, places, view, state.head, now);

    const added: Banned[] = [];
    const removed = new Set<string>();
    const remove = (blocks: readonly string[]): void => {
      for (const block of blocks)
        if (without(block, shared)[0] !== block || !this.bannedAs(block, filter)) removed.add(block);
    };
    for (const batch of batchesOf([...values], AT_ONCE)) {
      for (const value of batch) {
        const banned = this.bannedAs(value, filter);
        if (banned) added.push(banned);
        else remove([value, ...without(value, shared)]);
      }
      await nextTurn();
    }
    // If the shared addresses, such as a CDN's, have changed, remove the banned ranges that now contain shared
    // addresses.
    if (!isStartup && places.some((place) => place.view.sharedKey !== sharedKey))
      for await (const batch of passing(parts, filter)) remove(batch.flatMap(({ value }) => splitBy(value, shared)));

    const since = (places[0]?.at ?? now) - RENEWAL_MARGIN;
    const isDue = (listedAt: number): boolean => !areAll || bansEndedBy(listedAt, now) > bansEndedBy(listedAt, since);
    const dueParts = parts.filter(({ listedAt }) => listedAt.some(isDue));
    const fromParts = this.bansIn(
      dueParts,
      filter,
      ({ value, listedAt }) => isDue(listedAt) && !(areAll && values.has(value)),
    );
    const { store } = this;

    // Some bouncers apply removals last, so no answer both adds and removes a value.
    async function* additions(): AsyncGenerator<BouncerDecision[]> {
      for await (const bans of fromParts) yield bans.filter(({ value }) => !removed.has(value));
      for (const batch of batchesOf(areAll ? added : [], AT_ONCE))
        yield batch.flatMap((banned) => bansOf(banned, shared, now)).filter(({ value }) => !removed.has(value));
    }
    async function* removals(): AsyncGenerator<BouncerDecision[]> {
      for (const batch of batchesOf([...removed], AT_ONCE)) yield batch.map(removalOf);
    }
    async function* answer(): AsyncGenerator<string> {
      yield '{"new":';
      yield* jsonList(additions());
      yield ',"deleted":';
      yield* jsonList(removals());
      // The bouncer's position is saved only after all but the last byte has been sent. If saving fails, the next
      // answer repeats this one.
      const hadNews = !areAll || values.size > 0;
      const place: BouncerPlace = { cursor: headOf(state), at: now, view, age: 0 };
      if (hadNews || places.length > 1 || Math.abs(now - (places[0]?.at ?? 0)) >= SAVE_EVERY)
        await store.write((session) => notePlace(session, { id, place, isStartup, hadNews })).catch(() => undefined);
      yield '}';
    }
    return answer();
  }

  private bannedAs(value: string, filter: BouncerFilter): Banned | undefined {
    const listed = this.scope.replica.index.listingOf(value, this.scope.audience);
    return listed && passesFilter(filter, listed) ? listed : undefined;
  }

  private async *bansIn(
    parts: readonly Part[],
    filter: BouncerFilter,
    isWanted: (banned: Banned) => boolean,
  ): AsyncGenerator<BouncerDecision[]> {
    const { shared } = this.scope.replica.ranges.current;
    for await (const batch of passing(parts, filter))
      yield batch.filter(isWanted).flatMap((banned) => bansOf(banned, shared, this.clock()));
  }
}

/** Yields the threats that pass a filter in batches, and lets other work run between batches. */
async function* passing(parts: readonly Part[], filter: BouncerFilter): AsyncGenerator<Banned[]> {
  for (const part of parts) {
    for (const batch of batchesOf(listedIn(part), AT_ONCE)) {
      yield batch.filter((listed) => passesFilter(filter, listed));
      await nextTurn();
    }
  }
}

/** CrowdSec writes an empty list as null. */
async function* jsonList(batches: AsyncIterable<BouncerDecision[]>): AsyncGenerator<string> {
  let isEmpty = true;
  for await (const batch of batches) {
    if (batch.length === 0) continue;
    yield `${isEmpty ? '[' : ','}${JSON.stringify(batch).slice(1, -1)}`;
    isEmpty = false;
  }
  yield isEmpty ? 'null' : ']';
}
