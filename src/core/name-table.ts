const FIRST_CAPACITY = 1024;
const FULLEST = 0.7;

/**
 * A set of names kept as 64-bit hashes, each with the second of its listing, so that a million take 24 MB.
 * Open addressing: each slot is two words, and a first word of 0 marks it empty.
 */
export class NameSet {
  size: number = 0;
  private first: number = 0;
  private second: number = 0;

  constructor(
    public slots: Uint32Array = new Uint32Array(2 * FIRST_CAPACITY),
    public times: Uint32Array = new Uint32Array(slots.length / 2),
  ) {
    for (let slot = 0; slot < slots.length; slot += 2) if (slots[slot]) this.size++;
  }

  add(name: string, listedAt: number = 0): void {
    this.hash(name);
    this.insert(this.first, this.second, listedAt);
    if (this.size > (this.slots.length / 2) * FULLEST) this.grow();
  }

  has(name: string): boolean {
    this.hash(name);
    return this.slots[this.find(this.first, this.second)] !== 0;
  }

  /** Of a member, in Unix seconds. 0 where that isn't known. */
  listedAt(name: string): number {
    this.hash(name);
    return this.times[this.find(this.first, this.second) / 2] ?? 0;
  }

  delete(name: string): void {
    this.hash(name);
    const { slots } = this;
    let slot = this.find(this.first, this.second);
    if (!slots[slot]) return;
    // Whatever had been pushed past the freed slot is put in again, so that no search stops short of it.
    for (let isTarget = true; slots[slot]; slot = (slot + 2) % slots.length, isTarget = false) {
      const [first = 0, second = 0] = slots.subarray(slot, slot + 2);
      slots[slot] = 0;
      this.size--;
      if (!isTarget) this.insert(first, second, this.times[slot / 2] ?? 0);
    }
  }

  /** The nearest member at or above a name. One pass from the right hashes every parent on the way. */
  nearest(name: string): string | undefined {
    let first = SEED_A;
    let second = SEED_B;
    let found = -1;
    for (let index = name.length - 1; index >= 0; index--) {
      const code = name.charCodeAt(index);
      first = stepA(first, code);
      second = stepB(second, code);
      const atLabel = index === 0 || name.charCodeAt(index - 1) === 46;
      if (atLabel && this.slots[this.find(finish(first), finish(second))]) found = index;
    }
    return found < 0 ? undefined : name.slice(found);
  }

  private hash(name: string): void {
    let first = SEED_A;
    let second = SEED_B;
    for (let index = name.length - 1; index >= 0; index--) {
      first = stepA(first, name.charCodeAt(index));
      second = stepB(second, name.charCodeAt(index));
    }
    this.first = finish(first);
    this.second = finish(second);
  }

  /** The slot that holds this hash, or the empty one where it would go. */
  private find(first: number, second: number): number {
    const { slots } = this;
    const mask = slots.length - 1;
    let slot = (second << 1) & mask;
    while (slots[slot] && (slots[slot] !== first || slots[slot + 1] !== second)) slot = (slot + 2) & mask;
    return slot;
  }

  private insert(first: number, second: number, listedAt: number): void {
    const slot = this.find(first, second);
    if (!this.slots[slot]) this.size++;
    this.slots[slot] = first;
    this.slots[slot + 1] = second;
    this.times[slot / 2] = listedAt;
  }

  private grow(): void {
    const { slots: old, times } = this;
    this.times = new Uint32Array(old.length);
    this.slots = new Uint32Array(2 * old.length);
    this.size = 0;
    for (let slot = 0; slot < old.length; slot += 2)
      if (old[slot]) this.insert(old[slot] ?? 0, old[slot + 1] ?? 0, times[slot / 2] ?? 0);
  }
}

// Saved copies of the list depend on these; to change them, rename the file in list-file.ts.
const SEED_A = 0x811c9dc5;
const SEED_B = 0x2545f491;

function stepA(hash: number, code: number): number {
  return Math.imul(hash ^ code, 0x01000193);
}

function stepB(hash: number, code: number): number {
  const mixed = Math.imul(hash + code, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

function finish(hash: number): number {
  const mixed = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return (mixed ^ (mixed >>> 13)) >>> 0 || 1;
}
