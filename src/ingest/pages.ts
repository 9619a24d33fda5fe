import { setImmediate as nextTurn } from 'node:timers/promises';

/** Reads page after page until one is empty, letting requests in between. `read` gets the last row so far. */
export async function* pages<Row>(read: (last?: Row) => Promise<Row[]>, signal?: AbortSignal): AsyncGenerator<Row[]> {
  for (let page = await read(); page.length > 0; page = await read(page.at(-1))) {
    yield page;
    await nextTurn(undefined, { signal });
  }
}
