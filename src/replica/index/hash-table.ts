/** Each shard grows separately, so that no insert has to move more than a small share of the table. */
const SHARDS = 256;
const FULLEST = 0.75;

/**
 * Maps 32-bit hashes to numbers from 1 to 2^32 - 1. Several numbers can have the same hash, so `find` takes a test that
 * picks the right one. The table uses open addressing. Each slot takes 8 bytes for the hash and the number, and a
 * number of 0 marks an empty slot.
 */
export class HashTable {
  private readonly shards: Uint32Array[];
  private readonly sizes = new Uint32Array(SHARDS);

  constructor(expected: number = 0) {
    const slots = 2 ** Math.ceil(Math.log2(Math.max(4, expected / SHARDS / FULLEST)));
    this.shards = Array.from({ length: SHARDS }, () => new Uint32Array(2 * slots));
  }

  /** Returns the first number with this hash that `isMeant` accepts, or 0 if there is none. */
  find(hash: number, isMeant: (value: number) => boolean): number {
    const slots = this.shards[hash >>> 24] as Uint32Array;
    const mask = slots.length - 1;
    for (let slot = (hash << 1) & mask; slots[slot + 1]; slot = (slot + 2) & mask)
      if (slots[slot] === hash && isMeant(slots[slot + 1] as number)) return slots[slot + 1] as number;
    return 0;
  }

  add(hash: number, value: number): void {
    const shard = hash >>> 24;
    let slots = this.shards[shard] as Uint32Array;
    if (++(this.sizes[shard] as number) > (slots.length / 2) * FULLEST) {
      const old = slots;
      slots = new Uint32Array(2 * old.length);
      this.shards[shard] = slots;
      for (let slot = 0; slot < old.length; slot += 2)
        if (old[slot + 1]) insert(slots, old[slot] as number, old[slot + 1] as number);
    }
    insert(slots, hash, value);
  }

  delete(hash: number, value: number): void {
    const slots = this.shards[hash >>> 24] as Uint32Array;
    const mask = slots.length - 1;
    let slot = (hash << 1) & mask;
    while (slots[slot + 1] && (slots[slot] !== hash || slots[slot + 1] !== value)) slot = (slot + 2) & mask;
    if (!slots[slot + 1]) return;
    slots[slot + 1] = 0;
    (this.sizes[hash >>> 24] as number)--;
    // The entries that follow the freed slot are inserted again, because a search would otherwise stop at the gap.
    for (slot = (slot + 2) & mask; slots[slot + 1]; slot = (slot + 2) & mask) {
      const moved = slots[slot + 1] as number;
      slots[slot + 1] = 0;
      insert(slots, slots[slot] as number, moved);
    }
  }
}

function insert(slots: Uint32Array, hash: number, value: number): void {
  const mask = slots.length - 1;
  let slot = (hash << 1) & mask;
  while (slots[slot + 1]) slot = (slot + 2) & mask;
  slots[slot] = hash;
  slots[slot + 1] = value;
}
