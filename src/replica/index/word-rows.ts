const CHUNK = 4096;

/** Rows of 32-bit words, outside the heap. Rows are numbered from 1, and a freed row's number is given out again. */
export class WordRows {
  private readonly chunks: Uint32Array[] = [];
  private made: number = 0;
  private firstFree: number = 0;

  /**
   * `words` is the length of a row. Free rows are chained through the word at index `next`, and keep their other words.
   */
  constructor(
    private readonly words: number,
    private readonly next: number,
  ) {}

  take(): number {
    const row = this.firstFree || ++this.made;
    if (this.firstFree) this.firstFree = this.get(row, this.next);
    else if (row >= this.chunks.length * CHUNK) this.chunks.push(new Uint32Array(CHUNK * this.words));
    return row;
  }

  free(row: number): void {
    this.set(row, this.next, this.firstFree);
    this.firstFree = row;
  }

  get(row: number, word: number): number {
    return (this.chunks[Math.floor(row / CHUNK)] as Uint32Array)[(row % CHUNK) * this.words + word] as number;
  }

  set(row: number, word: number, value: number): void {
    (this.chunks[Math.floor(row / CHUNK)] as Uint32Array)[(row % CHUNK) * this.words + word] = value;
  }
}

/** A time as whole seconds that fit in a word. */
export function secondsOf(time: number): number {
  return Math.min(Math.max(0, Math.floor(time / 1000)), 2 ** 32 - 1);
}
