import { randomInt } from 'node:crypto';

// The seeds are random, so that nobody can choose names whose hashes collide.
let firstSeed: number = randomInt(2 ** 31);
let secondSeed: number = randomInt(2 ** 31);
let areSeedsInUse = false;

export type Seeds = [first: number, second: number];

/** Returns the seeds, and stops them from changing afterwards. Code that keeps hashes must call this first. */
export function keepSeeds(): Seeds {
  areSeedsInUse = true;
  return [firstSeed, secondSeed];
}

/** Takes over the seeds of a saved index. Gives false if this process already keeps hashes from other seeds. */
export function adoptSeeds([first, second]: Seeds): boolean {
  if (!areSeedsInUse) [firstSeed, secondSeed] = [first, second];
  return keepSeeds().join() === [first, second].join();
}

function hashWith(seed: number, text: string): number {
  let hash = seed;
  for (let at = 0; at < text.length; at++) {
    hash = Math.imul(hash ^ text.charCodeAt(at), 0x5bd1e995);
    hash ^= hash >>> 15;
  }
  return scrambled(hash);
}

export function scrambled(number: number): number {
  const mixed = Math.imul(number ^ (number >>> 16), 0x85ebca6b);
  return (mixed ^ (mixed >>> 13)) >>> 0;
}

/** A 32-bit hash, which is a text's key in the hash tables. */
export function hashOf(text: string): number {
  return hashWith(firstSeed, text);
}

/** A second 32-bit hash, called the check. Where a text isn't kept, it tells apart texts with the same first hash. */
export function checkOf(text: string): number {
  return hashWith(secondSeed, text);
}
