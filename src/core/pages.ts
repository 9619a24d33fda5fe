import { setImmediate as nextTurn } from 'node:timers/promises';
import { batchesOf } from './collections.js';

const ITEMS_IN_A_TURN = 20_000;

/** Yields to the event loop between two steps, and rejects if `signal` has been aborted. */
export function giveWay(signal?: AbortSignal): Promise<void> {
  return nextTurn(undefined, { signal });
}

/** Reads pages until one is empty, yielding to the event loop between them. `read` gets the last row so far. */
export async function* pages<Row>(read: (last?: Row) => Promise<Row[]>, signal?: AbortSignal): AsyncGenerator<Row[]> {
  for (let page = await read(); page.length > 0; page = await read(page.at(-1))) {
    yield page;
    await giveWay(signal);
  }
}

/** Goes through a long array, and yields to the event loop now and then. */
export async function eachInTurns<Item>(
  items: readonly Item[],
  take: (item: Item) => void,
  signal?: AbortSignal,
): Promise<void> {
  for (const batch of batchesOf(items, ITEMS_IN_A_TURN)) {
    for (const item of batch) take(item);
    await giveWay(signal);
  }
}
