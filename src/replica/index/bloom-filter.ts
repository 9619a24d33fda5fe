import { hashOf, scrambled } from './hash.js';

/**
 * The filter takes 8 MB. With 5 million names, about one lookup in 30 is a false positive, and asks the store in vain.
 */
const WORDS = 2 ** 21;

/** A Bloom filter can tell that a name was never added, so that the store needn't be asked. Names are never removed. */
export class BloomFilter {
  private words: Int32Array | undefined;

  add(name: string): void {
    this.words ??= new Int32Array(WORDS);
    const hash = hashOf(name);
    (this.words[hash % WORDS] as number) |= bitsOf(hash);
  }

  addAll(names: readonly string[]): void {
    for (const name of names) this.add(name);
  }

  mayHave(name: string): boolean {
    if (!this.words) return false;
    const hash = hashOf(name);
    return (~(this.words[hash % WORDS] as number) & bitsOf(hash)) === 0;
  }
}

/** A name's three bits are all in one word, so that a lookup misses the CPU's cache at most once. */
function bitsOf(hash: number): number {
  const bits = scrambled(hash);
  return (1 << bits) | (1 << (bits >>> 5)) | (1 << (bits >>> 10));
}
