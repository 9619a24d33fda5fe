import { randomInt } from 'node:crypto';

// Random, so that nobody can choose names that collide.
let firstSeed: number = randomInt(2 ** 31);
let secondSeed: number = randomInt(2 ** 31);
let areSeedsInUse = false;

export type Seeds = [first: number, second: number];

/** Gives the seeds, which can't change afterwards. Whoever keeps hashes calls this first. */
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

/** 32 bits, by which a text is found. */
export function hashOf(text: string): number {
  return hashWith(firstSeed, text);
}

/** 32 more, which stand in for the text where it isn't kept. */
export function checkOf(text: string): number {
  return hashWith(secondSeed, text);
}
