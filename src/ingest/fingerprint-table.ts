import { addFingerprints, type TextHash } from './fingerprint.js';

const FIRST_ROOM = 1024;

/**
 * Holds a fingerprint for each subject of a file. Subjects are numbered in order of arrival, and only a hash of each
 * name is kept. A subject takes 30 to 60 bytes, all outside the JavaScript heap.
 */
export class FingerprintTable {
  size: number = 0;
  private names = new Int32Array(2 * FIRST_ROOM);
  private sums = new Float64Array(FIRST_ROOM);
  /** A hash table with open addressing, at most half full. A slot holds a subject's number plus one, or 0 if empty. */
  private byName = new Int32Array(2 * FIRST_ROOM);
  private bySum: Int32Array | undefined;

  /** Adds one report's hash to its subject's fingerprint, and gives the subject's number. */
  add({ high, low }: TextHash, hash: number): number {
    if (this.size === this.sums.length) this.grow();
    const slot = this.slotOf(high, low);
    if (this.byName[slot] === 0) {
      this.names[2 * this.size] = high;
      this.names[2 * this.size + 1] = low;
      this.byName[slot] = ++this.size;
    }
    const subject = (this.byName[slot] as number) - 1;
    this.sums[subject] = addFingerprints(this.sums[subject] as number, hash);
    return subject;
  }

  /** Returns the number of the subject whose name has this hash, or -1 if there is none. */
  named({ high, low }: TextHash): number {
    return (this.byName[this.slotOf(high, low)] as number) - 1;
  }

  /** Returns the number of the subject with this fingerprint, or -1. Call it only after all reports have been added. */
  withFingerprint(fingerprint: number): number {
    this.bySum ??= this.index((subject) => this.sums[subject] as number);
    const { bySum, sums } = this;
    const mask = bySum.length - 1;
    for (let slot = fingerprint & mask; ; slot = (slot + 1) & mask) {
      const subject = (bySum[slot] as number) - 1;
      if (subject < 0 || sums[subject] === fingerprint) return subject;
    }
  }

  private slotOf(high: number, low: number): number {
    const { byName, names } = this;
    const mask = byName.length - 1;
    for (let slot = low & mask; ; slot = (slot + 1) & mask) {
      const subject = (byName[slot] as number) - 1;
      if (subject < 0 || (names[2 * subject + 1] === low && names[2 * subject] === high)) return slot;
    }
  }

  private grow(): void {
    const { names, sums } = this;
    this.names = new Int32Array(2 * names.length);
    this.names.set(names);
    this.sums = new Float64Array(2 * sums.length);
    this.sums.set(sums);
    this.byName = this.index((subject) => names[2 * subject + 1] as number);
  }

  private index(keyOf: (subject: number) => number): Int32Array<ArrayBuffer> {
    const slots = new Int32Array(2 * this.sums.length);
    const mask = slots.length - 1;
    for (let subject = 0; subject < this.size; subject++) {
      let slot = keyOf(subject) & mask;
      while (slots[slot] !== 0) slot = (slot + 1) & mask;
      slots[slot] = subject + 1;
    }
    return slots;
  }
}
