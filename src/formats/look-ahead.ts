import type { Reread } from './format.js';

/** Longer than anything that is looked for, so that the end of a chunk hides nothing. */
const OVERLAP = 1000;

/** Whether the text has a match anywhere. It is far quicker than a first pass, which most files are then spared. */
export async function mentions(reread: Reread, pattern: RegExp): Promise<boolean> {
  let tail = '';
  for await (const chunk of await reread()) {
    if (pattern.test(chunk) || pattern.test(tail + chunk.slice(0, OVERLAP))) return true;
    tail = (tail + chunk.slice(-OVERLAP)).slice(-OVERLAP);
  }
  return false;
}

/** Runs a pass that is made for what it learns on the way. */
export async function runThrough(pass: AsyncIterable<unknown>): Promise<void> {
  for await (const _batch of pass);
}
