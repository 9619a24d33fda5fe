import { randomInt } from 'node:crypto';

/** Each shard grows by itself, so that growing never stops a thread for long or needs twice the memory. */
const SHARDS = 256;
const FIRST_CAPACITY = 8;
const FULLEST = 0.8;
const GROWTH = 1.4;
const DOT = 46;

export type HashSeeds = readonly [first: number, second: number];

/** A table as plain data, for a file or for another thread. */
export interface NameTableData {
  columns: number;
  seeds: HashSeeds;
  shards: Uint32Array[];
  sizes: number[];
}

/** The seeds are random, so that nobody can craft a listed name whose hash collides with an innocent name's. */
export function emptyTable(
  columns: number,
  seeds: HashSeeds = [randomInt(2 ** 32), randomInt(2 ** 32)],
): NameTableData {
  const shards = Array.from({ length: SHARDS }, () => new Uint32Array(FIRST_CAPACITY * (2 + columns)));
  return { columns, seeds, shards, sizes: shards.map(() => 0) };
}

/** A copy of a table that has only the first number of each name. */
export function firstColumnOf({ columns, seeds, shards, sizes }: NameTableData): NameTableData {
  function narrowed(shard: Uint32Array): Uint32Array {
    const copy = new Uint32Array((3 * shard.length) / (2 + columns));
    for (let to = 0, from = 0; to < copy.length; to += 3, from += 2 + columns)
      for (let word = 0; word < 3; word++) copy[to + word] = shard[from + word] as number;
    return copy;
  }
  return { columns: 1, seeds, shards: shards.map(narrowed), sizes };
}

/**
 * Maps names to a few 32-bit numbers each. A name is kept as a 64-bit hash, so a million names with two numbers each
 * take about 22 MB. A slot holds the two words of the hash and then the numbers. A first word of 0 marks it as empty.
 */
export class NameTable {
  private readonly width: number;
  private first: number = 0;
  private second: number = 0;

  constructor(readonly data: NameTableData) {
    this.width = 2 + data.columns;
  }

  get size(): number {
    return this.data.sizes.reduce((sum, size) => sum + size, 0);
  }

  get(name: string, column: number = 0): number | undefined {
    this.hash(name);
    const shard = this.shardOf(this.first);
    const slot = this.find(shard, this.first, this.second);
    return shard[slot] ? (column < this.data.columns ? shard[slot + 2 + column] : 0) : undefined;
  }

  /** Adds a name if it is new, and gives its numbers to write to. They are valid until the table next changes. */
  rowFor(name: string): Uint32Array {
    this.hash(name);
    return this.rowForHash(this.first, this.second);
  }

  rowForHash(firstWord: number, secondWord: number): Uint32Array {
    const [first, second] = [firstWord | 0, secondWord | 0];
    const { sizes } = this.data;
    const number = first >>> 24;
    if ((sizes[number] as number) + 1 > (this.shardOf(first).length / this.width) * FULLEST) this.grow(number);
    const shard = this.shardOf(first);
    const slot = this.find(shard, first, second);
    if (!shard[slot]) (sizes[number] as number)++;
    shard[slot] = first;
    shard[slot + 1] = second;
    return shard.subarray(slot + 2, slot + this.width);
  }

  delete(name: string): void {
    this.hash(name);
    const { width } = this;
    const shard = this.shardOf(this.first);
    let gap = this.find(shard, this.first, this.second);
    if (!shard[gap]) return;
    (this.data.sizes[this.first >>> 24] as number)--;
    shard.fill(0, gap, gap + width);
    // An entry that had been pushed past the freed slot moves back into it, so that no search stops short of the entry.
    for (let slot = (gap + width) % shard.length; shard[slot]; slot = (slot + width) % shard.length) {
      if (this.find(shard, (shard[slot] as number) | 0, (shard[slot + 1] as number) | 0) === slot) continue;
      shard.copyWithin(gap, slot, slot + width).fill(0, slot, slot + width);
      gap = slot;
    }
  }

  /** Whether the table has a name or one of its parents, except the TLD. One pass from the right hashes them all. */
  covers(name: string): boolean {
    let first = this.data.seeds[0] | 0;
    let second = this.data.seeds[1] | 0;
    for (let index = name.length - 1, hasDot = false; index >= 0; index--) {
      const code = name.charCodeAt(index);
      first = stepFirst(first, code);
      second = stepSecond(second, code);
      hasDot ||= code === DOT;
      if (!hasDot || (index > 0 && name.charCodeAt(index - 1) !== DOT)) continue;
      const shard = this.shardOf(finish(first));
      if (shard[this.find(shard, finish(first), finish(second))]) return true;
    }
    return false;
  }

  private hash(name: string): void {
    let first = this.data.seeds[0] | 0;
    let second = this.data.seeds[1] | 0;
    for (let index = name.length - 1; index >= 0; index--) {
      first = stepFirst(first, name.charCodeAt(index));
      second = stepSecond(second, name.charCodeAt(index));
    }
    this.first = finish(first);
    this.second = finish(second);
  }

  private shardOf(first: number): Uint32Array {
    return this.data.shards[first >>> 24] as Uint32Array;
  }

  /** The slot that holds this hash, or the empty slot where it would go. Words are signed, which V8 handles faster. */
  private find(shard: Uint32Array, first: number, second: number): number {
    const { width } = this;
    let slot = Math.floor(((second >>> 1) / 2 ** 31) * (shard.length / width)) * width;
    while (shard[slot] && (((shard[slot] as number) | 0) !== first || ((shard[slot + 1] as number) | 0) !== second)) {
      slot += width;
      if (slot === shard.length) slot = 0;
    }
    return slot;
  }

  private grow(number: number): void {
    const { width } = this;
    const old = this.data.shards[number] as Uint32Array;
    const shard = new Uint32Array(Math.ceil((GROWTH * old.length) / width) * width);
    for (let from = 0; from < old.length; from += width) {
      if (!old[from]) continue;
      const to = this.find(shard, (old[from] as number) | 0, (old[from + 1] as number) | 0);
      for (let word = 0; word < width; word++) shard[to + word] = old[from + word] as number;
    }
    this.data.shards[number] = shard;
    // Transferring the old buffer lets the next minor garbage collection free it, instead of the next full one.
    structuredClone(old.buffer, { transfer: [old.buffer as ArrayBuffer] });
  }
}

// Don't change these three hash functions, because sensors' saved lists depend on them.
function stepFirst(hash: number, code: number): number {
  return Math.imul(hash ^ code, 0x01000193);
}

function stepSecond(hash: number, code: number): number {
  const mixed = Math.imul(hash + code, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

function finish(hash: number): number {
  const mixed = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return mixed ^ (mixed >>> 13) || 1;
}
