import type { Reread } from './format.js';

/** Chunks overlap by more than the length of any pattern's match, so a match across two chunks is still found. */
const OVERLAP = 1000;

/** Whether the text has a match anywhere. This is far quicker than parsing, and spares most files an extra pass. */
export async function mentions(reread: Reread, pattern: RegExp): Promise<boolean> {
  let tail = '';
  for await (const chunk of await reread()) {
    if (pattern.test(chunk) || pattern.test(tail + chunk.slice(0, OVERLAP))) return true;
    tail = (tail + chunk.slice(-OVERLAP)).slice(-OVERLAP);
  }
  return false;
}

/** Runs a pass over a file only for its side effects, and discards what it yields. */
export async function runThrough(pass: AsyncIterable<unknown>): Promise<void> {
  for await (const _batch of pass);
}
