import { SECOND } from './time.js';

/**
 * Two different lists must never share a Last-Modified, which counts whole seconds, on any node or after a restart.
 * So writers date the log: the first commit in a second takes that second, and further ones share the next second.
 * Readers publish an edition once its second has come, when no writer can add to it any more.
 */
export interface Editions {
  head: number;
  stamp: number;
  priorHead: number;
  priorStamp: number;
}

export interface Edition {
  /** The list holds every change up to this one. */
  seq: number;
  /** Unix seconds. */
  stamp: number;
}

/** The editions after a commit that moves the log to `head`. */
export function advanceEditions(before: Editions, head: number, now: number): Editions {
  const second = Math.floor(now / SECOND);
  if (before.stamp === second + 1) {
    return { head, stamp: before.stamp, priorHead: before.priorHead, priorStamp: before.priorStamp };
  }
  return { head, stamp: Math.max(second, before.stamp + 1), priorHead: before.head, priorStamp: before.stamp };
}

/** A stamp further ahead than the next second means that the clock was set back; waiting would freeze the list. */
export function currentEdition({ head, stamp, priorHead, priorStamp }: Editions, now: number): Edition {
  return stamp === Math.floor(now / SECOND) + 1 ? { seq: priorHead, stamp: priorStamp } : { seq: head, stamp };
}

/** The log also moves when only a confidence does. Lists that ignore confidence have these editions, which don't. */
export interface ListEditions {
  listHead: number;
  listStamp: number;
  priorListHead: number;
  priorListStamp: number;
}

export function listEditions({ listHead, listStamp, priorListHead, priorListStamp }: ListEditions): Editions {
  return { head: listHead, stamp: listStamp, priorHead: priorListHead, priorStamp: priorListStamp };
}

export function advanceListEditions(before: ListEditions, listHead: number, now: number): ListEditions {
  const { stamp, priorHead, priorStamp } = advanceEditions(listEditions(before), listHead, now);
  return { listHead, listStamp: stamp, priorListHead: priorHead, priorListStamp: priorStamp };
}
